#pragma once

// zeropoint::formats: what a model was made for, and where it is safe to run.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>
#include <zeropoint/model.hpp>

namespace zeropoint {

/// The findings on one quantized Linear or Conv2d. Channels are output channels.
struct LayerAudit {
  std::string name;
  /// The weights that share a 16-bit lane in fbgemm's pairing, and those with |w0 + w1| > 128.
  std::size_t pairs = 0;
  std::size_t unsafe_pairs = 0;
  /// The same in oneDNN's pairing, which keeps within each tap of a convolution.
  std::size_t unsafe_pairs_onednn = 0;
  /// The greatest size that a sum can have, over all inputs and channels.
  std::int64_t greatest_sum = 0;
  /// Channels whose sum can leave int32.
  std::vector<std::size_t> sum_overflows;
  /// Channels whose bias, as an int32, can overflow alone or beside the sum. Unset if that depends
  /// on an input scale that the file lacks.
  std::optional<std::vector<std::size_t>> bias_overflows;
  /// The file lacks the input's scale, so the least that it gives any activation stood in.
  bool assumes_input_scale = false;
  /// Channels whose codes span less than an eighth of their dtype's range.
  std::vector<std::size_t> narrow_channels;
};

/// Whether one engine, on one kind of CPU, computes the model exactly.
struct Verdict {
  /// Such as "fbgemm and x86 without VNNI".
  std::string where;
  /// "safe", "calibrated" (safe while inputs stay in the calibrated range), "unsafe", or "unknown"
  /// where a quantized layer could not be examined.
  std::string safety;
  std::string reason;
};

/// What audit() found.
struct Audit {
  std::vector<LayerAudit> layers;
  /// "no" (proved), "likely", "unlikely" or "unknown". It is about activations, except in ONNX
  /// Runtime, which reduces the weights.
  std::string reduce_range;
  /// The quant_min and quant_max that follow, if the evidence gives them.
  std::optional<Range> activation_range;
  std::optional<Range> weight_range;
  /// Names of rules, likeliest first.
  std::vector<std::string> engines;
  std::vector<Evidence> evidence;
  std::vector<Verdict> verdicts;
  /// Where the model is safe to run, in a few plain sentences.
  std::string summary;
  /// What TensorRT would refuse in the way that it is quantized. This is read from NVIDIA's
  /// documentation and was never run, so an empty list is no promise.
  std::vector<std::string> tensorrt_obstacles = {};
};

/// Reads every quantized weight, one layer at a time. `on_progress` is told from 0 to 1.
Audit audit(const Model& model, const std::function<void(double)>& on_progress = {});

}  // namespace zeropoint
