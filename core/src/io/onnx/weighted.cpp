#include "io/onnx/weighted.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/message.hpp"

// The functions here return the obstacle that they met, if any.

namespace zeropoint::io::onnx {
namespace {

/// Unset unless the attribute has this many integers, of `least` or more, which is their default.
template <std::size_t Count>
std::optional<std::array<std::size_t, Count>> sizes_of(const Attribute& attribute, int least) {
  std::array<std::size_t, Count> sizes{};
  if (!attribute.integers.empty() && attribute.integers.size() != Count) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < Count; ++i) {
    const std::int64_t size = attribute.integers.empty() ? least : attribute.integers[i];
    if (size < least || size > std::numeric_limits<std::int32_t>::max()) {
      return std::nullopt;
    }
    sizes[i] = static_cast<std::size_t>(size);
  }
  return sizes;
}

std::string read_window(const Node& node, const Shape& weight, WindowRecord& window) {
  window.stride = sizes_of<2>(node.attribute("strides"), 1);
  window.dilation = sizes_of<2>(node.attribute("dilations"), 1);
  window.channels_last = node.attribute("channels_last").integer.value_or(0) != 0;
  const std::string_view automatic = node.attribute("auto_pad").text;
  if (automatic == "SAME_UPPER") {
    window.same_padding = SamePadding::extra_last;
  } else if (automatic == "SAME_LOWER") {
    window.same_padding = SamePadding::extra_first;
  } else if (automatic == "VALID") {
    window.padding = {{0, 0, 0, 0}};
  } else if (automatic.empty() || automatic == "NOTSET") {
    window.padding = sizes_of<4>(node.attribute("pads"), 0);
  }
  if (!window.stride || !window.dilation ||
      (!window.padding && window.same_padding == SamePadding::none)) {
    return "its strides, dilations or padding are not valid";
  }
  const std::int64_t groups = node.attribute("group").integer.value_or(1);
  if (groups < 1 || static_cast<std::int64_t>(weight[0]) % groups != 0) {
    return concat("its ", weight[0], " output channels do not make ", groups, " groups");
  }
  window.groups = static_cast<std::size_t>(groups);
  return "";
}

std::string check_gemm(const Node& node, bool has_bias) {
  if (node.attribute("transA").integer.value_or(0) != 0) {
    return "it transposes its input";
  }
  if (const float alpha = node.attribute("alpha").real.value_or(1); alpha != 1) {
    return concat("it multiplies its product by alpha = ", alpha);
  }
  if (const float beta = node.attribute("beta").real.value_or(1); beta != 1 && has_bias) {
    return concat("it multiplies its bias by beta = ", beta);
  }
  return "";
}

std::string check_weight(const ModelTensor& weight, int output_axis) {
  if (!weight.params) {
    return "its weight has no valid scale and zero point in the file";
  }
  if (bits_of(weight.params->dtype()) > 8) {
    return concat("it has ", weight.dtype, " weights");
  }
  if (weight.params->block_size() > 0) {
    return "its weight has a scale for each block";
  }
  if (weight.params->axis().value_or(output_axis) != output_axis) {
    return "its weight's scales do not run along its output channels";
  }
  return "";
}

std::string check_activation(const Operand& operand, const Operands& operands) {
  for (const Value* value : {operand.codes, operand.zero_point}) {
    if (value != nullptr && !value->type.empty() && value->type != "int8" &&
        value->type != "uint8") {
      return concat("it has ", value->type, " activations");
    }
  }
  if (std::max(operands.count(operand.scale), operands.count(operand.zero_point)) > 1) {
    return "its input or output has more than one scale or zero point";
  }
  return "";
}

std::string check_bias(const Weighted& weighted, const ModelLayer& layer, std::size_t channels,
                       const Operands& operands) {
  if (!layer.bias) {
    return weighted.bias == nullptr ? "" : "its bias is computed while the model runs";
  }
  const ModelTensor& bias = operands.tensor(*layer.bias);
  const bool runs_along_rows =
      !weighted.is_convolution && !bias.shape.empty() && bias.shape.back() != channels;
  if (element_count(bias.shape) != channels || runs_along_rows) {
    return concat("its bias, of shape ", bias.shape, ", is not one number per output channel");
  }
  if (bias.dtype != "float32" && (bias.dtype != "int32" || weighted.form == LayerForm::dynamic)) {
    return concat("its bias is ", bias.dtype);
  }
  return "";
}

std::string check_quantized(const Node& node, const Weighted& weighted, const ModelTensor& weight,
                            const ModelLayer& layer, const Operands& operands) {
  const bool requantizes = weighted.form == LayerForm::requantized;
  for (const std::string& obstacle :
       {check_weight(weight, weighted.output_axis()), check_activation(weighted.input, operands),
        requantizes ? check_activation(weighted.output, operands) : "",
        check_gemm(node, weighted.bias != nullptr),
        check_bias(weighted, layer, weight.shape[weighted.output_axis()], operands)}) {
    if (!obstacle.empty()) {
      return obstacle;
    }
  }
  for (const Value* scale : {weighted.input.scale, weighted.weight.scale, weighted.output.scale}) {
    if (scale != nullptr && !scale->type.empty() && scale->type != "float32") {
      return concat("its scales are ", scale->type);
    }
  }
  return "";
}

std::string read_weight(const Node& node, const Weighted& weighted, Operands& operands,
                        ModelLayer& layer) {
  if (!layer.weight) {
    return "its weight is computed while the model runs";
  }
  const bool has_own_params =
      weighted.form == LayerForm::floating || operands.give_params(weighted.weight);
  const ModelTensor& weight = operands.tensor(*layer.weight);
  const std::size_t rank = weight.shape.size();
  if (weighted.is_convolution && (rank == 3 || rank == 5)) {
    return concat("it is a ", rank - 2, "-D convolution");
  }
  if (rank != (weighted.is_convolution ? 4 : 2) || element_count(weight.shape) == 0) {
    return concat("its weight has the shape ", weight.shape);
  }
  layer.op = weighted.is_convolution ? "conv2d" : "linear";
  layer.weight_axes = weighted.inputs_first ? WeightAxes::inputs_first : WeightAxes::outputs_first;
  layer.clamp = weighted.clamp;
  if (weighted.is_convolution) {
    if (std::string obstacle = read_window(node, weight.shape, layer.window); !obstacle.empty()) {
      return obstacle;
    }
  }
  if (const std::string& unread = operands.obstacle(*layer.weight); !unread.empty()) {
    return concat("its weight cannot be read: ", unread);
  }
  if (!has_own_params) {
    return "an earlier node gives its weight other parameters";
  }
  if (!weighted.obstacle.empty() || weighted.form == LayerForm::floating) {
    return weighted.obstacle;
  }
  return check_quantized(node, weighted, weight, layer, operands);
}

}  // namespace

void describe(const Node& node, const Weighted& weighted, Operands& operands, ModelLayer& layer) {
  layer.weight = constant_of(weighted.weight.codes);
  layer.bias = constant_of(weighted.bias);
  layer.input = operands.record(weighted.input);
  layer.output = operands.record(weighted.output);
  layer.obstacle = read_weight(node, weighted, operands, layer);
  layer.form = layer.obstacle.empty() ? weighted.form : LayerForm::listed;
  if (layer.form == LayerForm::dynamic) {
    layer.reduce_range = false;
  }
}

}  // namespace zeropoint::io::onnx
