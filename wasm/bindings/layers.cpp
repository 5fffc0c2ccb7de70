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
  const std::string layout =
      is_set(options[key("layout")]) ? text_from(options[key("layout")], "layout") : "KxN";
  if (layout != "KxN" && layout != "NxK") {
    throw Error("unknown layout \"" + layout + "\": the valid names are KxN, NxK");
  }
  return val(PackedWeights(context, ByteCodes(codes).codes(),
                           {.shape = shape_from(options[key("shape")]),
                            .layout = layout == "KxN" ? WeightLayout::k_by_n : WeightLayout::n_by_k,
                            .zero_point = numbers_of(options, "zeroPoint", 0)}));
}

val matmul_packed(Context& context, const val& input, const PackedWeights& weights,
                  const val& options) {
  const val zero_point = options[key("zeroPoint")];
  const InputOptions given{shape_from(options[key("shape")]),
                           is_set(zero_point) ? number_from(zero_point, "zeroPoint") : 0};
  const std::size_t rows = given.shape.empty() ? 0 : given.shape[0];
  const Staging<std::int32_t> sums(element_count({rows, weights.columns()}));
  matmul(context, ByteCodes(input).codes(), given, weights, sums.span());
  return typed_array(sums.span(), options[key("out")]);
}

MatmulOptions matmul_from(const val& options) { return {flag_of(options, "saturatePairs")}; }

val matmul_tensors(Context& context, const val& a, const val& b, const val& options) {
  return typed_array(
      matmul(context, quantized_from(a), quantized_from(b), matmul_from(options)).values);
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
  return to_js(explain_matmul(a, b, at[0], at[1], matmul_from(options)));
}

val diagnose_product(Context& context, const val& a, const val& b, const val& seen) {
  return to_js(
      diagnose_matmul(context, quantized_from(a), quantized_from(b), tensor_from<double>(seen)));
}

val requantize_sums(Context& context, const val& sums, const val& options) {
  return to_js(requantize(context, accumulators_from(sums), requantize_from(options)));
}

val explain_sum(const val& sums, const val& index, const val& options) {
  const Tensor<std::int32_t> accumulators = accumulators_from(sums);
  return list_of(explain_requantize(accumulators, requantize_from(options),
                                    position_from(index, accumulators.shape)));
}

val diagnose_sums(Context& context, const val& sums, const val& seen, const val& options) {
  return to_js(diagnose_requantize(context, accumulators_from(sums), requantize_from(options),
                                   tensor_from<double>(seen)));
}

val linear(Context& context, const val& options) {
  return val(LayerHandle{linear(context, layer_from(options)), std::nullopt});
}

val conv2d(Context& context, const val& options) {
  const ConvGeometry geometry = geometry_from(options);
  return val(LayerHandle{conv2d(context, layer_from(options), geometry), geometry});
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
  return val(DynamicLinear(context, {.weight = quantized_from(options[key("weight")]),
                                     .bias = vector_from<float>(options[key("bias")]),
                                     .relu = flag_of(options, "relu"),
                                     .reduce_range = flag_of(options, "reduceRange"),
                                     .rule = rule_from(options),
                                     .saturate_pairs = flag_of(options, "saturatePairs")}));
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
  return to_js(run_float(float_layer_from(layer), tensor_from<float>(input)));
}

template <class Read>
auto each_from(const val& list, Read read) {
  std::vector<decltype(read(list))> items;
  for (std::size_t i = 0; is_set(list) && i < length_of(list); ++i) {
    items.push_back(read(list[i]));
  }
  return items;
}

NetworkConfig config_from(const val& options) {
  const val name = options[key("config")];
  NetworkConfig config =
      network_config(is_set(name) ? text_from(name, "config") : "default_qconfig");
  if (is_set(options[key("activationOptions")])) {
    config.activations = calibration_from(options[key("activationOptions")]);
  }
  if (is_set(options[key("weightOptions")])) {
    config.weights = calibration_from(options[key("weightOptions")]);
  }
  if (const val bits = options[key("activationBits")]; is_set(bits)) {
    if (is_set(options[key("activations")])) {
      throw Error("got activationBits as well as activations, which have their own range");
    }
    config.activations = with_bits(config.activations, int_from(bits, "activationBits"));
  }
  if (const val bits = options[key("weightBits")]; is_set(bits)) {
    config.weights = with_bits(config.weights, int_from(bits, "weightBits"));
  }
  if (is_set(options[key("like")])) {
    config.rule = rule_from(options);
  }
  config.rule.fused = !flag_of(options, "unfused");
  config.saturate_pairs = flag_of(options, "saturatePairs");
  return config;
}

val quantize_network(Context& context, const val& list, const val& options) {
  std::vector<FloatLayer> layers = each_from(list, float_layer_from);
  const NetworkConfig config = config_from(options);
  const val given = options[key("activations")];
  if (is_set(given) && is_set(options[key("calibration")])) {
    throw Error("got activations as well as data to calibrate them on: give one or the other");
  }
  const ActivationParams activations =
      is_set(given)
          ? ActivationParams{params_from(given[key("input")]),
                             each_from(given[key("outputs")], params_from)}
          : calibrate_network(context, layers,
                              each_from(options[key("calibration")], tensor_from<float>), config);
  return val(NetworkHandle{activations,
                           QuantizedNetwork(context, std::move(layers), activations, config)});
}

val network_activations(const NetworkHandle& handle) {
  val object = val::object();
  object.set(key("input"), to_js(handle.activations.input));
  object.set(key("outputs"), list_of(handle.activations.outputs));
  return object;
}

val network_weight(const NetworkHandle& handle, const val& layer) {
  return to_js(handle.network.layer(count_from(layer, "layer")).options().weight);
}

val run_network(Context& context, const NetworkHandle& handle, const val& input) {
  return to_js(handle.network.run(context, tensor_from<float>(input)));
}

val compare_network(Context& context, const NetworkHandle& handle, const val& input) {
  return list_of(handle.network.compare(context, tensor_from<float>(input)));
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
