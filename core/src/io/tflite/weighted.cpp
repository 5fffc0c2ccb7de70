#include "io/tflite/weighted.hpp"

#include <algorithm>
#include <functional>

#include "base/message.hpp"
#include "io/tflite/schema.hpp"

namespace zeropoint::io::tflite {
namespace {

/// Of a hybrid layer. The rules model only those that do.
bool gives_input_a_zero_point(const Weighted& op, const Params& weight, const ModelLayer& layer) {
  if (layer.op == "linear") {
    return op.options.scalar<std::uint8_t>(FullyConnectedField::asymmetric_inputs) != 0;
  }
  // Only the kernel for per-channel weights does, and it also takes any convolution with groups.
  // Any number of operators may share a weight, so not all of its scales are looked at.
  const auto scales = weight.scales().first(std::min<std::size_t>(weight.scales().size(), 4096));
  return layer.weight_axes == WeightAxes::depthwise || layer.window.groups != 1U ||
         std::adjacent_find(scales.begin(), scales.end(), std::not_equal_to()) != scales.end();
}

// Each of the next three fills in what it can, and returns the obstacle that it met, if any.

std::string read_fully_connected(const Weighted& op, const Shape& weight, ModelLayer& layer) {
  if (weight.size() != 2 || element_count(weight) == 0) {
    return concat("its weight has the shape ", weight);
  }
  if (op.options.scalar<std::int8_t>(FullyConnectedField::weights_format) != 0) {
    return "its weights are shuffled";
  }
  // The operator cuts any input into rows as long as the weight's.
  const Shape input = layer.input.shape.value_or(Shape{});
  if (input.empty() || input.back() != weight[1]) {
    layer.input.shape =
        Shape{std::max<std::size_t>(element_count(input) / weight[1], 1), weight[1]};
  }
  return "";
}

std::string read_convolution(const Weighted& op, const Shape& weight, ModelLayer& layer) {
  const bool is_depthwise = layer.weight_axes == WeightAxes::depthwise;
  const Shape input = layer.input.shape.value_or(Shape{});
  if (weight.size() != 4 || element_count(weight) == 0 || (is_depthwise && weight[0] != 1)) {
    return concat("its weight has the shape ", weight);
  }
  const std::int32_t steps[] = {op.options.scalar<std::int32_t>(ConvField::stride_height),
                                op.options.scalar<std::int32_t>(ConvField::stride_width),
                                op.options.scalar<std::int32_t>(op.activation_field + 2, 1),
                                op.options.scalar<std::int32_t>(op.activation_field + 1, 1)};
  if (*std::min_element(std::begin(steps), std::end(steps)) < 1) {
    return "its strides and dilations are not all positive";
  }
  const auto step = [&](int which) { return static_cast<std::size_t>(steps[which]); };
  WindowRecord& window = layer.window;
  window = {
      .stride = {{step(0), step(1)}}, .dilation = {{step(2), step(3)}}, .channels_last = true};
  if (op.options.scalar<std::int8_t>(ConvField::padding) == kSamePadding) {
    window.same_padding = SamePadding::extra_last;
  } else {
    window.padding = {{0, 0, 0, 0}};
  }

  // As in LiteRT, groups and the depth multiplier follow from the shapes.
  const std::size_t channels = input.size() == 4 ? input[3] : 0;
  const std::size_t groups = is_depthwise ? channels : channels / weight[3];
  if (groups == 0 || weight[is_depthwise ? 3 : 0] % groups != 0 ||
      (!is_depthwise && channels % weight[3] != 0)) {
    return concat("its weight, ", weight, ", does not fit its input, ", input);
  }
  window.groups = groups;
  return "";
}

std::string read_form(const Weighted& op, const ModelTensor& weight, ModelLayer& layer) {
  if (weight.dtype.find("float") != std::string::npos) {
    layer.form = LayerForm::floating;
    return "";
  }
  if (!weight.params) {
    return "its weight has no valid scale";
  }
  if (op.weight.type != weight.dtype) {
    return "its weight is dequantized first, so it runs in floats";
  }
  if (weight.params->block_size() > 0) {
    return "its weight has a scale for each block";
  }
  const int output_axis = layer.weight_axes == WeightAxes::depthwise ? 3 : 0;
  if (weight.params->axis().value_or(output_axis) != output_axis) {
    return "its weight's scales do not run along its output channels";
  }
  if (op.input.type == "float32") {
    if (weight.dtype != "int8") {
      return concat("it is a hybrid layer with ", weight.dtype, " weights");
    }
    if (!gives_input_a_zero_point(op, *weight.params, layer)) {
      return "it is a hybrid layer that quantizes its input symmetrically";
    }
    layer.form = LayerForm::dynamic;
    layer.reduce_range = false;
    return "";
  }
  for (const Value* activation : {&op.input, &op.output}) {
    if (activation->type != "int8" && activation->type != "uint8") {
      return concat("it has ", activation->type, " activations");
    }
  }
  if (op.bias != nullptr && op.bias->type != "int32") {
    return concat("its bias is ", op.bias->type);
  }
  layer.form = LayerForm::requantized;
  return "";
}

}  // namespace

std::string read_weighted(const Weighted& op, const Contents& contents, ModelLayer& layer) {
  if (!layer.weight) {
    return "its weight is computed while the model runs";
  }
  if (op.bias != nullptr && !layer.bias) {
    return "its bias is computed while the model runs";
  }
  const ModelTensor& weight = contents.description.tensors[*layer.weight];
  std::string obstacle = layer.op == "linear" ? read_fully_connected(op, weight.shape, layer)
                                              : read_convolution(op, weight.shape, layer);
  if (!obstacle.empty()) {
    return obstacle;
  }
  if (const std::string& unread = contents.placements[*layer.weight].obstacle; !unread.empty()) {
    return concat("its weight cannot be read: ", unread);
  }
  if (!layer.clamp) {
    return "its fused activation is not a ReLU";
  }
  return read_form(op, weight, layer);
}

}  // namespace zeropoint::io::tflite
