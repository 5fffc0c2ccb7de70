#include "io/pytorch/engine_clues.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/message.hpp"

namespace zeropoint::io::pytorch {
namespace {

/// Reading a bias costs time, and a few tell as much as all.
constexpr std::size_t most_biases_read = 64;

/// Counts of layers. A kernel is thin if it is 1×1 or has one input channel: its codes then lie
/// alike in both layouts, and only the strides that were written down differ.
struct Marks {
  std::size_t full_channels_last = 0;
  std::size_t full_contiguous = 0;
  std::size_t thin_channels_last = 0;
  std::size_t thin_contiguous = 0;
  std::size_t without_bias = 0;
  std::size_t biases_read = 0;
  std::size_t zero_bias = 0;
  std::size_t parameter_linear_bias = 0;
  std::size_t copied_linear_bias = 0;
  std::size_t double_scale = 0;
  std::size_t asymmetric = 0;
};

void mark_layout(Marks& marks, const Shape& shape, const std::vector<std::uint64_t>& strides) {
  const std::uint64_t channels = shape[1];
  const std::uint64_t width = shape[3];
  const std::uint64_t taps = shape[2] * width;
  if (channels == 1 && taps == 1) {
    return;
  }
  const bool is_thin = channels == 1 || taps == 1;
  if (strides == std::vector<std::uint64_t>{channels * taps, 1, width * channels, channels}) {
    ++(is_thin ? marks.thin_channels_last : marks.full_channels_last);
  } else if (strides == std::vector<std::uint64_t>{channels * taps, taps, width, 1}) {
    ++(is_thin ? marks.thin_contiguous : marks.full_contiguous);
  }
}

void mark_bias(Marks& marks, const ModelLayer& layer, const Contents& contents,
               const TensorReader& tensors) {
  if (!layer.bias) {
    ++marks.without_bias;
    return;
  }
  const TensorFacts& facts = tensors.facts(*layer.bias);
  if (facts.is_parameter || facts.requires_gradient) {
    // TorchScript saves a Parameter as a plain tensor.
    if (layer.op == "linear" && contents.description.format != "torchscript") {
      ++(facts.is_parameter ? marks.parameter_linear_bias : marks.copied_linear_bias);
    }
  } else if (contents.placements[*layer.bias].obstacle.empty() &&
             element_count(contents.description.tensors[*layer.bias].shape) <= 100'000 &&
             ++marks.biases_read <= most_biases_read) {
    const std::vector<double> bias = contents.numbers(*layer.bias);
    marks.zero_bias +=
        std::all_of(bias.begin(), bias.end(), [](double b) { return b == 0; }) ? 1 : 0;
  }
}

Marks marks_of(const Contents& contents, const TensorReader& tensors) {
  Marks marks;
  for (const ModelLayer& layer : contents.description.layers) {
    const bool is_packed = layer.form == LayerForm::requantized || layer.form == LayerForm::dynamic;
    if (!is_packed || !layer.weight) {
      continue;
    }
    const ModelTensor& weight = contents.description.tensors[*layer.weight];
    if (!weight.params) {
      continue;
    }
    if (weight.shape.size() == 4) {
      mark_layout(marks, weight.shape, contents.placements[*layer.weight].strides);
    }
    mark_bias(marks, layer, contents, tensors);
    if (weight.params->is_per_tensor() && layer.op == "linear") {
      const double scale = weight.params->scale();
      marks.double_scale += static_cast<float>(scale) != scale ? 1 : 0;
    }
    const auto zero_points = weight.params->zero_points();
    marks.asymmetric +=
        std::any_of(zero_points.begin(), zero_points.end(), [](double z) { return z != 0; }) ? 1
                                                                                             : 0;
  }
  return marks;
}

Evidence hint(std::string text, std::vector<std::string> engines) {
  return {.subject = "engine", .text = std::move(text), .engines = std::move(engines)};
}

/// On Linux with AVX-512 VNNI, the x86 engine hands most convolutions to oneDNN.
std::optional<Evidence> layout_hint(const Marks& marks) {
  const std::size_t channels_last = marks.full_channels_last + marks.thin_channels_last;
  const std::size_t contiguous = marks.full_contiguous + marks.thin_contiguous;
  const std::string opening = concat(
      "The weights of ", count_of(channels_last + contiguous, "convolution"), " are stored ");
  if (contiguous > 0 && (marks.thin_channels_last > 0 || marks.full_contiguous > 0) &&
      channels_last > 0) {
    return hint(
        opening + "in two layouts, as by x86 when it shares them between fbgemm and oneDNN.",
        {"x86"});
  }
  if (marks.full_contiguous > 0) {
    return hint(opening + "channels first, as onednn leaves them, and x86 on a CPU with VNNI.",
                {"onednn", "x86"});
  }
  if (marks.thin_channels_last > 0) {
    return hint(opening +
                    "channels last, even where that moves no code (1×1 or one channel to a "
                    "group), as fbgemm and x86 leave them.",
                {"fbgemm", "x86"});
  }
  if (marks.full_channels_last > 0 && marks.thin_contiguous > 0) {
    return hint(opening +
                    "channels last, except where that moves no code (1×1 or one channel to "
                    "a group), as qnnpack leaves them.",
                {"qnnpack"});
  }
  if (marks.full_channels_last > 0) {
    return hint(opening + "channels last, which onednn does not do.", {"fbgemm", "x86", "qnnpack"});
  }
  if (marks.thin_contiguous > 0) {
    return hint(opening + "channels first, which fbgemm does not do.",
                {"qnnpack", "onednn", "x86"});
  }
  return std::nullopt;
}

}  // namespace

void add_engine_clues(Contents& contents, const TensorReader& tensors) {
  const Marks marks = marks_of(contents, tensors);
  std::vector<Evidence>& evidence = contents.description.evidence;
  const auto add = [&](std::size_t layers, std::string_view finding,
                       std::vector<std::string> engines) {
    if (layers > 0) {
      evidence.push_back(
          hint(concat("In ", count_of(layers, "layer"), ", ", finding), std::move(engines)));
    }
  };
  add(marks.asymmetric, "the weights have a zero point other than 0, which onednn refuses.",
      {"fbgemm", "x86", "qnnpack"});
  if (marks.asymmetric > 0) {
    evidence.back().is_proof = true;
  }
  if (std::optional<Evidence> layout = layout_hint(marks)) {
    evidence.push_back(std::move(*layout));
  }
  add(marks.without_bias, "there is no bias, where qnnpack would have put one of zeros.",
      {"fbgemm", "x86", "onednn"});
  add(marks.without_bias > 0 ? 0 : marks.zero_bias,
      "the bias is all zeros and no Parameter, as qnnpack makes it for a layer that had none.",
      {"qnnpack"});
  add(marks.parameter_linear_bias,
      "a Linear's bias is still a Parameter, where qnnpack would have kept a copy.",
      {"fbgemm", "x86", "onednn"});
  add(marks.copied_linear_bias, "a Linear's bias is a copy of its Parameter, as qnnpack keeps it.",
      {"qnnpack"});
  add(marks.double_scale,
      "a Linear's weight scale is no float32, though fbgemm and x86 would have rounded it to one.",
      {"qnnpack", "onednn"});
}

}  // namespace zeropoint::io::pytorch
