#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>
#include <zeropoint/calibration.hpp>
#include <zeropoint/context.hpp>
#include <zeropoint/layers.hpp>
#include <zeropoint/statistics.hpp>

namespace zeropoint {

enum class LayerKind : std::uint8_t { linear, conv2d, relu, sigmoid, max_pool, flatten };

/// Reads "linear", "conv2d", "relu", "sigmoid", "max_pool" or "flatten".
LayerKind parse_layer_kind(std::string_view name);
std::string_view name_of(LayerKind kind);

/// One layer of a sequential float network. Fields that its kind does not use stay unset.
struct FloatLayer {
  LayerKind kind = LayerKind::linear;
  /// Shaped as LayerOptions::weight.
  Tensor<float> weight = {};
  std::vector<float> bias = {};
  /// For conv2d and max_pool.
  ConvGeometry geometry = {};
  /// The window of max_pool.
  std::array<std::size_t, 2> kernel = {2, 2};
};

/// Runs one layer in floating point, summing in double precision. Flatten keeps the first axis.
Tensor<float> run_float(const FloatLayer& layer, const Tensor<float>& input);

/// How a network is quantized: PyTorch's QConfig, and the engine that runs it.
struct NetworkConfig {
  CalibrationOptions activations = {};
  CalibrationOptions weights = {.dtype = DType::int8, .symmetric = true};
  Rule rule = default_rule();
  bool saturate_pairs = false;
};

/// PyTorch's "default_qconfig" and "default_per_channel_qconfig", or the default of the engine
/// "fbgemm", "x86", "qnnpack" or "onednn".
NetworkConfig network_config(std::string_view name);

/// The parameters of a network's activations.
struct ActivationParams {
  Params input = {};
  /// One for each linear and conv2d layer, in order, taken after the ReLU that follows it, if any.
  std::vector<Params> outputs = {};
};

/// Runs the float network on each batch and observes its activations.
ActivationParams calibrate_network(Context& context, std::span<const FloatLayer> layers,
                                   std::span<const Tensor<float>> batches,
                                   const NetworkConfig& config);

/// One layer's integer output, and how far it is from the float network's.
struct LayerReport {
  LayerKind kind = LayerKind::linear;
  QuantizedTensor output = {};
  ErrorStatistics error = {};
};

/// A sequential network that runs in integers. A ReLU after linear or conv2d is fused into it.
class QuantizedNetwork {
 public:
  QuantizedNetwork(Context& context, std::vector<FloatLayer> layers, ActivationParams activations,
                   const NetworkConfig& config);

  /// The quantized form of the linear or conv2d layer at this position of the network.
  const Layer& layer(std::size_t index) const;

  /// Quantizes the input and returns the last layer's codes.
  QuantizedTensor run(Context& context, const Tensor<float>& input) const;

  /// Runs beside the float network and reports on every layer.
  std::vector<LayerReport> compare(Context& context, const Tensor<float>& input) const;

 private:
  QuantizedTensor run_layer(Context& context, std::size_t index,
                            const QuantizedTensor& input) const;

  std::vector<FloatLayer> float_layers_;
  std::vector<std::optional<Layer>> layers_;
  Params input_;
  Rule rule_;
};

/// The logistic function on 8-bit codes. The output scale is always 1/256.
QuantizedTensor sigmoid(const QuantizedTensor& input, const Rule& rule = default_rule());

}  // namespace zeropoint
