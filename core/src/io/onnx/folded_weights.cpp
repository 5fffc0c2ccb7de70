#include "io/onnx/folded_weights.hpp"

#include <zeropoint/quantize.hpp>

#include "io/limits.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::onnx {
namespace {

std::optional<Params> folding_params(const Operand& operand, const Shape& shape,
                                     Operands& operands) {
  const auto scales = operands.numbers(operand.scale);
  const auto zero_points =
      operand.zero_point != nullptr ? operands.numbers(operand.zero_point) : std::vector<double>{0};
  if (!scales || !zero_points || operand.block_size != 0 || std::abs(operand.axis) > 32) {
    return std::nullopt;
  }
  try {
    Params params({.dtype = parse_dtype(operand.codes->type),
                   .scale = *scales,
                   .zero_point = *zero_points,
                   .axis = scales->size() > 1 ? std::optional(static_cast<int>(operand.axis))
                                              : std::nullopt});
    params.check_fits(shape);
    return params;
  } catch (const Error&) {
    return std::nullopt;  // the node stays, and says what is wrong if it runs
  }
}

}  // namespace

void fold_quantized_weights(Graph& graph, Operands& operands, Contents& contents) {
  for (Node& node : graph.nodes) {
    const std::optional<std::size_t> real = constant_of(node.input(0));
    if (!node.is("QuantizeLinear") || !real || node.output() == nullptr ||
        !is_one_of(node.output()->type, {"int8", "uint8"}) || !operands.obstacle(*real).empty() ||
        operands.tensor(*real).dtype != "float32") {
      continue;
    }
    const Shape shape = operands.tensor(*real).shape;
    const std::optional<Params> params = folding_params(operand_of(node), shape, operands);
    if (!params || element_count(shape) > max_tensor_bytes / sizeof(double)) {
      continue;
    }
    const auto derive = [placement = contents.placements[*real], shape,
                         grid = *params](Container& file) {
      const Tensor<double> values{shape, gather_numbers(file.storage(placement.storage), placement,
                                                        shape, 0, element_count(shape))};
      Context context;
      const QuantizedTensor codes =
          quantize(context, to_float32(values), grid, like("onnxruntime"));
      return std::string(static_cast<const char*>(codes.codes().data()), codes.size());
    };
    Value& output = *node.outputs.front();
    output.constant = contents.add_tensor(
        {.name = std::string(output.name.substr(0, max_name_bytes)), .shape = shape},
        {.type = output.type == "int8" ? ElementType::int8 : ElementType::uint8,
         .storage = contents.derive_storage(element_count(shape), derive)});
    node.is_absorbed = true;
    operands.note(
        "The file keeps weights in floats. Their codes are those that ONNX Runtime makes as it "
        "loads it, and cannot be edited.");
  }
}

}  // namespace zeropoint::io::onnx
