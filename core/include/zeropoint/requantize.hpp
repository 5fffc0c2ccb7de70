#pragma once

#include <cstdint>
#include <optional>
#include <vector>
#include <zeropoint/context.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/quantized_tensor.hpp>
#include <zeropoint/rule.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// A real multiplier as TFLite holds it: multiplier × 2^(shift − 31).
struct FixedPoint {
  std::int32_t multiplier = 0;
  int shift = 0;

  bool operator==(const FixedPoint&) const = default;
};

/// Splits a positive real multiplier into 31 bits and a shift.
FixedPoint to_fixed_point(double real_multiplier);

/// What lies between accumulators and output codes.
struct RequantizeOptions {
  double input_scale = 1;
  /// One, or one per channel along the last axis.
  OneOrMany weight_scale = 1.0;
  /// Takes a single weight scale for one channel's, which some rules treat apart from a tensor's.
  bool per_channel = false;
  /// A real value for each channel, or none. A rule that wants integers converts it.
  std::vector<float> bias = {};
  /// In its place, codes at scale input_scale × weight_scale, as ONNX and TFLite files hold them.
  std::vector<std::int32_t> integer_bias = {};
  /// Per-tensor parameters of the result, 16 bits wide at most.
  Params output = {};
  /// Clamps below at the output zero point.
  bool relu = false;
  Rule rule = default_rule();
  /// Stands in for the ratio of the scales, under a rule that rescales in fixed point.
  std::optional<FixedPoint> fixed_point = {};
};

/// Turns int32 accumulators into output codes: bias, rescale, round, add z, clamp.
QuantizedTensor requantize(Context& context, const Tensor<std::int32_t>& accumulators,
                           const RequantizeOptions& options);

}  // namespace zeropoint
