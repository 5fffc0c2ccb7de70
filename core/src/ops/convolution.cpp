#include <algorithm>

#include "base/context_state.hpp"
#include "ops/layer_state.hpp"
#include "ops/shapes.hpp"

// A convolution is a matrix product whose rows are patches of the input, one per output position.

namespace zeropoint::ops {
namespace {

/// Patches are made a strip at a time, so that memory does not grow with the image.
constexpr std::size_t kStripBytes = std::size_t{256} << 10;
constexpr std::size_t kLeastStripRows = 64;
constexpr std::size_t kMostStripRows = 768;

/// Copies the patch at one output position from the `channels` planes that start at `planes`.
template <class Code, class Target>
void copy_patch(const Window& window, const Code* planes, std::size_t channels,
                std::size_t position, Target padding, Target* patch) {
  const std::size_t area = window.input_area();
  window.for_each_tap(position, [&](std::size_t tap, std::optional<std::size_t> at) {
    Target* const target = patch + tap * channels;
    if (!at) {
      std::fill_n(target, channels, padding);
      return;
    }
    const Code* const source = planes + *at;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      target[channel] = source[channel * area];
    }
  });
}

/// Turns [position][channel] into planes of `area` codes.
void scatter(const void* results, std::size_t positions, std::size_t channels, std::size_t area,
             CodeSpan planes) {
  planes.visit([&]<class Code>(Code* target) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for (std::size_t i = 0; i < positions; ++i) {
        target[channel * area + i] = static_cast<const Code*>(results)[i * channels + channel];
      }
    }
  });
}

/// Where the input channels start that the output at a row-major position is made from.
std::size_t first_input_of(std::size_t flat, const Window& window, const Shape& weight,
                           std::size_t groups) {
  const std::size_t slice = flat / window.output_area() / (weight[0] / groups);
  return slice * weight[1] * window.input_area();
}

}  // namespace

void run_convolution(Context& context, const Layer::State& layer, const ConvGeometry& geometry,
                     ConstCodeSpan input, const Shape& input_shape, const kernels::Rescale& rescale,
                     CodeSpan output) {
  const Shape& weight = layer.options.weight.shape();
  const Window window = convolution_window(input_shape, weight, geometry);
  const std::size_t inputs = weight[1];
  const std::size_t outputs = weight[0] / geometry.groups;
  const std::size_t depth = inputs * window.taps();
  const std::size_t area = window.output_area();
  const auto zero_point = static_cast<std::int32_t>(layer.options.input.zero_point());

  const std::size_t strip = std::min(area, std::clamp(kStripBytes / std::max<std::size_t>(depth, 1),
                                                      kLeastStripRows, kMostStripRows));
  auto* const patches =
      state_of(context).patches.reserve<std::uint8_t>(element_count({strip, depth}));
  void* const results = state_of(context).layer_output.reserve<std::uint8_t>(
      element_count({strip, outputs, rescale.output_bytes}));

  // Each image's groups follow one another, in the input and in the output.
  for (std::size_t slice = 0; slice < window.batch() * geometry.groups; ++slice) {
    const std::size_t group = slice % geometry.groups;
    const auto* planes =
        static_cast<const std::uint8_t*>(input.data()) + slice * inputs * window.input_area();
    for (std::size_t first = 0; first < area; first += strip) {
      const std::size_t rows = std::min(strip, area - first);
      for (std::size_t row = 0; row < rows; ++row) {
        copy_patch(window, planes, inputs, first + row, static_cast<std::uint8_t>(zero_point),
                   patches + row * depth);
      }
      gemm::run_gemm(context,
                     {ConstCodeSpan(patches, rows * depth, input.storage()), rows, zero_point},
                     layer.weights.packed(group), rescale, group * outputs, results);
      const std::size_t start = slice * outputs * area + first;
      scatter(results, rows, outputs, area, output.subspan(start, output.size() - start));
    }
  }
}

void gather_patch(const Layer::State& layer, const ConvGeometry& geometry, ConstCodeSpan input,
                  const Shape& input_shape, std::size_t flat, gemm::SumOperands& operands) {
  const Shape& weight = layer.options.weight.shape();
  const Window window = convolution_window(input_shape, weight, geometry);
  const std::size_t inputs = weight[1];
  const std::size_t outputs = weight[0] / geometry.groups;
  const std::size_t position = flat % window.output_area();
  operands.inputs.resize(inputs * window.taps());
  input.visit([&](const auto* codes) {
    copy_patch(window, codes + first_input_of(flat, window, weight, geometry.groups), inputs,
               position, operands.input_zero_point, operands.inputs.data());
  });

  const LayerRule& rule = layer.options.rule.layer;
  const bool is_depthwise = inputs == 1 && outputs == 1;
  operands.paired_runs.clear();
  if (!layer.options.saturate_pairs || (is_depthwise && !rule.saturates_depthwise)) {
    return;
  }
  if (rule.pairing == Pairing::adjacent) {
    operands.paired_runs.push_back({0, operands.inputs.size()});
    return;
  }
  window.for_each_tap(position, [&](std::size_t tap, std::optional<std::size_t> at) {
    if (at) {
      operands.paired_runs.push_back({tap * inputs, inputs});
    }
  });
}

std::vector<std::optional<std::size_t>> patch_positions(const Layer::State& layer,
                                                        const ConvGeometry& geometry,
                                                        const Shape& input_shape,
                                                        std::size_t flat) {
  const Shape& weight = layer.options.weight.shape();
  const Window window = convolution_window(input_shape, weight, geometry);
  const std::size_t first = first_input_of(flat, window, weight, geometry.groups);
  std::vector<std::optional<std::size_t>> positions;
  window.for_each_tap(flat % window.output_area(), [&](std::size_t, std::optional<std::size_t> at) {
    for (std::size_t channel = 0; channel < weight[1]; ++channel) {
      positions.push_back(at ? std::optional(first + channel * window.input_area() + *at) : at);
    }
  });
  return positions;
}

}  // namespace zeropoint::ops
