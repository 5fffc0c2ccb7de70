// A sequential network is calibrated in floating point and then run on codes, which is
// *post-training static quantization*. A *fault campaign* reruns it with bits flipped.

#include <algorithm>
#include <array>
#include <zeropoint/network.hpp>
#include <zeropoint/quantize.hpp>

#include "base/message.hpp"
#include "ops/max_pool.hpp"

namespace zeropoint {
namespace {

struct ConfigPreset {
  std::string_view name;
  std::string_view rule;
  Method method;
  bool reduce_range;
  bool per_channel;
};

// The first two ask for 0 to 127 as a custom range, but their codes still clamp to 255 at run time,
// which is what reduce_range means.
constexpr std::array<ConfigPreset, 6> kConfigs = {{
    {"default_qconfig", "pytorch", Method::min_max, true, false},
    {"default_per_channel_qconfig", "pytorch", Method::min_max, true, true},
    {"fbgemm", "fbgemm", Method::histogram, true, true},
    {"x86", "x86", Method::histogram, true, true},
    {"qnnpack", "qnnpack", Method::histogram, false, false},
    {"onednn", "onednn", Method::histogram, false, true},
}};

bool takes_in_relu(std::span<const FloatLayer> layers, std::size_t index) {
  return has_weights(layers[index].kind) && index + 1 < layers.size() &&
         layers[index + 1].kind == LayerKind::relu;
}

/// Runs `function`, and puts the layer's name before any error.
template <class Function>
auto in_layer(std::size_t index, const FloatLayer& layer, Function function) {
  try {
    return function();
  } catch (const Error& error) {
    fail("layer ", index, " (", name_of(layer.kind), "): ", error.what());
  }
}

QuantizedTensor relu(QuantizedTensor tensor) {
  const auto zero_point = static_cast<std::int32_t>(tensor.params().zero_point());
  const CodeSpan codes = tensor.codes();
  for (std::size_t i = 0; i < codes.size(); ++i) {
    codes.set(i, std::max(codes[i], zero_point));
  }
  return tensor;
}

QuantizedTensor max_pool(const FloatLayer& layer, const QuantizedTensor& input) {
  const ops::Window window = ops::pooling_window(layer, input.shape());
  QuantizedTensor output(input.params(), window.output_shape(window.channels()));
  output.codes().visit([&]<class Code>(Code* codes) {
    ops::max_pool(window, static_cast<const Code*>(input.codes().data()), codes);
  });
  return output;
}

Layer convert_layer(Context& context, const FloatLayer& layer, LayerOptions options,
                    const NetworkConfig& config) {
  const Params params = calibrate(context, layer.weight, config.weights);
  options.weight = quantize(context, layer.weight, params, config.weights.rule);
  options.bias = layer.bias;
  options.rule = config.rule;
  options.saturate_pairs = config.saturate_pairs;
  return layer.kind == LayerKind::linear ? linear(context, std::move(options))
                                         : conv2d(context, std::move(options), layer.geometry);
}

}  // namespace

NetworkConfig network_config(std::string_view name) {
  const ConfigPreset& preset = find_named(kConfigs, name, "configuration");
  NetworkConfig config;
  config.activations.method = preset.method;
  config.activations.reduce_range = preset.reduce_range;
  config.weights.axis = preset.per_channel ? std::optional(0) : std::nullopt;
  config.rule = like(preset.rule);
  return config;
}

ActivationParams calibrate_network(Context& context, std::span<const FloatLayer> layers,
                                   std::span<const Tensor<float>> batches,
                                   const NetworkConfig& config) {
  if (batches.empty()) {
    fail("got no calibration data: a network needs at least one batch");
  }
  Observer input(config.activations);
  std::vector<Observer> outputs;
  for (const FloatLayer& layer : layers) {
    if (has_weights(layer.kind)) {
      outputs.emplace_back(config.activations);
    }
  }
  for (const Tensor<float>& batch : batches) {
    input.observe(context, batch);
    Tensor<float> values = batch;
    auto observer = outputs.begin();
    for (std::size_t i = 0; i < layers.size(); ++i) {
      in_layer(i, layers[i], [&] {
        values = run_float(layers[i], values);
        const bool ends_fused_pair = i > 0 && takes_in_relu(layers, i - 1);
        if (ends_fused_pair || (has_weights(layers[i].kind) && !takes_in_relu(layers, i))) {
          (observer++)->observe(context, values);
        }
      });
    }
  }
  ActivationParams params{input.params()};
  for (const Observer& observer : outputs) {
    params.outputs.push_back(observer.params());
  }
  return params;
}

QuantizedNetwork::QuantizedNetwork(Context& context, std::vector<FloatLayer> layers,
                                   ActivationParams activations, const NetworkConfig& config)
    : float_layers_(std::move(layers)),
      layers_(float_layers_.size()),
      input_(std::move(activations.input)),
      rule_(config.rule) {
  const auto needed = static_cast<std::size_t>(
      std::count_if(float_layers_.begin(), float_layers_.end(),
                    [](const FloatLayer& layer) { return has_weights(layer.kind); }));
  if (activations.outputs.size() != needed) {
    fail("got parameters for ", count_of(activations.outputs.size(), "output"),
         ", but the network needs ", needed, ": one for each linear and conv2d layer");
  }
  Params current = input_;
  auto output = activations.outputs.begin();
  for (std::size_t i = 0; i < float_layers_.size(); ++i) {
    const FloatLayer& layer = float_layers_[i];
    in_layer(i, layer, [&] {
      if (layer.kind == LayerKind::sigmoid) {
        current = sigmoid(QuantizedTensor(current, {0}), rule_).params();
      } else if (has_weights(layer.kind)) {
        const bool relu = takes_in_relu(float_layers_, i);
        layers_[i] = convert_layer(context, layer,
                                   {.input = current, .output = *output, .relu = relu}, config);
        current = *output++;
      }
    });
  }
}

LayerKind QuantizedNetwork::kind(std::size_t index) const {
  if (index >= size()) {
    fail("layer ", index, " does not exist: the network has ", count_of(size(), "layer"),
         ", counted from 0");
  }
  return float_layers_[index].kind;
}

const Layer& QuantizedNetwork::layer(std::size_t index) const {
  if (index < layers_.size()) {
    if (const std::optional<Layer>& layer = layers_[index]) {
      return *layer;
    }
  }
  fail("layer ", index, " has no weights: it is not a linear or conv2d layer of this network");
}

QuantizedTensor QuantizedNetwork::quantize_input(Context& context,
                                                 const Tensor<float>& input) const {
  return quantize(context, input, input_, rule_);
}

QuantizedTensor QuantizedNetwork::run_layer(Context& context, std::size_t index,
                                            const QuantizedTensor& input) const {
  const LayerKind layer_kind = kind(index);
  const FloatLayer& original = float_layers_[index];
  return in_layer(index, original, [&]() -> QuantizedTensor {
    switch (layer_kind) {
      case LayerKind::relu: return relu(input);
      case LayerKind::sigmoid: return sigmoid(input, rule_);
      case LayerKind::max_pool: return max_pool(original, input);
      case LayerKind::flatten:
        return {input.params(), ops::flattened(input.shape()), input.codes()};
      default: return layer(index).run(context, input);
    }
  });
}

QuantizedTensor QuantizedNetwork::run(Context& context, const Tensor<float>& input) const {
  QuantizedTensor codes = quantize_input(context, input);
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    codes = run_layer(context, i, codes);
  }
  return codes;
}

Tensor<float> QuantizedNetwork::run_float_layers(Tensor<float> values) const {
  check_size(values.values.size(), values.shape, "the input");
  for (std::size_t i = 0; i < size(); ++i) {
    values = in_layer(i, float_layers_[i], [&] { return run_float(float_layers_[i], values); });
  }
  return values;
}

std::vector<LayerReport> QuantizedNetwork::compare(Context& context,
                                                   const Tensor<float>& input) const {
  std::vector<LayerReport> reports;
  QuantizedTensor codes = quantize_input(context, input);
  Tensor<float> values = input;
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    codes = run_layer(context, i, codes);
    values = run_float(float_layers_[i], values);
    // The codes have been through the fused ReLU already, so the floats must be too.
    if (takes_in_relu(float_layers_, i)) {
      values = run_float(float_layers_[i + 1], values);
    }
    const Tensor<float> approximate = dequantize(context, codes, rule_);
    reports.push_back(
        {float_layers_[i].kind, codes, measure_error(values.values, approximate.values)});
  }
  return reports;
}

}  // namespace zeropoint
