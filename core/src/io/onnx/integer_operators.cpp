// The QOperator format, and the nodes that dynamic quantization writes.

#include "io/onnx/layer_reader.hpp"
#include "io/onnx/weighted.hpp"

namespace zeropoint::io::onnx {
namespace {

/// QLinearConv and QLinearMatMul.
Weighted read_qlinear(const Node& node) {
  const bool is_convolution = node.is("QLinearConv");
  return {.is_convolution = is_convolution,
          .inputs_first = !is_convolution,
          .form = LayerForm::requantized,
          .input = operand_at(node, 0),
          .weight = operand_at(node, 3),
          .bias = node.input(8),
          .output = {node.output(), node.input(6), node.input(7)}};
}

Weighted read_qgemm(const Node& node) {
  const bool requantizes = node.input(7) != nullptr;
  return {.inputs_first = node.attribute("transB").integer.value_or(0) == 0,
          .form = requantizes ? LayerForm::requantized : LayerForm::accumulated,
          .input = operand_at(node, 0),
          .weight = operand_at(node, 3),
          .bias = node.input(6),
          .output = requantizes ? Operand{node.output(), node.input(7), node.input(8)}
                                : Operand{.real = node.output()}};
}

Weighted read_dynamic_matmul(const Node& node) {
  return {.inputs_first = true,
          .form = LayerForm::dynamic,
          .input = {.real = node.input(0)},
          .weight = operand_at(node, 1),
          .bias = node.input(4),
          .output = {.real = node.output()}};
}

/// Makes a layer dynamic if one DynamicQuantizeLinear gives its input's codes and parameters.
void absorb_dynamic_input(Weighted& weighted) {
  const Operand& input = weighted.input;
  Node* const quantize = producer_of(input.codes, "DynamicQuantizeLinear");
  if (quantize != nullptr && input.scale != nullptr && input.scale == quantize->output(1) &&
      input.zero_point == quantize->output(2)) {
    quantize->is_absorbed = true;
    weighted.form = LayerForm::dynamic;
    weighted.input = {.real = quantize->input(0)};
  }
}

Weighted read_matmul_to_float(const Node& node) {
  Weighted weighted{.inputs_first = true,
                    .form = LayerForm::accumulated,
                    .input = {node.input(0), node.input(2), node.input(4)},
                    .weight = {node.input(1), node.input(3), node.input(5)},
                    .bias = node.input(6),
                    .output = {.real = node.output()}};
  absorb_dynamic_input(weighted);
  return weighted;
}

/// Whether a shape broadcasts along a layer's output channels alone.
bool runs_along_channels(const Shape& shape, const Weighted& weighted, const Operands& operands) {
  const std::optional<std::size_t> weight = constant_of(weighted.weight.codes);
  if (!weight || operands.tensor(*weight).shape.size() < 2) {
    return false;
  }
  const Shape& weight_shape = operands.tensor(*weight).shape;
  const std::size_t channels = weight_shape[weighted.output_axis()];
  const std::size_t from_end = weighted.is_convolution ? weight_shape.size() - 1 : 1;
  return shape.size() >= from_end && shape[shape.size() - from_end] == channels &&
         element_count(shape) == channels;
}

bool is_channel_constant(const Value* value, const Weighted& weighted, const Operands& operands) {
  const std::optional<std::size_t> constant = constant_of(value);
  return constant && runs_along_channels(operands.tensor(*constant).shape, weighted, operands);
}

/// The shape that a Reshape gives a constant vector, if it keeps that along one axis.
Shape reshaped(const Node& reshape, Operands& operands) {
  const std::size_t length = operands.count(reshape.input(0));
  const auto target =
      operands.count(reshape.input(1)) <= 8 ? operands.numbers(reshape.input(1)) : std::nullopt;
  Shape shape;
  for (const double each : target.value_or(std::vector<double>{})) {
    const bool is_long = each == -1 || each == static_cast<double>(length);
    if (each != 1 && (!is_long || element_count(shape) != 1)) {
      return {};
    }
    shape.push_back(each == 1 ? 1 : length);
  }
  return shape;
}

void absorb_bias(Weighted& weighted, Operands& operands) {
  Node* const add = sole_consumer_of(weighted.output.real, "Add");
  if (add == nullptr) {
    return;
  }
  const Value* const addend = other_input(*add, weighted.output.real);
  Node* const reshape = producer_of(addend, "Reshape");
  if (is_channel_constant(addend, weighted, operands)) {
    weighted.bias = addend;
  } else if (reshape != nullptr &&
             runs_along_channels(reshaped(*reshape, operands), weighted, operands)) {
    weighted.bias = reshape->input(0);
    reshape->is_absorbed = true;
  } else {
    return;
  }
  add->is_absorbed = true;
  weighted.output = {.real = add->output()};
}

/// Follows the sums through Cast, Mul(input scale × weight scale) and Add.
void absorb_rescaling(const Node& node, Weighted& weighted, Operands& operands) {
  Node* const cast = sole_consumer_of(node.output(), "Cast");
  Node* const rescale = cast != nullptr ? sole_consumer_of(cast->output(), "Mul") : nullptr;
  Node* const product =
      rescale != nullptr ? producer_of(other_input(*rescale, cast->output()), "Mul") : nullptr;
  if (product == nullptr) {
    return;
  }
  // The quantizer writes the input's scale first. Only a constant can be the weight's.
  const Value* const weight_scale = product->input(constant_of(product->input(1)) ? 1 : 0);
  if (operands.count(weight_scale) != 1 && !is_channel_constant(weight_scale, weighted, operands)) {
    return;
  }
  weighted.weight.scale = weight_scale;
  weighted.input.scale = other_input(*product, weight_scale);
  weighted.output = {.real = rescale->output()};
  cast->is_absorbed = rescale->is_absorbed = product->is_absorbed = true;
  absorb_dynamic_input(weighted);
  absorb_bias(weighted, operands);
}

/// MatMulInteger and ConvInteger, which know nothing of scales.
Weighted read_integer(const Node& node, Operands& operands) {
  const bool is_convolution = node.is("ConvInteger");
  Weighted weighted{.is_convolution = is_convolution,
                    .inputs_first = !is_convolution,
                    .form = LayerForm::accumulated,
                    .input = {.codes = node.input(0), .zero_point = node.input(2)},
                    .weight = {.codes = node.input(1), .zero_point = node.input(3)},
                    .output = {.codes = node.output()}};
  absorb_rescaling(node, weighted, operands);
  if (weighted.weight.scale == nullptr && constant_of(weighted.weight.codes)) {
    operands.note(
        "The weight of a MatMulInteger or ConvInteger whose sums are not rescaled has no scale, "
        "and is shown with 1.");
  }
  return weighted;
}

}  // namespace

bool read_integer_operator(const Node& node, Operands& operands, ModelLayer& layer) {
  Weighted weighted;
  const bool is_scaleless = node.is("MatMulInteger") || node.is("ConvInteger");
  if (is_scaleless) {
    weighted = read_integer(node, operands);
  } else if (node.is("QLinearConv") || node.is("QLinearMatMul")) {
    weighted = read_qlinear(node);
  } else if (node.is("QGemm")) {
    weighted = read_qgemm(node);
  } else if (node.is("DynamicQuantizeMatMul")) {
    weighted = read_dynamic_matmul(node);
  } else if (node.is("MatMulIntegerToFloat")) {
    weighted = read_matmul_to_float(node);
  } else {
    return false;
  }
  weighted.weight.axis = weighted.inputs_first ? -1 : 0;
  describe(node, weighted, operands, layer);

  if (is_scaleless && weighted.form == LayerForm::accumulated) {
    if (node.input(2) == nullptr) {
      layer.input.zero_point = 0;
    }
    if (weighted.output.codes != nullptr) {
      layer.output.dtype = DType::int32;
    }
  }
  return true;
}

}  // namespace zeropoint::io::onnx
