#include "model/run/operand_types.hpp"

#include "base/message.hpp"

namespace zeropoint::model::run {
namespace {

DType twin_of(DType dtype) {
  switch (dtype) {
    case DType::uint8: return DType::int8;
    case DType::int8: return DType::uint8;
    case DType::uint4: return DType::int4;
    case DType::int4: return DType::uint4;
    default: return dtype;
  }
}

bool is_signed(DType dtype) { return range_of(dtype).min < 0; }

bool takes(const Rule& rule, bool saturate_pairs, DType input, DType weight) {
  const OperandTypes& types = rule.layer.types;
  if (!is_signed(input) && is_signed(weight)) {
    return types.uint8_by_int8;
  }
  if (saturate_pairs) {
    return false;
  }
  if (!is_signed(input)) {
    return types.uint8_by_uint8;
  }
  return is_signed(weight) ? types.int8_by_int8 : types.int8_by_uint8;
}

Params in_dtype(const Params& params, DType dtype) {
  return run::in_dtype(QuantizedTensor(params, Shape{0}), dtype).params();
}

void note_change(std::string_view what, DType from, DType to, const Rule& rule,
                 std::vector<std::string>& notes) {
  if (from != to) {
    notes.push_back(concat("For ", rule.title, ", the ", what, " went from ", from, " to ", to,
                           ", codes and zero point alike, which keeps their values."));
  }
}

}  // namespace

QuantizedTensor in_dtype(QuantizedTensor tensor, DType dtype) {
  return tensor.params().dtype() == dtype ? std::move(tensor) : convert(tensor, dtype);
}

void fit_types_to_rule(LayerOptions& options, std::vector<std::string>& notes) {
  const DType input = options.input.dtype();
  const DType weight = options.weight.params().dtype();
  for (const DType new_weight : {weight, twin_of(weight)}) {
    for (const DType new_input : {input, twin_of(input)}) {
      if (!takes(options.rule, options.saturate_pairs, new_input, new_weight)) {
        continue;
      }
      note_change("input", input, new_input, options.rule, notes);
      note_change("weight", weight, new_weight, options.rule, notes);
      options.input = in_dtype(options.input, new_input);
      options.weight = in_dtype(std::move(options.weight), new_weight);
      if (is_signed(options.output.dtype()) != is_signed(new_input)) {
        options.output = in_dtype(options.output, twin_of(options.output.dtype()));
      }
      return;
    }
  }
}

void fit_types_to_rule(DynamicLinearOptions& options, std::vector<std::string>& notes) {
  const DType input = dynamic_dtype(options.rule);
  const DType weight = options.weight.params().dtype();
  if (!takes(options.rule, options.saturate_pairs, input, weight)) {
    note_change("weight", weight, twin_of(weight), options.rule, notes);
    options.weight = in_dtype(std::move(options.weight), twin_of(weight));
  }
}

}  // namespace zeropoint::model::run
