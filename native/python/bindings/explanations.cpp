// The steps of single values, and which rule gave a tensor.

#include "long_calls.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

/// The parameters of one value, and which of their groups it is in.
struct Place {
  Params params;
  std::size_t group = 0;
};

Place place_from(nb::handle params, Options& options) {
  Place place{params_from(params, options)};
  auto shape = options.take_or<std::optional<Shape>>("shape", std::nullopt);
  const nb::handle index = options.take("index");
  options.finish();
  if (const std::optional<Quantized> tensor = shape ? std::nullopt : as_quantized(params)) {
    shape = tensor->shape();
  }
  if (shape && index) {
    place.group = place.params.group_of(*shape, position_from(index, *shape));
  } else if (!place.params.is_per_tensor()) {
    throw Error("these parameters have several scales, so the options need a shape and an index");
  }
  return place;
}

float real_from(nb::handle value) {
  return static_cast<float>(value_from<double>(value, "the value"));
}

nb::object explain_value(nb::handle value, Optional params, const nb::kwargs& keywords) {
  Options options(keywords);
  const auto explain = options.take_or("fake", false) ? explain_fake_quantize : explain_quantize;
  const Rule rule = options.rule();
  const Place place = place_from(params, options);
  return to_python(explain(real_from(value), place.params, rule, place.group));
}

nb::object explain_code(nb::handle code, Optional params, const nb::kwargs& keywords) {
  Options options(keywords);
  const Rule rule = options.rule();
  const Place place = place_from(params, options);
  return to_python(
      explain_dequantize(checked_code(value_from<double>(code, "code"), place.params.dtype()),
                         place.params, rule, place.group));
}

nb::object slips_of(nb::handle value, Optional params, const nb::kwargs& keywords) {
  Options options(keywords);
  const Place place = place_from(params, options);
  return to_python(try_slips(real_from(value), place.params, place.group));
}

nb::object explain_dynamic(nb::handle values, const nb::kwargs& keywords) {
  Options options(keywords);
  const Array data = data_from(values, options);
  const auto given = options.only<DynamicOptions>();
  return to_python(without_gil([&](Context& context) {
    return explain_dynamic_params(context, data.tensor<float>(), given);
  }));
}

nb::object diagnose_codes(nb::handle values, nb::handle expected, Optional params,
                          const nb::kwargs& keywords) {
  Options options(keywords);
  const Array data = data_from(values, options);
  const Tensor<double> seen = seen_from(expected);
  const auto diagnose = [&](const auto& given) {
    options.finish();
    return to_python(without_gil([&](Context& context) {
      return diagnose_quantize(context, data.tensor<float>(), given, seen);
    }));
  };
  if (!is_set(params) && options.take_or("dynamic", false)) {
    return diagnose(options.fill<DynamicOptions>());
  }
  options.rule();  // Every rule is tried, whichever is named.
  return std::visit(diagnose, params_or_calibration(params, options));
}

nb::object diagnose_values(nb::handle tensor, nb::handle expected) {
  const QuantizedTensor codes = quantized_from(tensor).copy();
  const auto seen = value_from<Tensor<double>>(expected, "expected");
  return to_python(
      without_gil([&](Context& context) { return diagnose_dequantize(context, codes, seen); }));
}

}  // namespace

void define_explanations(nb::module_& module) {
  define(module,
         "explain_quantize(value: float, params: ParamsLike | None = None, "
         "**options: Unpack[ExplainQuantizeOptions]) -> Steps",
         "One value's way to its code and back. `fake` follows `fake_quantize`.", explain_value);
  define(module,
         "explain_dequantize(code: int, params: ParamsLike | None = None, "
         "**options: Unpack[ExplainOptions]) -> Steps",
         "One code's way back to a real value.", explain_code);
  define(module,
         "explain_dynamic_params(values: TensorLike, **options: Unpack[DynamicQuantizeOptions]) "
         "-> Steps",
         "How `dynamic_quantize` chooses its scale and zero point.", explain_dynamic);
  define(module,
         "try_slips(value: float, params: ParamsLike | None = None, "
         "**options: Unpack[PlaceOptions]) -> list[SlipResult]",
         "Quantizes one value in each of the usual mistaken ways.", slips_of);
  define(module,
         "diagnose_quantize(values: TensorLike, expected: QuantizedLike | TensorLike, "
         "params: ParamsLike | None = None, **options: Unpack[DiagnoseOptions]) -> Diagnosis",
         "Which rule gave the codes in `expected`? Without a scale, each rule calibrates its own.",
         diagnose_codes);
  define(module, "diagnose_dequantize(tensor: QuantizedLike, expected: TensorLike) -> Diagnosis",
         "Which rule gave the real values in `expected`?", diagnose_values);
}

}  // namespace zeropoint::python
