#include "io/tflite/operators.hpp"

#include <algorithm>
#include <cctype>

#include "base/message.hpp"
#include "io/tflite/schema.hpp"
#include "io/tflite/weighted.hpp"

namespace zeropoint::io::tflite {
namespace {

constexpr int kNone = -1;
constexpr std::size_t kMaxCustomNameBytes = 256;

/// Where an operator keeps its operands and its fused activation.
struct Signature {
  std::string_view name = {};
  int input = 0;
  int weight = kNone;
  int bias = kNone;
  /// The tag of its table of options, and the activation's field there.
  std::uint8_t options_type = 0;
  int activation = kNone;
  std::string_view obstacle = {};
};

constexpr Signature kSignatures[] = {
    {.name = "conv_2d", .weight = 1, .bias = 2, .options_type = 1, .activation = 3},
    {.name = "depthwise_conv_2d", .weight = 1, .bias = 2, .options_type = 2, .activation = 4},
    {.name = "fully_connected", .weight = 1, .bias = 2, .options_type = 8, .activation = 0},
    {.name = "average_pool_2d", .options_type = 5, .activation = 5},
    {.name = "max_pool_2d", .options_type = 5, .activation = 5},
    {.name = "add", .options_type = 11, .activation = 0},
    {.name = "mul", .options_type = 21, .activation = 0},
    {.name = "sub", .options_type = 28, .activation = 0},
    {.name = "split", .input = 1},
    {.name = "transpose_conv",
     .input = 2,
     .weight = 1,
     .bias = 3,
     .obstacle = "it is a transposed convolution"},
    {.name = "conv_3d", .weight = 1, .bias = 2, .obstacle = "it is a 3-D convolution"},
    {.name = "batch_matmul", .weight = 1, .obstacle = "it is a batched matrix product"},
    {.name = "embedding_lookup", .weight = 1, .obstacle = "it looks rows up"},
};

constexpr std::string_view kFixedOutputs[] = {"softmax", "log_softmax", "logistic", "tanh",
                                              "l2_normalization"};

Signature signature_of(std::string_view name) {
  const auto* const found = std::find_if(std::begin(kSignatures), std::end(kSignatures),
                                         [&](const Signature& each) { return each.name == name; });
  return found == std::end(kSignatures) ? Signature{} : *found;
}

std::optional<OutputClamp> clamp_of(std::int8_t activation) {
  switch (activation) {
    case 0: return OutputClamp{};
    case 1: return OutputClamp{.min = 0};
    case 2: return OutputClamp{.min = -1, .max = 1};
    case 3: return OutputClamp{.min = 0, .max = 6};
    default: return std::nullopt;
  }
}

/// Null for an operand that is left out.
Value* operand(const std::vector<std::int32_t>& indices, int place, std::vector<Value>& values,
               const ModelLayer& layer) {
  if (place == kNone || static_cast<std::size_t>(place) >= indices.size() ||
      indices[place] == kNone) {
    return nullptr;
  }
  const std::int32_t index = indices[place];
  if (index < 0 || static_cast<std::size_t>(index) >= values.size()) {
    fail("the TFLite file is damaged: ", layer.name, " uses tensor ", index,
         ", but its subgraph has ", count_of(values.size(), "tensor"));
  }
  return &values[index];
}

}  // namespace

OperatorKind read_operator_kind(const FlatTable& code) {
  // Codes outgrew their first field, a byte. Old files fill in only that one.
  OperatorKind kind;
  kind.name =
      operator_name(std::max<std::int32_t>(code.scalar<std::int8_t>(OperatorCodeField::short_code),
                                           code.scalar<std::int32_t>(OperatorCodeField::code)));
  if (kind.name == "custom") {
    kind.source_name = code.text(OperatorCodeField::custom_name).substr(0, kMaxCustomNameBytes);
  } else {
    for (const char letter : kind.name) {
      kind.source_name += static_cast<char>(std::toupper(letter));
    }
  }
  return kind;
}

ModelLayer read_operator(const FlatTable& table, const OperatorKind& kind, std::string name,
                         std::vector<Value>& values, const Contents& contents) {
  ModelLayer layer{.name = std::move(name), .op = kind.name, .source_op = kind.source_name};
  const Signature signature = signature_of(kind.name);
  const auto inputs = table.list<std::int32_t>(OperatorField::inputs);
  const Value* const input = operand(inputs, signature.input, values, layer);
  const Value* const weight = operand(inputs, signature.weight, values, layer);
  const Value* const bias = operand(inputs, signature.bias, values, layer);
  Value* const output = operand(table.list<std::int32_t>(OperatorField::outputs), 0, values, layer);

  layer.weight = weight != nullptr ? weight->constant : std::nullopt;
  layer.bias = bias != nullptr ? bias->constant : std::nullopt;
  layer.input = input != nullptr ? input->record : ActivationRecord{};
  layer.output = output != nullptr ? output->record : ActivationRecord{};
  layer.output.is_fixed = layer.output.scale && std::count(std::begin(kFixedOutputs),
                                                           std::end(kFixedOutputs), kind.name) > 0;
  layer.obstacle = layer.weight ? signature.obstacle : "";

  FlatTable options;
  if (signature.activation != kNone) {
    if (table.scalar<std::uint8_t>(OperatorField::options_type) == signature.options_type) {
      options = table.table(OperatorField::options, "an operator's options");
    }
    layer.clamp = clamp_of(options.scalar<std::int8_t>(signature.activation));
  }

  if (signature.weight != kNone && signature.obstacle.empty()) {
    if (input == nullptr || weight == nullptr || output == nullptr) {
      fail("the TFLite file is damaged: ", layer.name, " lacks its input, weight or output");
    }
    layer.op = kind.name == "fully_connected" ? "linear" : "conv2d";
    if (layer.op == "conv2d") {
      layer.weight_axes =
          kind.name == "conv_2d" ? WeightAxes::channels_last : WeightAxes::depthwise;
    }
    layer.obstacle = read_weighted({*input, *weight, bias, *output, options, signature.activation},
                                   contents, layer);
  } else if ((kind.name == "dequantize" || kind.name == "densify") && input != nullptr &&
             output != nullptr) {
    output->constant = input->constant;
  }
  return layer;
}

}  // namespace zeropoint::io::tflite
