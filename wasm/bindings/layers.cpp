#include "from_js.hpp"
#include "guarded.hpp"
#include "network_handle.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

/// An Int8Array or a Uint8Array, copied into wasm memory.
class ByteCodes {
 public:
  explicit ByteCodes(const val& array) : dtype_(checked_dtype(array)), bytes_(length_of(array)) {
    const CodeSpan target(bytes_.span().data(), bytes_.span().size(), dtype_);
    target.visit([&](auto* first) { copy_in(array, std::span(first, target.size())); });
  }

  ConstCodeSpan codes() const { return {bytes_.span().data(), bytes_.span().size(), dtype_}; }

 private:
  static DType checked_dtype(const val& array) {
    const std::optional<DType> dtype = is_set(array) ? storage_from(array) : std::nullopt;
    if (!dtype || bits_of(*dtype) != 8) {
      throw Error("the codes must be an Int8Array or a Uint8Array, whose type says which they are");
    }
    return *dtype;
  }

  DType dtype_;
  Staging<std::uint8_t> bytes_;
};

struct LayerHandle {
  Layer layer;
  std::optional<ConvGeometry> geometry;
};

val pack_weights(Context& context, const val& codes, const val& options) {
  return val(PackedWeights(context, ByteCodes(codes).codes(), options_from<PackOptions>(options)));
}

val matmul_packed(Context& context, const val& input, const PackedWeights& weights,
                  const val& options) {
  const auto given = options_from<InputOptions>(options);
  const std::size_t rows = given.shape.empty() ? 0 : given.shape[0];
  const Staging<std::int32_t> sums(element_count({rows, weights.columns()}));
  matmul(context, ByteCodes(input).codes(), given, weights, sums.span());
  return typed_array(sums.span(), options[key("out")]);
}

val matmul_tensors(Context& context, const val& a, const val& b, const val& options) {
  return typed_array(
      matmul(context, quantized_from(a), quantized_from(b), options_from<MatmulOptions>(options))
          .values);
}

val explain_product(const val& first, const val& second, const val& index, const val& options) {
  const QuantizedTensor a = quantized_from(first);
  const QuantizedTensor b = quantized_from(second);
  // The core has the message for shapes that are not matrices.
  Shape at = {0, 0};
  if (a.shape().size() == 2 && b.shape().size() == 2) {
    const Shape shape = {a.shape()[0], b.shape()[1]};
    at = unflatten_index(shape, position_from(index, shape));
  }
  return to_js(explain_matmul(a, b, at[0], at[1], options_from<MatmulOptions>(options)));
}

val diagnose_product(Context& context, const val& a, const val& b, const val& seen) {
  return to_js(
      diagnose_matmul(context, quantized_from(a), quantized_from(b), tensor_from<double>(seen)));
}

val requantize_sums(Context& context, const val& sums, const val& options) {
  return to_js(
      requantize(context, accumulators_from(sums), options_from<RequantizeOptions>(options)));
}

val explain_sum(const val& sums, const val& index, const val& options) {
  const Tensor<std::int32_t> accumulators = accumulators_from(sums);
  return to_js(explain_requantize(accumulators, options_from<RequantizeOptions>(options),
                                  position_from(index, accumulators.shape)));
}

val diagnose_sums(Context& context, const val& sums, const val& seen, const val& options) {
  return to_js(diagnose_requantize(context, accumulators_from(sums),
                                   options_from<RequantizeOptions>(options),
                                   tensor_from<double>(seen)));
}

val linear(Context& context, const val& options) {
  return val(LayerHandle{linear(context, options_from<LayerOptions>(options)), std::nullopt});
}

val conv2d(Context& context, const val& options) {
  const ConvGeometry geometry = options_from<ConvGeometry>(options);
  return val(LayerHandle{conv2d(context, options_from<LayerOptions>(options), geometry), geometry});
}

val run_layer(Context& context, const LayerHandle& handle, const val& input) {
  return to_js(handle.layer.run(context, quantized_from(input)));
}

val accumulate(Context& context, const LayerHandle& handle, const val& input) {
  return to_js(handle.layer.accumulate(context, quantized_from(input)));
}

val explain_output(const LayerHandle& handle, const val& codes, const val& index) {
  const QuantizedTensor input = quantized_from(codes);
  const std::size_t flat = position_from(index, handle.layer.output_shape(input.shape()));
  return to_js(explain_layer(handle.layer, input, flat));
}

val diagnose_outputs(Context& context, const LayerHandle& handle, const val& codes, const val& seen,
                     const val& index) {
  const QuantizedTensor input = quantized_from(codes);
  std::optional<std::size_t> only;
  if (is_set(index)) {
    only = position_from(index, handle.layer.output_shape(input.shape()));
  }
  return to_js(diagnose_layer(context, handle.layer.options(), handle.geometry, input,
                              tensor_from<double>(seen), only));
}

val dynamic_linear(Context& context, const val& options) {
  return val(DynamicLinear(context, options_from<DynamicLinearOptions>(options)));
}

val run_dynamic(Context& context, const DynamicLinear& layer, const val& input) {
  return to_js(layer.run(context, tensor_from<float>(input)));
}

val explain_dynamic_output(Context& context, const DynamicLinear& layer, const val& values,
                           const val& index) {
  const auto input = tensor_from<float>(values);
  return to_js(
      explain_layer(context, layer, input, position_from(index, layer.output_shape(input.shape))));
}

val diagnose_dynamic(Context& context, const DynamicLinear& layer, const val& input,
                     const val& seen) {
  return to_js(diagnose_layer(context, layer.options(), tensor_from<float>(input),
                              tensor_from<double>(seen)));
}

val sigmoid_codes(const val& tensor, const val& options) {
  return to_js(sigmoid(quantized_from(tensor), rule_from(options)));
}

val run_float_layer(const val& layer, const val& input) {
  return to_js(run_float(options_from<FloatLayer>(layer), tensor_from<float>(input)));
}

NetworkConfig config_from(const val& options) {
  const val name = options[key("config")];
  NetworkConfig config = options_from(
      options, network_config(is_set(name) ? text_from(name, "config") : "default_qconfig"));
  if (const val bits = options[key("activationBits")]; is_set(bits)) {
    if (is_set(options[key("activations")])) {
      throw Error("got activationBits as well as activations, which have their own range");
    }
    config.activations = with_bits(config.activations, int_from(bits, "activationBits"));
  }
  if (const val bits = options[key("weightBits")]; is_set(bits)) {
    config.weights = with_bits(config.weights, int_from(bits, "weightBits"));
  }
  return config;
}

val quantize_network(Context& context, const val& list, const val& options) {
  std::vector<FloatLayer> layers;
  read(list, "layers", layers);
  const NetworkConfig config = config_from(options);
  const val given = options[key("activations")];
  if (is_set(given) && is_set(options[key("calibration")])) {
    throw Error("got activations as well as data to calibrate them on: give one or the other");
  }
  std::vector<Tensor<float>> batches;
  if (const val calibration = options[key("calibration")]; is_set(calibration)) {
    read(calibration, "calibration", batches);
  }
  const ActivationParams activations = is_set(given)
                                           ? options_from<ActivationParams>(given)
                                           : calibrate_network(context, layers, batches, config);
  return val(NetworkHandle{activations,
                           QuantizedNetwork(context, std::move(layers), activations, config)});
}

val network_activations(const NetworkHandle& handle) { return to_js(handle.activations); }

val network_weight(const NetworkHandle& handle, const val& layer) {
  return to_js(handle.network.layer(count_from(layer, "layer")).options().weight);
}

val run_network(Context& context, const NetworkHandle& handle, const val& input) {
  return to_js(handle.network.run(context, tensor_from<float>(input)));
}

val compare_network(Context& context, const NetworkHandle& handle, const val& input) {
  return to_js(handle.network.compare(context, tensor_from<float>(input)));
}

}  // namespace

EMSCRIPTEN_BINDINGS(layers) {
  emscripten::class_<PackedWeights>("PackedWeights")
      .property("depth", &PackedWeights::depth)
      .property("columns", &PackedWeights::columns);
  emscripten::class_<LayerHandle>("Layer");
  emscripten::class_<DynamicLinear>("DynamicLinear");
  emscripten::class_<NetworkHandle>("Network");
  expose<pack_weights>("packWeights");
  expose<matmul_packed>("matmulPacked");
  expose<matmul_tensors>("matmul");
  expose<explain_product>("explainMatmul");
  expose<diagnose_product>("diagnoseMatmul");
  expose<requantize_sums>("requantize");
  expose<explain_sum>("explainRequantize");
  expose<diagnose_sums>("diagnoseRequantize");
  expose<linear>("linear");
  expose<conv2d>("conv2d");
  expose<run_layer>("runLayer");
  expose<accumulate>("accumulate");
  expose<explain_output>("explainLayer");
  expose<diagnose_outputs>("diagnoseLayer");
  expose<dynamic_linear>("dynamicLinear");
  expose<run_dynamic>("runDynamicLinear");
  expose<explain_dynamic_output>("explainDynamicLinear");
  expose<diagnose_dynamic>("diagnoseDynamicLinear");
  expose<sigmoid_codes>("sigmoid");
  expose<run_float_layer>("runFloat");
  expose<quantize_network>("quantizeNetwork");
  expose<network_activations>("networkActivations");
  expose<network_weight>("networkWeight");
  expose<run_network>("runNetwork");
  expose<compare_network>("compareNetwork");
}

}  // namespace zeropoint::js
