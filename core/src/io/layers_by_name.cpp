#include <algorithm>
#include <map>
#include <set>

#include "io/reader.hpp"
#include "io/siblings.hpp"
#include "io/strings.hpp"

namespace zeropoint::io {
namespace {

constexpr std::string_view kWeight = "weight";

/// [1, 4] beside [4, 4] is a scale for each column, and [4, 2] beside [4, 8] one for each block.
/// Returns whether the shape is one of those.
bool lay_scales_by_shape(const Shape& scales, const Shape& codes, ParamsOptions& options) {
  if (scales.size() < 2 || scales.size() != codes.size()) {
    options.axis = 0;
    return scales.front() == element_count(scales);
  }
  for (std::size_t axis = 0; axis < codes.size(); ++axis) {
    Shape along_it(codes.size(), 1);
    along_it[axis] = codes[axis];
    Shape in_blocks = codes;
    in_blocks[axis] = scales[axis];
    if (scales == along_it) {
      options.axis = static_cast<int>(axis);
      options.block_size = 0;
      return true;
    }
    if (scales == in_blocks && scales[axis] < codes[axis] && codes[axis] % scales[axis] == 0) {
      options.axis = static_cast<int>(axis);
      options.block_size = codes[axis] / scales[axis];
    }
  }
  return options.axis.has_value();
}

/// A sibling that changes what the codes stand for, in a way that is not read.
std::optional<std::string> unread_sibling(const Contents& contents, const Siblings& siblings,
                                          const std::string& codes) {
  for (const std::string_view suffix : {"_levels", "_g_idx", "_offset", "_zero", "_zeros", "_zp"}) {
    std::string name = concat(codes, suffix);
    const std::optional<std::size_t> tensor = siblings.find(name);
    const std::vector<double> numbers = tensor ? contents.numbers(*tensor) : std::vector<double>();
    const bool is_idle = suffix == "_g_idx" ? std::is_sorted(numbers.begin(), numbers.end())
                                            : std::all_of(numbers.begin(), numbers.end(),
                                                          [](double each) { return each == 0; });
    if (!is_idle) {
      return name;
    }
  }
  return std::nullopt;
}

/// Gives integer codes the parameters of NAME_scale and its like.
void adopt_params(Contents& contents, const Siblings& siblings, std::size_t tensor) {
  const ModelTensor& codes = contents.description.tensors[tensor];
  const std::optional<std::size_t> scale = siblings.find(codes.name + "_scale");
  if (codes.params || codes.packing || !scale ||
      !traits_of(contents.placements[tensor].type).dtype) {
    return;
  }
  ParamsOptions options{.scale = contents.numbers(*scale),
                        .axis = siblings.small_integer(codes.name + "_axis")};
  const Shape& scales = contents.description.tensors[*scale].shape;
  const auto leave_out = [&](const auto&... reason) {
    contents.description.notes.push_back(
        concat("The parameters of ", quote(codes.name), " were left out: ", reason..., "."));
  };
  if (const std::optional<std::string> unread = unread_sibling(contents, siblings, codes.name)) {
    leave_out("what ", quote(*unread), " does to them is not known");
    return;
  }
  if (const auto zero_point = siblings.find(codes.name + "_zero_point")) {
    const Shape& zeros = contents.description.tensors[*zero_point].shape;
    if (zeros.size() > 1 && scales.size() > 1 && element_count(zeros) > 1 && zeros != scales) {
      leave_out("its zero points have the shape ", zeros, ", and its scales ", scales);
      return;
    }
    options.zero_point = contents.numbers(*zero_point);
    options.float_zero_point = traits_of(contents.placements[*zero_point].type).kind == 'f';
  }
  const int block_size = siblings.small_integer(codes.name + "_block_size").value_or(0);
  options.block_size = static_cast<std::size_t>(std::max(block_size, 0));
  if (!options.axis && options.scale.values.size() > 1 &&
      !lay_scales_by_shape(scales, codes.shape, options)) {
    leave_out("scales of the shape ", scales, " lie neither along one axis of ", codes.shape,
              " nor in whole blocks along one");
    return;
  }
  if (const std::string& dtype = contents.description.tensors[*scale].dtype;
      dtype.ends_with("float16")) {
    contents.note_once(concat("The scales are ", dtype,
                              ". The values here are float32, and a library may round them to ",
                              dtype, " too."));
  }
  contents.set_params(tensor, std::move(options));
}

ActivationRecord activation_of(const Siblings& siblings, const std::string& prefix) {
  return {.scale = siblings.number(prefix + "_scale"),
          .zero_point = siblings.number(prefix + "_zero_point")};
}

ModelLayer layer_of(const Contents& contents, const Siblings& siblings, std::size_t tensor) {
  const ModelTensor& weight = contents.description.tensors[tensor];
  const std::string prefix = weight.name.substr(0, weight.name.size() - kWeight.size());
  const bool is_float = traits_of(contents.placements[tensor].type).kind == 'f';
  ModelLayer layer{.name = prefix.empty() ? "model" : prefix.substr(0, prefix.size() - 1),
                   .op = weight.shape.size() == 4 ? "conv2d" : "linear",
                   .form = is_float ? LayerForm::floating : LayerForm::requantized,
                   .weight = tensor,
                   .bias = siblings.find(prefix + "bias"),
                   .input = activation_of(siblings, prefix + "input"),
                   .output = activation_of(siblings, prefix + "output")};
  if (weight.packing && layer.name.find("emb") != std::string::npos) {
    layer.op = "embedding";
  }
  if (siblings.find(prefix + "weight_fake_quant.scale")) {
    layer.form = LayerForm::listed;
    layer.obstacle = training_obstacle;
    layer.is_unconverted = true;
    layer.output = {.scale = siblings.number(prefix + "activation_post_process.scale"),
                    .zero_point = siblings.number(prefix + "activation_post_process.zero_point")};
  }
  if (weight.params && weight.params->block_size() == 0 && weight.params->axis().value_or(0) != 0) {
    const int axis = weight.params->axis().value_or(0);
    if (weight.shape.size() == 2) {
      layer.weight_axes = WeightAxes::inputs_first;
    } else if (axis == 3 && weight.shape[0] == 1) {
      layer.weight_axes = WeightAxes::depthwise;
      layer.window.channels_last = true;
    }
  }
  return layer;
}

}  // namespace

void add_layers_by_name(Contents& contents) {
  ModelDescription& description = contents.description;
  const Siblings siblings(contents);
  std::set<std::optional<std::size_t>> taken;
  for (const ModelLayer& layer : description.layers) {
    taken.insert(layer.weight);
  }
  bool guesses_axes = false;
  for (std::size_t i = 0; i < description.tensors.size(); ++i) {
    if (taken.contains(i) || !contents.placements[i].obstacle.empty()) {
      continue;
    }
    adopt_params(contents, siblings, i);
    const ModelTensor& tensor = description.tensors[i];
    const bool is_weight = tensor.name == kWeight || tensor.name.ends_with(".weight");
    const std::size_t rank = tensor.shape.size();
    if (is_weight && (rank == 2 || rank == 4 || (rank == 3 && tensor.packing))) {
      description.layers.push_back(layer_of(contents, siblings, i));
      guesses_axes = guesses_axes || tensor.params.has_value();
    }
  }
  if (guesses_axes) {
    description.notes.emplace_back(
        "The file records no operators, so layers are told by their tensors' names, and a weight "
        "is taken to have PyTorch's order of axes unless its scales show another.");
  }
}

}  // namespace zeropoint::io
