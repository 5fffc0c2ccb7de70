// Linear and Conv2d.

#include "long_calls.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

struct LayerHandle {
  Layer layer;
  std::optional<ConvGeometry> geometry;
};

LayerHandle make_linear(const nb::kwargs& keywords) {
  const auto options = Options(keywords).only<LayerOptions>();
  return {without_gil([&](Context& context) { return linear(context, options); }), std::nullopt};
}

LayerHandle make_conv2d(const nb::kwargs& keywords) {
  Options given(keywords);
  const auto geometry = given.fill<ConvGeometry>();
  const auto options = given.only<LayerOptions>();
  return {without_gil([&](Context& context) { return conv2d(context, options, geometry); }),
          geometry};
}

nb::object run_layer(const LayerHandle& self, nb::handle input) {
  const QuantizedTensor codes = quantized_from(input).copy();
  QuantizedTensor output =
      without_gil([&](Context& context) { return self.layer.run(context, codes); });
  warn(layer_caveat(self.layer.options(), self.geometry, codes.shape()));
  return to_python(std::move(output));
}

nb::object accumulate(const LayerHandle& self, nb::handle input) {
  const QuantizedTensor codes = quantized_from(input).copy();
  return to_python(
      without_gil([&](Context& context) { return self.layer.accumulate(context, codes); }));
}

nb::object explain_output(const LayerHandle& self, nb::handle input, nb::handle index) {
  const QuantizedTensor codes = quantized_from(input).copy();
  return to_python(explain_layer(self.layer, codes,
                                 position_from(index, self.layer.output_shape(codes.shape()))));
}

nb::object diagnose_outputs(const LayerHandle& self, nb::handle input, nb::handle expected,
                            Optional index) {
  const QuantizedTensor codes = quantized_from(input).copy();
  const Tensor<double> seen = seen_from(expected);
  std::optional<std::size_t> only;
  if (is_set(index)) {
    only = position_from(index, self.layer.output_shape(codes.shape()));
  }
  return to_python(without_gil([&](Context& context) {
    return diagnose_layer(context, self.layer.options(), self.geometry, codes, seen, only);
  }));
}

DynamicLinear make_dynamic(const nb::kwargs& keywords) {
  const auto options = Options(keywords).only<DynamicLinearOptions>();
  return without_gil([&](Context& context) { return DynamicLinear(context, options); });
}

nb::object run_dynamic(const DynamicLinear& self, nb::handle input) {
  const auto values = value_from<Tensor<float>>(input, "the input");
  return to_python(without_gil([&](Context& context) { return self.run(context, values); }));
}

nb::object explain_dynamic_output(const DynamicLinear& self, nb::handle input, nb::handle index) {
  const auto values = value_from<Tensor<float>>(input, "the input");
  const std::size_t flat = position_from(index, self.output_shape(values.shape));
  return to_python(
      without_gil([&](Context& context) { return explain_layer(context, self, values, flat); }));
}

nb::object diagnose_dynamic(const DynamicLinear& self, nb::handle input, nb::handle expected) {
  const auto values = value_from<Tensor<float>>(input, "the input");
  const auto seen = value_from<Tensor<double>>(expected, "expected");
  return to_python(without_gil(
      [&](Context& context) { return diagnose_layer(context, self.options(), values, seen); }));
}

nb::object sigmoid_codes(nb::handle tensor, const nb::kwargs& keywords) {
  Options options(keywords);
  const Rule rule = options.rule();
  options.finish();
  return to_python(sigmoid(quantized_from(tensor).copy(), rule));
}

}  // namespace

void define_layers(nb::module_& module) {
  nb::class_<LayerHandle> layer(module, "Layer",
                                "A static Linear or Conv2d, with a packed copy of its weights.");
  define(module, "linear(**options: Unpack[LayerOptions]) -> Layer",
         "Maps [..., K] to [..., N], with a weight of the shape [N, K].", make_linear);
  define(module, "conv2d(**options: Unpack[Conv2dOptions]) -> Layer",
         "Maps [batch, in, height, width] to [batch, out, height', width'].", make_conv2d);
  define(layer, "run(self, input: QuantizedLike) -> QuantizedTensor",
         "The input must have the layer's own input parameters.", run_layer);
  define(layer, "accumulate(self, input: QuantizedLike) -> NDArray[numpy.int32]",
         "The int32 sums before bias and rescaling.", accumulate);
  define(layer, "explain(self, input: QuantizedLike, index: Index) -> Trace",
         "One output, traced to the bit.", explain_output);
  define(layer,
         "diagnose(self, input: QuantizedLike, expected: QuantizedLike | TensorLike, "
         "index: Index | None = None) -> Diagnosis",
         "Tries every rule. With `index`, `expected` is that one output.", diagnose_outputs);

  nb::class_<DynamicLinear> dynamic(module, "DynamicLinear",
                                    "A Linear on floats, which quantizes each input as it comes.");
  define(module, "dynamic_linear(**options: Unpack[DynamicLinearOptions]) -> DynamicLinear",
         "Packs a weight of the shape [N, K].", make_dynamic);
  define(dynamic, "run(self, input: TensorLike) -> NDArray[numpy.float32]",
         "Maps [..., K] to [..., N].", run_dynamic);
  define(dynamic, "explain(self, input: TensorLike, index: Index) -> Trace",
         "One output, traced to the bit.", explain_dynamic_output);
  define(dynamic, "diagnose(self, input: TensorLike, expected: TensorLike) -> Diagnosis",
         "Tries every rule.", diagnose_dynamic);

  define(module,
         "sigmoid(tensor: QuantizedLike, **options: Unpack[RuleOptions]) -> QuantizedTensor",
         "The logistic function on 8-bit codes.", sigmoid_codes);
}

}  // namespace zeropoint::python
