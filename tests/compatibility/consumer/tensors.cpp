#include "checks.hpp"

namespace {

void use_basics() {
  using enum DType;
  counts_from_zero(uint8, int8, uint4, int4, uint2, int2, uint16, int16, int32);
  is<DType>(parse_dtype("torch.quint8"), storage_of(int4));
  is<string_view>(name_of(int8));
  is<int>(bits_of(int8));
  const Range range = range_of(int8);
  has<int32_t, int32_t>(range, range.min, range.max);
  expect(range == Range{-128, 127}, "the range of int8");
  is<int32_t>(checked_code(1.0, int8), flip_bit(1, 7, int8));
  static_assert(CodeStorage<std::int16_t> && !CodeStorage<float> && dtype_of<uint8_t>() == uint8);

  is<vector<size_t>>(Shape(), Index());
  const Doubles tensor{.shape = {2}, .values = {1, 2}};
  has<Shape, vector<double>>(tensor, tensor.shape, tensor.values);
  is<size_t>(element_count({2, 3}), flat_index({2, 3}, {1, 1}));
  is<Index>(unflatten_index({2, 3}, 4));
  is<Floats>(to_float32(tensor));
  is<string>(format_shape({2}), format_number(0.1F), format_number(0.1), format_exact(0.1));

  vector<std::int8_t> stored = {1, 2};
  const CodeSpan codes = stored;
  const ConstCodeSpan viewed = codes;
  is<BasicCodeSpan<void>>(codes.subspan(0, 1), CodeSpan(stored.data(), 2, int4));
  is<BasicCodeSpan<const void>>(viewed);
  is<void*>(codes.data());
  is<size_t>(viewed.size(), viewed.size_bytes());
  is<DType>(viewed.storage());
  codes.set(1, 5);
  is<int32_t>(viewed[1], viewed.visit([](const auto* first) -> int32_t { return *first; }));
}

void use_params() {
  const vector<double> two = {0.1, 0.2};
  for (const OneOrMany& numbers :
       {OneOrMany(0.1), OneOrMany{0.1, 0.2}, OneOrMany(two), OneOrMany(span<const double>(two))}) {
    is<vector<double>>(numbers.values);
  }
  const Params params({.dtype = DType::int8, .scale = 0.5, .zero_point = 1});
  const ParamsOptions o = params.options();
  using Bound = optional<int64_t>;
  has<DType, OneOrMany, OneOrMany, optional<int>, size_t, Bound, Bound, bool, Bound, Bound, bool>(
      o, o.dtype, o.scale, o.zero_point, o.axis, o.block_size, o.quant_min, o.quant_max,
      o.reduce_range, o.clamp_min, o.clamp_max, o.float_zero_point);
  is<DType>(params.dtype());
  is<span<const double>>(params.scales(), params.zero_points());
  is<optional<int>>(params.axis());
  is<size_t>(params.block_size(), params.group_of({2}, 1));
  is<bool>(params.has_float_zero_point(), params.is_per_tensor(), params == Params());
  is<Range>(params.quant_range(), params.clamp_range());
  is<double>(params.scale(), params.zero_point());
  params.check_fits({2});
}

void use_codes() {
  const Params narrow({.dtype = DType::uint4});
  QuantizedTensor tensor(narrow, {2}, vector<int32_t>{1, 2});
  is<QuantizedTensor>(QuantizedTensor(), QuantizedTensor(narrow, Shape{2}),
                      QuantizedTensor(narrow, Doubles{{1}, {3}}), multiply(tensor, 2.0),
                      convert(tensor, DType::int4), unpack_codes(pack_codes(tensor), narrow, {2}));
  is<vector<uint8_t>>(pack_codes(tensor));
  is<Params>(tensor.params());
  is<Shape>(tensor.shape());
  is<size_t>(tensor.size());
  is<CodeSpan>(tensor.codes());
  is<ConstCodeSpan>(static_cast<const QuantizedTensor&>(tensor).codes());
  is<int32_t>(tensor.code(0));
  tensor.set_code(0, 3);
  tensor.flip_bit(1, 0);
  expect(tensor.to_vector() == vector<int32_t>{3, 3}, "codes change in place");
}

void use_quantizing(Context& context, const Floats& x, const Params& params) {
  const Rule& rule = default_rule();
  const QuantizedTensor q = quantize(context, x, params);
  expect(q.to_vector() == vector<int32_t>{9, 13, 17}, "q = x / s + z");
  vector<std::int8_t> codes(3);
  vector<float> values(3);
  quantize(context, x.values, x.shape, params, codes);
  quantize(context, x.values, x.shape, params, codes, rule);
  dequantize(context, codes, x.shape, params, values);
  dequantize(context, codes, x.shape, params, values, rule);
  is<Floats>(dequantize(context, q), dequantize(context, q, rule),
             fake_quantize(context, x, params), fake_quantize(context, x, params, rule));
  const DynamicOptions d;
  has<DType, bool, Rule>(d, d.dtype, d.reduce_range, d.rule);
  is<QuantizedTensor>(quantize(context, x, params, rule), dynamic_quantize(context, x),
                      dynamic_quantize(context, x, d));

  const ErrorStatistics e = measure_error(x.values, values);
  has<double, double, double, size_t>(e, e.max_abs, e.rms, e.sqnr_db, e.left_out);
  is<vector<float>>(errors_of(x.values, values));
  const Histogram h = histogram_of(x.values, 2);
  has<float, float, vector<size_t>>(h, h.min, h.max, h.counts);
}

void use_calibration(Context& context, const Floats& x) {
  counts_from_zero(Method::min_max, Method::moving_average, Method::percentile, Method::histogram);
  is<Method>(parse_method(name_of(Method::histogram)));
  const CalibrationOptions o;
  has<DType, optional<int>, size_t, bool, bool, optional<int64_t>, optional<int64_t>, bool, Method,
      double, double, optional<double>, Rule>(
      o, o.dtype, o.axis, o.block_size, o.symmetric, o.reduce_range, o.quant_min, o.quant_max,
      o.float_zero_point, o.method, o.averaging_constant, o.percentile, o.eps, o.rule);
  Observer first;
  Observer observer = std::move(first);
  observer = Observer(o);
  observer.observe(context, x);
  observer.observe(context, x.values, x.shape);
  is<Params>(observer.params(), calibrate(context, x), calibrate(context, x, o));
  is<Steps>(explain_calibration(observer), explain_calibration(observer, 0),
            explain_dynamic_params(context, x), explain_dynamic_params(context, x, {}));
}

void use_explanations(Context& context, const Floats& x, const Params& params) {
  const Rule& rule = default_rule();
  is<vector<Step>>(explain_quantize(1, params, rule, 0), explain_fake_quantize(1, params),
                   explain_fake_quantize(1, params, rule, 0), explain_dequantize(1, params),
                   explain_dequantize(1, params, rule, 0));
  const Step s = explain_quantize(1, params).front();
  has<string, string, string, string, vector<Quantity>, Quantity, string, string, string>(
      s, s.id, s.title, s.formula, s.worked, s.operands, s.result, s.explanation, s.event, s.note);
  const Quantity& q = s.result;
  has<string, double, Precision, string>(q, q.symbol, q.value, q.precision, q.text);
  counts_from_zero(Precision::integer, Precision::float32, Precision::float64);

  const Doubles seen{{3}, {9, 13, 17}};
  const Diagnosis d = diagnose_quantize(context, x, params, seen);
  has<vector<Variant>, vector<Slip>, optional<Closest>, vector<Refusal>, string>(
      d, d.matches, d.slips, d.closest, d.refusals, d.summary);
  is<Diagnosis>(diagnose_quantize(context, x, CalibrationOptions{}, seen),
                diagnose_quantize(context, x, DynamicOptions{}, seen),
                diagnose_dequantize(context, quantize(context, x, params), seen));
  const Variant& v = d.matches.at(0);
  has<string, bool, bool>(v, v.like, v.saturate_pairs, v.unfused);
  const Closest c;
  has<Variant, size_t, size_t, double, double, Steps, size_t, string>(
      c, c.variant, c.differing, c.index, c.computed, c.expected, c.steps, c.parting_step,
      c.explanation);
  const Refusal r;
  has<string, string>(r, r.like, r.reason);
  is<vector<SlipResult>>(try_slips(1, params, 0));
  const SlipResult tried = try_slips(1, params).at(0);
  has<Slip, double>(tried, tried.slip, tried.code);
  has<string, string, string>(tried.slip, tried.slip.id, tried.slip.formula,
                              tried.slip.explanation);
}

}  // namespace

void use_tensors(Context& context) {
  const Floats x{{3}, {4, 6, 8}};
  const Params params({.dtype = DType::int8, .scale = 0.5, .zero_point = 1});
  use_basics();
  use_params();
  use_codes();
  use_quantizing(context, x, params);
  use_calibration(context, x);
  use_explanations(context, x, params);
}
