#include "checks.hpp"

namespace {

QuantizedTensor input_of(Shape shape) { return {Params(), std::move(shape), vector{255, 255}}; }

QuantizedTensor weight_of(Shape shape) {
  return {Params({.dtype = DType::int8}), std::move(shape), vector{127, 127}};
}

void use_matmul(Context& context) {
  const QuantizedTensor a = input_of({1, 2});
  const QuantizedTensor b = weight_of({2, 1});
  counts_from_zero(WeightLayout::k_by_n, WeightLayout::n_by_k);
  const PackOptions p{.shape = {2, 1}};
  has<Shape, WeightLayout, OneOrMany>(p, p.shape, p.layout, p.zero_point);
  const PackedWeights packed(context, b.codes(), p);
  is<size_t>(packed.depth(), packed.columns(), PackedWeights(packed).size_bytes());
  is<string_view>(packed.kernel());
  const InputOptions i{.shape = {1, 2}};
  has<Shape, double>(i, i.shape, i.zero_point);
  vector<int32_t> sums(1);
  matmul(context, a.codes(), i, packed, sums);
  expect(sums[0] == 255 * 127 * 2, "the sum is exact");

  const MatmulOptions m{.saturate_pairs = true};
  has<bool>(m, m.saturate_pairs);
  is<Sums>(matmul(context, a, b), matmul(context, a, b, m));
  is<Diagnosis>(diagnose_matmul(context, a, b, {{1}, {32767}}));
  is<Trace>(explain_matmul(a, b, 0, 0));
  const Trace trace = explain_matmul(a, b, 0, 0, m);
  has<vector<Term>, vector<ProductPair>, Steps>(trace, trace.terms, trace.pairs, trace.steps);
  const Term& t = trace.terms.at(0);
  has<int32_t, int32_t, int32_t, int64_t>(t, t.input, t.weight, t.product, t.running_sum);
  const ProductPair& pair = trace.pairs.at(0);
  has<size_t, int32_t, int32_t>(pair, pair.first, pair.exact, pair.kept);
}

void use_requantize(Context& context) {
  const FixedPoint f = to_fixed_point(0.25);
  has<int32_t, int>(f, f.multiplier, f.shift);
  expect(f == FixedPoint{1 << 30, -1}, "a quarter in fixed point");
  const RequantizeOptions o;
  has<double, OneOrMany, bool, vector<float>, vector<int32_t>, Params, bool, Rule,
      optional<FixedPoint>>(o, o.input_scale, o.weight_scale, o.per_channel, o.bias, o.integer_bias,
                            o.output, o.relu, o.rule, o.fixed_point);
  const Sums sums{{1}, {7}};
  is<QuantizedTensor>(requantize(context, sums, o));
  is<Steps>(explain_requantize(sums, o, 0));
  is<Diagnosis>(diagnose_requantize(context, sums, o, {{1}, {7}}));
}

void use_constants(const Layer& layer, const Sums& sums) {
  using enum RescaleForm;
  counts_from_zero(fixed_twice, fixed_twice_up, fixed_once, float32, fused_bias, through_real,
                   float64);
  const RescaleConstants c = rescale_constants(layer);
  has<RescaleForm, vector<int32_t>, vector<float>, vector<FixedPoint>, vector<double>,
      optional<float>, optional<float>, optional<float>, int32_t, Range>(
      c, c.form, c.integer_bias, c.float_bias, c.fixed_points, c.multipliers, c.bias_factor,
      c.input_factor, c.output_factor, c.zero_point, c.clamp);
  const Approximation a = approximate_in_fixed_point(layer, sums, 1);
  has<RescaleConstants, Sums, size_t>(a, a.constants, a.outputs, a.differing);
}

void use_static_layers(Context& context) {
  const LayerOptions o{.weight = weight_of({1, 2})};
  has<QuantizedTensor, vector<float>, vector<int32_t>, Params, Params, bool, Rule, bool>(
      o, o.weight, o.bias, o.integer_bias, o.input, o.output, o.relu, o.rule, o.saturate_pairs);
  const ConvGeometry g;
  has<Pair, Sides, Pair, size_t>(g, g.stride, g.padding, g.dilation, g.groups);
  const LayerOptions filter{.weight = weight_of({1, 2, 1, 1})};
  is<Layer>(conv2d(context, filter), conv2d(context, filter, g));

  const Layer layer = linear(context, o);
  const QuantizedTensor input = input_of({1, 2});
  is<LayerOptions>(Layer(layer).options());
  is<Shape>(layer.output_shape({1, 2}));
  vector<uint8_t> output(1);
  layer.run(context, input.codes(), input.shape(), output);
  is<QuantizedTensor>(layer.run(context, input));
  is<Trace>(explain_layer(layer, input, 0));
  is<Diagnosis>(diagnose_layer(context, o, std::nullopt, input, {{1}, {255}}),
                diagnose_layer(context, filter, g, input_of({1, 2, 1, 1}), {{1}, {255}}, 0));
  use_constants(layer, layer.accumulate(context, input));
  is<QuantizedTensor>(sigmoid(input), sigmoid(input, default_rule()));
}

void use_dynamic_layers(Context& context) {
  const DynamicLinearOptions o{.weight = weight_of({1, 2})};
  has<QuantizedTensor, vector<float>, bool, bool, Rule, bool>(
      o, o.weight, o.bias, o.relu, o.reduce_range, o.rule, o.saturate_pairs);
  const DynamicLinear layer(context, o);
  const Floats input{{1, 2}, {1, 2}};
  is<DynamicLinearOptions>(DynamicLinear(layer).options());
  is<Shape>(layer.output_shape(input.shape));
  is<Floats>(layer.run(context, input));
  is<Trace>(explain_layer(context, layer, input, 0));
  is<Diagnosis>(diagnose_layer(context, o, input, {{1}, {381}}));
}

}  // namespace

void use_layers(Context& context) {
  use_matmul(context);
  use_requantize(context);
  use_static_layers(context);
  use_dynamic_layers(context);
}
