#pragma once

// The numbers that take a layer's accumulators to its outputs, for a port to other hardware.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>
#include <zeropoint/dtype.hpp>
#include <zeropoint/layers.hpp>
#include <zeropoint/requantize.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// The arithmetic between sum = accumulator + integer_bias and the clamp. Floats are float32, and
/// their ties go to even, unless it says otherwise.
enum class RescaleForm : std::uint8_t {
  fixed_twice,     ///< see Rescaling
  fixed_twice_up,  ///< see Rescaling
  fixed_once,      ///< see Rescaling
  float32,         ///< round((f32(sum) + float_bias) × multiplier) + z
  fused_bias,      ///< round(fma(float_bias, bias_factor, f32(sum)) × multiplier) + z
  through_real,  ///< round((f32(sum) × input_factor × multiplier + float_bias) × output_factor + z)
  float64,       ///< round(sum × multiplier) + z in double precision, ties away from zero
};

/// Each list has one entry per output channel, or none where the rule does without it.
struct RescaleConstants {
  RescaleForm form = RescaleForm::float32;
  std::vector<std::int32_t> integer_bias = {};
  std::vector<float> float_bias = {};
  /// The fixed forms have the first and the others the second, which only float64 fills to its
  /// last bit.
  std::vector<FixedPoint> fixed_points = {};
  std::vector<double> multipliers = {};
  std::optional<float> bias_factor = {};
  std::optional<float> input_factor = {};
  std::optional<float> output_factor = {};
  /// The output's.
  std::int32_t zero_point = 0;
  /// A fused ReLU is part of it.
  Range clamp = {};
};

/// The very constants that the layer's kernels use.
RescaleConstants rescale_constants(const Layer& layer);

/// A layer's rescaling in integers alone, and what that costs.
struct Approximation {
  /// In the form fixed_once.
  RescaleConstants constants;
  /// The codes that they give, and how many of those differ from the rule's own.
  Tensor<std::int32_t> outputs;
  std::size_t differing = 0;
};

/// Tries an int32 bias, a multiplier and a shift on accumulators whose output channels lie along
/// `channel_axis`. Throws if the bias does not fit.
Approximation approximate_in_fixed_point(const Layer& layer,
                                         const Tensor<std::int32_t>& accumulators,
                                         std::size_t channel_axis);

}  // namespace zeropoint
