// The operators that this library does not run, with the parameters that they show.

#include <algorithm>

#include "io/onnx/layer_reader.hpp"

namespace zeropoint::io::onnx {
namespace {

constexpr int kNone = -1;

/// Places among a node's inputs. A scale follows its codes, and a zero point its scale.
struct Signature {
  std::string_view op = {};
  int input = 0;
  int second_input = kNone;
  /// Set for an operator that takes and gives codes.
  int output_scale = kNone;
  int weight = kNone;
  int bias = kNone;
  std::string_view obstacle = {};
};

constexpr Signature kSignatures[] = {
    {.op = "QLinearAdd", .second_input = 3, .output_scale = 6},
    {.op = "QLinearMul", .second_input = 3, .output_scale = 6},
    {.op = "QLinearWhere", .input = 1, .second_input = 4, .output_scale = 7},
    {.op = "QLinearConcat", .input = 2, .second_input = 5, .output_scale = 0},
    {.op = "QLinearAveragePool", .output_scale = 3},
    {.op = "QLinearGlobalAveragePool", .output_scale = 3},
    {.op = "QLinearLeakyRelu", .output_scale = 3},
    {.op = "QLinearReduceMean", .output_scale = 3},
    {.op = "QLinearSigmoid", .output_scale = 3},
    {.op = "QLinearSoftmax", .output_scale = 3},
    {.op = "ConvTranspose", .weight = 1, .bias = 2, .obstacle = "it is a transposed convolution"},
    {.op = "Gather", .input = 1, .weight = 0, .obstacle = "it looks rows up"},
    {.op = "GatherBlockQuantized", .input = 1, .weight = 0, .obstacle = "it looks rows up"},
    {.op = "MatMulNBits", .weight = 1, .bias = 5, .obstacle = "its weights are packed in blocks"},
    {.op = "QAttention", .weight = 1, .bias = 2, .obstacle = "it is a whole attention block"},
};

Signature signature_of(const Node& node) {
  const auto* const found = std::find_if(std::begin(kSignatures), std::end(kSignatures),
                                         [&](const Signature& each) { return node.is(each.op); });
  return found == std::end(kSignatures) ? Signature{} : *found;
}

/// The constant that an input is, or is dequantized from.
std::optional<std::size_t> stored_at(const Node& node, int place) {
  if (place == kNone) {
    return std::nullopt;
  }
  const Operand operand = absorb_dequantize(node.input(place));
  return constant_of(operand.codes != nullptr ? operand.codes : operand.real);
}

void list_qlinear(const Node& node, const Signature& signature, Operands& operands,
                  ModelLayer& layer) {
  for (const int place : {signature.input, signature.second_input}) {
    if (place != kNone) {
      operands.give_params(operand_at(node, place));
    }
  }
  const bool starts_with_constant =
      signature.second_input != kNone && constant_of(node.input(signature.input));
  layer.input = operands.record(
      operand_at(node, starts_with_constant ? signature.second_input : signature.input));
  layer.output = operands.record(
      {node.output(), node.input(signature.output_scale), node.input(signature.output_scale + 1)});
}

void read_conversion(const Node& node, Operands& operands, ModelLayer& layer) {
  const Operand operand = operand_of(node);
  const bool quantizes = node.is("QuantizeLinear");
  const ActivationRecord codes = operands.record(operand);
  const ActivationRecord floats{.shape = codes.shape};
  layer.input = quantizes ? floats : codes;
  layer.output = quantizes ? codes : floats;
}

void read_other(const Node& node, const Signature& signature, Operands& operands,
                ModelLayer& layer) {
  for (const Value* input : node.inputs) {
    absorb_dequantize(input);
  }
  // The input that is shown is the first that is computed, as x is in Add(bias, x).
  const bool starts_with_constant =
      signature.op.empty() && node.input(1) != nullptr && stored_at(node, 0) && !stored_at(node, 1);
  layer.input =
      operands.record(absorb_dequantize(node.input(starts_with_constant ? 1 : signature.input)));
  layer.output = operands.record(absorb_quantize(node.output()));

  const std::optional<std::size_t> weight = stored_at(node, signature.weight);
  if (weight && operands.tensor(*weight).shape.size() >= 2) {
    layer.weight = weight;
    layer.bias = stored_at(node, signature.bias);
    layer.obstacle = signature.obstacle;
  }
  if (node.is("QAttention")) {
    operands.give_params({node.input(1), node.input(4), node.input(7)});
  }
}

}  // namespace

void read_listed_operator(const Node& node, Operands& operands, ModelLayer& layer) {
  const Signature signature = signature_of(node);
  if (node.is("QuantizeLinear") || node.is("DequantizeLinear")) {
    read_conversion(node, operands, layer);
  } else if (signature.output_scale != kNone) {
    list_qlinear(node, signature, operands, layer);
  } else {
    read_other(node, signature, operands, layer);
  }
  // ONNX Runtime's quantizer gives a softmax the range 0 to 1 without looking.
  layer.output.is_fixed = layer.output.scale && (node.is("Softmax") || node.is("QLinearSoftmax"));
}

}  // namespace zeropoint::io::onnx
