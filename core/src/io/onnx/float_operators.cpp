// The QDQ format writes a quantized layer as a float one between conversions. It is described here
// as the integer kernel that ONNX Runtime fuses it into.

#include <cmath>

#include "base/message.hpp"
#include "io/onnx/layer_reader.hpp"
#include "io/onnx/weighted.hpp"

namespace zeropoint::io::onnx {
namespace {

/// Unset if a bound is computed while the model runs.
std::optional<OutputClamp> clamp_of(const Node& activation, Operands& operands) {
  if (activation.is("Relu")) {
    return OutputClamp{.min = 0};
  }
  // Before opset 11, Clip's bounds were attributes.
  OutputClamp clamp;
  clamp.min = activation.attribute("min").real.value_or(clamp.min);
  clamp.max = activation.attribute("max").real.value_or(clamp.max);
  for (const std::size_t place : {1, 2}) {
    if (activation.input(place) != nullptr) {
      const std::optional<double> bound = operands.scalar(activation.input(place));
      if (!bound) {
        return std::nullopt;
      }
      (place == 1 ? clamp.min : clamp.max) = static_cast<float>(*bound);
    }
  }
  return clamp.min <= clamp.max ? std::optional(clamp) : std::nullopt;
}

/// Takes in a Relu or a Clip if a QuantizeLinear follows it.
void read_output(const Node& node, Operands& operands, Weighted& weighted) {
  const Value* result = node.output();
  for (const std::string_view op : {"Relu", "Clip"}) {
    Node* const activation = sole_consumer_of(node.output(), op);
    if (activation == nullptr ||
        sole_consumer_of(activation->output(), "QuantizeLinear") == nullptr) {
      continue;
    }
    if (const std::optional<OutputClamp> clamp = clamp_of(*activation, operands)) {
      weighted.clamp = *clamp;
      activation->is_absorbed = true;
      result = activation->output();
    }
  }
  weighted.output = absorb_quantize(result);
}

/// The float constant behind a value that is only cast, or quantized in a way that was not folded.
const Value* float_source_of(const Operand& operand) {
  if (constant_of(operand.codes)) {
    return nullptr;
  }
  Node* const conversion = operand.codes != nullptr ? producer_of(operand.codes, "QuantizeLinear")
                                                    : producer_of(operand.real, "Cast");
  const Value* const source = conversion != nullptr ? conversion->input(0) : nullptr;
  if (source != nullptr && constant_of(source) &&
      source->type.find("float") != std::string_view::npos) {
    conversion->is_absorbed = true;
    return source;
  }
  return operand.codes == nullptr ? operand.real : nullptr;
}

/// Looks through the Transpose that exporters put between a matrix and its MatMul.
const Value* untransposed(const Value* matrix, bool& inputs_first) {
  Node* const transpose = producer_of(matrix, "Transpose");
  if (transpose == nullptr) {
    return matrix;
  }
  const Node* const dequantize = producer_of(transpose->input(0), "DequantizeLinear");
  const Value* const stored = dequantize != nullptr ? dequantize->input(0) : transpose->input(0);
  const std::vector<std::int64_t>& order = transpose->attribute("perm").integers;
  if (!constant_of(stored) || !(order.empty() || order == std::vector<std::int64_t>{1, 0})) {
    return matrix;
  }
  inputs_first = !inputs_first;
  transpose->is_absorbed = true;
  return transpose->input(0);
}

bool narrows(const OutputClamp& clamp, const ActivationRecord& output) {
  if (!output.dtype || !output.scale || !output.zero_point) {
    return false;
  }
  const Range range = range_of(*output.dtype);
  return std::nearbyint(clamp.min / *output.scale) + *output.zero_point > range.min ||
         std::nearbyint(clamp.max / *output.scale) + *output.zero_point < range.max;
}

/// On x86, ONNX Runtime fuses a layer only once it has turned its int8 activations into uint8,
/// which it does where they go to a single node.
bool is_forked_int8(const Value* codes, const ActivationRecord& record) {
  if (record.dtype != DType::int8) {
    return false;
  }
  const Node* const dequantize = sole_consumer_of(codes, "DequantizeLinear");
  const Value* const used = dequantize != nullptr ? dequantize->output() : codes;
  return used != nullptr && used->consumers.size() > 1;
}

/// What makes ONNX Runtime leave a layer as it is written, if anything does.
std::string_view why_unfused(const Weighted& weighted, const ModelLayer& layer) {
  if (layer.form == LayerForm::accumulated) {
    return weighted.is_convolution ? "a convolution whose output is not quantized" : "";
  }
  if (weighted.weight.codes->type != "int8" && weighted.weight.codes->type != "uint8") {
    return "a layer with weights of fewer than 8 bits";
  }
  if (is_forked_int8(weighted.input.codes, layer.input) ||
      is_forked_int8(weighted.output.codes, layer.output)) {
    return "a layer whose int8 input or output feeds several nodes (on x86, unless its option "
           "session.qdqisint8allowed is set)";
  }
  return narrows(weighted.clamp, layer.output)
             ? "a layer whose Relu or Clip cuts into its output's codes"
             : "";
}

/// The kernels add an int32 bias to the sums as it is.
bool has_other_bias_scale(const ModelLayer& layer, const Operands& operands) {
  if (!layer.weight || !layer.bias || !layer.input.scale) {
    return false;
  }
  const std::optional<Params>& weight = operands.tensor(*layer.weight).params;
  const std::optional<Params>& bias = operands.tensor(*layer.bias).params;
  if (!weight || !bias) {
    return false;
  }
  const auto differs = [&](double weight_scale, double bias_scale) {
    return std::abs(*layer.input.scale * weight_scale / bias_scale - 1) > 1e-3;
  };
  return differs(weight->scales().front(), bias->scales().front()) ||
         differs(weight->scales().back(), bias->scales().back());
}

void add_notes(const Weighted& weighted, const ModelLayer& layer, Operands& operands) {
  if (const std::string_view kind = why_unfused(weighted, layer); !kind.empty()) {
    operands.note(concat("ONNX Runtime computes ", kind,
                         " in floats, so it can round otherwise than the integers here."));
  }
  if (has_other_bias_scale(layer, operands)) {
    operands.note(concat("The bias of \"", layer.name,
                         "\" has another scale than the product of its input's and its weight's. "
                         "Its integers are added as they are, as an integer kernel adds them."));
  }
}

}  // namespace

bool read_float_operator(const Node& node, Operands& operands, ModelLayer& layer) {
  if (!node.is("Conv") && !node.is("Gemm") && !node.is("MatMul")) {
    return false;
  }
  Weighted weighted{.is_convolution = node.is("Conv"), .input = absorb_dequantize(node.input(0))};
  const Value* weight = node.input(1);
  if (!weighted.is_convolution) {
    weighted.inputs_first = node.attribute("transB").integer.value_or(0) == 0;
    weight = untransposed(weight, weighted.inputs_first);
  }
  weighted.weight = absorb_dequantize(weight);
  const Operand bias = absorb_dequantize(node.input(2));
  const Value* const float_bias = float_source_of(bias);
  weighted.bias = float_bias != nullptr ? float_bias : bias.codes;
  read_output(node, operands, weighted);

  if (const Value* const floats = float_source_of(weighted.weight)) {
    weighted.weight = {.codes = floats};
    weighted.form = LayerForm::floating;
  } else if (weighted.input.codes == nullptr) {
    weighted.obstacle = "its input is not quantized, so it runs in floats";
  } else {
    weighted.form =
        weighted.output.codes != nullptr ? LayerForm::requantized : LayerForm::accumulated;
  }
  describe(node, weighted, operands, layer);
  if (layer.form == LayerForm::requantized || layer.form == LayerForm::accumulated) {
    add_notes(weighted, layer, operands);
  }
  return true;
}

}  // namespace zeropoint::io::onnx
