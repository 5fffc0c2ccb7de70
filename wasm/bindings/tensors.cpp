#include "any_tensor.hpp"
#include "from_js.hpp"
#include "guarded.hpp"
#include "read_tensor.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

/// Whether the options set any field that is in the first table and not in the second.
template <class Options, class Other>
bool sets_own_field(const val& options) {
  bool is_found = false;
  fields::for_each_row<Options>([&](auto row) {
    if constexpr (row.role == fields::Role::plain && !fields::has_row<Other>(row.name)) {
      const val value = options[key(row.name)];
      is_found = is_found || (is_set(value) && !value.isFalse());
    }
  });
  return is_found;
}

/// Whether the options give parameters, or ask for calibration. Half of each is refused, since one
/// half would have to be ignored.
bool gives_params(const val& options) {
  if (!is_set(options[key("scale")])) {
    if (sets_own_field<ParamsOptions, CalibrationOptions>(options)) {
      throw Error(
          "got a zero point or a clamp but no scale: give a scale too, or none of them to "
          "calibrate");
    }
    return false;
  }
  if (sets_own_field<CalibrationOptions, ParamsOptions>(options)) {
    throw Error("got a scale as well as options for calibrating one: give one or the other");
  }
  return true;
}

Params params_for(Context& context, std::span<const float> values, const Shape& shape,
                  const val& options) {
  if (gives_params(options)) {
    return params_from(options);
  }
  Observer observer(options_from<CalibrationOptions>(options));
  observer.observe(context, values, shape);
  return observer.params();
}

std::size_t group_from(const Params& params, const val& options) {
  if (params.is_per_tensor()) {
    return 0;
  }
  if (!is_set(options[key("shape")]) || !is_set(options[key("index")])) {
    throw Error("these parameters have several scales, so the options need a shape and an index");
  }
  const Shape shape = shape_from(options[key("shape")]);
  return params.group_of(shape, position_from(options[key("index")], shape));
}

val make_context(const std::string& kernel) {
  return val(std::make_shared<Context>(ContextOptions{.kernel = kernel}));
}

val describe(Context& context) {
  val object = val::object();
  object.set(key("kernel"), to_js(context.kernel()));
  object.set(key("kernels"), to_js(available_kernels()));
  object.set(key("rules"), to_js(rules()));
  return object;
}

val params(const val& options) { return to_js(params_from(options)); }

val from_codes(const val& codes, const val& options) {
  return to_js(
      codes_from(params_from(options), shape_from(codes[key("shape")]), codes[key("values")]));
}

val group_of(const val& tensor, const val& index) {
  const Shape shape = shape_from(tensor[key("shape")]);
  return val(params_from(tensor).group_of(shape, position_from(index, shape)));
}

val quantize_values(Context& context, const val& tensor, const val& options) {
  const Shape shape = shape_from(tensor[key("shape")]);
  const Staging<float> values(tensor[key("values")]);
  QuantizedTensor result(params_for(context, values.span(), shape, options), shape);
  quantize(context, values.span(), shape, result.params(), result.codes(), rule_from(options));
  val object = val::object();
  set_fields(object, result);
  set_custom(object, result, options[key("out")]);
  return object;
}

val dequantize_codes(Context& context, const val& quantized, const val& options) {
  const QuantizedTensor tensor = quantized_from(quantized);
  const Staging<float> values(tensor.size());
  dequantize(context, tensor.codes(), tensor.shape(), tensor.params(), values.span(),
             rule_from(options));
  return typed_array(values.span(), options[key("out")]);
}

val fake_quantize_values(Context& context, const val& values, const val& options) {
  const auto tensor = tensor_from<float>(values);
  const Params params = params_for(context, tensor.values, tensor.shape, options);
  return typed_array(fake_quantize(context, tensor, params, rule_from(options)).values);
}

val dynamic_quantize_values(Context& context, const val& values, const val& options) {
  return to_js(
      dynamic_quantize(context, tensor_from<float>(values), options_from<DynamicOptions>(options)));
}

val make_observer(const val& options) {
  return val(std::make_shared<Observer>(options_from<CalibrationOptions>(options)));
}

val observe(Context& context, Observer& observer, const val& batch) {
  observer.observe(context, Staging<float>(batch[key("values")]).span(),
                   shape_from(batch[key("shape")]));
  return val::undefined();
}

val observed_params(const Observer& observer) { return to_js(observer.params()); }

val explain_observer(const Observer& observer, const val& group) {
  return to_js(explain_calibration(observer, count_from(group, "group")));
}

val position_of(const val& shape, const val& index) {
  return val(position_from(index, shape_from(shape)));
}

val check_code(const val& code, const val& dtype) {
  return val(checked_code(number_from(code, "code"), parse_dtype(text_from(dtype, "dtype"))));
}

val flip_code_bit(const val& code, const val& bit, const val& dtype) {
  return val(flip_bit(int_from(code, "code"), int_from(bit, "bit"),
                      parse_dtype(text_from(dtype, "dtype"))));
}

val multiply_tensor(const val& tensor, const val& constant) {
  return to_js(multiply(quantized_from(tensor), number_from(constant, "the constant")));
}

val convert_tensor(const val& tensor, const val& dtype) {
  return to_js(convert(quantized_from(tensor), parse_dtype(text_from(dtype, "dtype"))));
}

val pack(const val& tensor) { return typed_array(pack_codes(quantized_from(tensor))); }

val unpack(const val& packed, const val& options) {
  const QuantizedTensor bytes = codes_from(Params(), {length_of(packed)}, packed);
  const std::span data(static_cast<const std::uint8_t*>(bytes.codes().data()), bytes.size());
  return to_js(unpack_codes(data, params_from(options), shape_from(options[key("shape")])));
}

val explain_value(const val& value, const val& options) {
  const Params params = params_from(options);
  const auto explain = flag_of(options, "fake") ? explain_fake_quantize : explain_quantize;
  return to_js(explain(static_cast<float>(number_from(value, "the value")), params,
                       rule_from(options), group_from(params, options)));
}

val explain_code(const val& code, const val& options) {
  const Params params = params_from(options);
  return to_js(explain_dequantize(checked_code(number_from(code, "code"), params.dtype()), params,
                                  rule_from(options), group_from(params, options)));
}

val explain_dynamic(Context& context, const val& values, const val& options) {
  return to_js(explain_dynamic_params(context, tensor_from<float>(values),
                                      options_from<DynamicOptions>(options)));
}

val slips_of(const val& value, const val& options) {
  const Params params = params_from(options);
  return to_js(try_slips(static_cast<float>(number_from(value, "the value")), params,
                         group_from(params, options)));
}

val diagnose_codes(Context& context, const val& values, const val& seen, const val& options) {
  const auto diagnose = [&](const auto& given) {
    return to_js(
        diagnose_quantize(context, tensor_from<float>(values), given, tensor_from<double>(seen)));
  };
  if (flag_of(options, "dynamic")) {
    return diagnose(options_from<DynamicOptions>(options));
  }
  return gives_params(options) ? diagnose(params_from(options))
                               : diagnose(options_from<CalibrationOptions>(options));
}

val diagnose_values(Context& context, const val& tensor, const val& seen) {
  return to_js(diagnose_dequantize(context, quantized_from(tensor), tensor_from<double>(seen)));
}

val measure(const val& original, const val& approximate) {
  return to_js(measure_error(Staging<float>(original).span(), Staging<float>(approximate).span()));
}

val errors(const val& original, const val& approximate) {
  return typed_array(
      errors_of(Staging<float>(original).span(), Staging<float>(approximate).span()));
}

val histogram(const val& values, const val& bins) {
  return to_js(histogram_of(Staging<float>(values).span(), count_from(bins, "bins")));
}

val shortest_digits(const val& value, bool is_float32) {
  const double number = number_from(value, "the value");
  return val(is_float32 ? format_number(static_cast<float>(number)) : format_number(number));
}

val exact_digits(const val& value) { return val(format_exact(number_from(value, "the value"))); }

val write_file_bytes(const val& extension, const val& tensor) {
  const std::string content = write_any_tensor(
      format_of_file("." + text_from(extension, "the format")), any_tensor_from(tensor));
  return typed_array(std::vector<std::uint8_t>(content.begin(), content.end()));
}

val read_params(const val& text) { return to_js(read_stated_params(text_from(text, "the text"))); }

}  // namespace

EMSCRIPTEN_BINDINGS(tensors) {
  // These two cannot be copied, which is how Embind hands over a plain value.
  emscripten::class_<Context>("Context").smart_ptr<std::shared_ptr<Context>>("ContextHandle");
  emscripten::class_<Observer>("Observer").smart_ptr<std::shared_ptr<Observer>>("ObserverHandle");
  expose<make_context>("makeContext");
  expose<describe>("describe");
  expose<params>("params");
  expose<from_codes>("fromCodes");
  expose<group_of>("groupOf");
  expose<quantize_values>("quantize");
  expose<dequantize_codes>("dequantize");
  expose<fake_quantize_values>("fakeQuantize");
  expose<dynamic_quantize_values>("dynamicQuantize");
  expose<make_observer>("makeObserver");
  expose<observe>("observe");
  expose<observed_params>("observedParams");
  expose<explain_observer>("explainObserver");
  expose<position_of>("positionOf");
  expose<check_code>("checkCode");
  expose<flip_code_bit>("flipBit");
  expose<multiply_tensor>("multiply");
  expose<convert_tensor>("convert");
  expose<pack>("packCodes");
  expose<unpack>("unpackCodes");
  expose<explain_value>("explainQuantize");
  expose<explain_code>("explainDequantize");
  expose<explain_dynamic>("explainDynamicParams");
  expose<slips_of>("trySlips");
  expose<diagnose_codes>("diagnoseQuantize");
  expose<diagnose_values>("diagnoseDequantize");
  expose<read_tensor_bytes>("readTensor");
  expose<write_file_bytes>("writeTensor");
  expose<read_params>("readStatedParams");
  expose<measure>("measureError");
  expose<errors>("errorsOf");
  expose<histogram>("histogramOf");
  expose<shortest_digits>("formatNumber");
  expose<exact_digits>("formatExact");
}

}  // namespace zeropoint::js
