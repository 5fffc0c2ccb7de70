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

/// The layers that a sequential network can hold.
enum class LayerKind : std::uint8_t { linear, conv2d, relu, sigmoid, max_pool, flatten };

/// Reads "linear", "conv2d", "relu", "sigmoid", "max_pool" or "flatten".
LayerKind parse_layer_kind(std::string_view name);
/// The name that parse_layer_kind reads.
std::string_view name_of(LayerKind kind);

/// Whether it is linear or conv2d.
constexpr bool has_weights(LayerKind kind) {
  return kind == LayerKind::linear || kind == LayerKind::conv2d;
}

/// One layer of a sequential float network. Fields that its kind does not use stay unset.
struct FloatLayer {
  LayerKind kind = LayerKind::linear;
  /// Shaped as LayerOptions::weight.
  Tensor<float> weight = {};
  std::vector<float> bias = {};
  /// For conv2d and max_pool.
  ConvGeometry geometry = {};
  /// The window of max_pool.
  std::array<std::size_t, 2> kernel_size = {2, 2};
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

/// Narrows one half of a NetworkConfig to codes of 2 to 8 bits, which are still held in bytes.
/// This replaces its custom range and its reduce_range.
CalibrationOptions with_bits(CalibrationOptions options, int bits);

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

/// A batch of inputs along the first axis, and the right class of each, counted from 0.
struct LabelledInputs {
  Tensor<float> inputs = {};
  std::vector<std::int32_t> labels = {};
};

/// How many predictions were right.
struct Accuracy {
  std::size_t correct = 0;
  std::size_t total = 0;

  double fraction() const { return static_cast<double>(correct) / static_cast<double>(total); }
};

/// A sequential network that runs in integers. A ReLU after linear or conv2d is fused into it.
class QuantizedNetwork {
 public:
  /// Quantizes the weights. `activations` usually come from calibrate_network.
  QuantizedNetwork(Context& context, std::vector<FloatLayer> layers, ActivationParams activations,
                   const NetworkConfig& config);

  /// The number of layers, those without weights included.
  std::size_t size() const { return layers_.size(); }
  /// The kind of the layer at this position.
  LayerKind kind(std::size_t index) const;

  /// The quantized form of the linear or conv2d layer at this position of the network.
  const Layer& layer(std::size_t index) const;

  /// Quantizes the input and returns the last layer's codes.
  QuantizedTensor run(Context& context, const Tensor<float>& input) const;

  /// Runs beside the float network and reports on every layer.
  std::vector<LayerReport> compare(Context& context, const Tensor<float>& input) const;

  /// The parts of run, for a caller that keeps or changes the codes between layers.
  QuantizedTensor quantize_input(Context& context, const Tensor<float>& input) const;
  QuantizedTensor run_layer(Context& context, std::size_t index,
                            const QuantizedTensor& input) const;

  /// The class of each input of a batch: the position of its greatest output, or of the first such.
  /// The last layer must give [batch, classes].
  std::vector<std::int32_t> predict(Context& context, const Tensor<float>& inputs) const;
  /// Compares those predictions with the labels.
  Accuracy accuracy(Context& context, const LabelledInputs& data) const;

  /// The same for the float network, which no change to a code touches.
  std::vector<std::int32_t> predict_float(const Tensor<float>& inputs) const;
  Accuracy accuracy_float(const LabelledInputs& data) const;

  /// The width of a layer's weight codes: the fewest bits that hold the range they clamp to.
  int weight_bits(std::size_t index) const;

  /// Change one weight code, by row-major position and within that width. Bit 0 is the lowest, and
  /// a signed code's highest is its sign. Copies of the network keep their own weights.
  void set_weight(const Context& context, std::size_t index, std::size_t flat, std::int64_t code);
  void flip_weight_bit(const Context& context, std::size_t index, std::size_t flat, int bit);

 private:
  Tensor<float> run_float_layers(Tensor<float> values) const;

  std::vector<FloatLayer> float_layers_;
  std::vector<std::optional<Layer>> layers_;
  Params input_;
  Rule rule_;
};

/// The logistic function on 8-bit codes. The output scale is always 1/256.
QuantizedTensor sigmoid(const QuantizedTensor& input, const Rule& rule = default_rule());

}  // namespace zeropoint
