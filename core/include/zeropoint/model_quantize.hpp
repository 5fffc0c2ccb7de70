#pragma once

// zeropoint::formats: quantizes a float model, and finds the layers that lose its accuracy.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <zeropoint/calibration.hpp>
#include <zeropoint/model.hpp>

namespace zeropoint {

/// The runtime that a file is written for.
enum class RuntimeProfile : std::uint8_t {
  onnxruntime,
  tensorrt,  ///< symmetric int8 and real biases, as NVIDIA documents; it was never run
};

/// How a float model is quantized. Weights get symmetric int8, with a scale for each channel.
struct QuantizeModelOptions {
  RuntimeProfile profile = RuntimeProfile::onnxruntime;
  /// Of the activations: uint8 or int8. Unset means uint8, and for TensorRT int8.
  std::optional<DType> dtype = {};
  /// These three are as in CalibrationOptions.
  Method method = Method::min_max;
  double averaging_constant = 0.01;
  double percentile = 99.99;
  /// Keeps the weights within ±64, so that no pair of products saturates on x86 without VNNI.
  bool reduce_range = false;
  /// The layers that stay in floats.
  std::vector<std::string> skip = {};
  /// The layers are ranked on this many of the samples. 0 leaves that out.
  std::size_t rank_on = 8;
  int threads = 1;
};

/// What quantizing costs at one layer with weights. A higher SQNR is better.
struct LayerScore {
  std::string name = {};
  std::string op = {};
  bool is_skipped = false;
  /// Of this layer's output, with all the layers before it quantized too.
  std::optional<double> sqnr_db = {};
  /// Of the model's outputs, with this layer alone quantized.
  std::optional<double> alone_sqnr_db = {};
  /// By that, from 1 for the worst.
  std::optional<std::size_t> rank = {};
};

/// What quantize_model did.
struct QuantizeModelReport {
  std::size_t samples = 0;
  std::size_t folded_batch_norms = 0;
  /// Of the outputs of the file that was written.
  std::optional<double> output_sqnr_db = {};
  /// In the order in which they run.
  std::vector<LayerScore> layers = {};
  std::vector<std::string> notes = {};
};

/// Folds batch norms, calibrates, and writes QDQ ONNX. `data` has a tensor for each of the model's
/// inputs with the samples along its first axis, and may go on with more such batches.
QuantizeModelReport quantize_model(const Model& model, std::span<const AnyTensor> data,
                                   const QuantizeModelOptions& options, const Sink& write,
                                   const std::function<void(double)>& on_progress = {});

}  // namespace zeropoint
