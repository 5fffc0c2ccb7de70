#pragma once

// How the engines take a sum of codes to their average, in the pools and in mean.

#include <functional>

#include "ops/formula.hpp"

namespace zeropoint::ops {

/// The elements of one average.
struct Summed {
  /// Of the codes as they are, or of floats in double precision.
  double sum = 0;
  std::int64_t count = 0;
  /// What the sum is divided by, which may count padding too.
  std::int64_t divisor = 0;
  /// The rows among which the elements lie, if they are a window.
  std::int64_t rows = 1;
};

/// Each writes its steps from the sum on.
using AverageOf = std::function<double(const Summed&, Steps*)>;

AverageOf average_of_reals(const Setup& setup);
/// TFLite's pool, on codes with one scale.
AverageOf average_rounded_away(const Setup& setup);
/// TFLite's QuantizedMeanOrSum, which folds 1 / n into the multiplier.
AverageOf average_in_fixed_point(const Setup& setup);
/// XNNPACK's mean: a float32 multiplier on the raw sum, and both zero points in one addend.
AverageOf average_with_addend(const Setup& setup);
/// QNNPACK's and MLAS's: acc × (s_x / (s_y × n)).
AverageOf average_with_multiplier(const Setup& setup);

/// ATen's, on codes with one scale.
enum class AtenAverage : std::uint8_t {
  channels_last,  ///< round(acc × (1 / n)) + z
  window,         ///< round(acc × (1 / n) + z)
  adaptive,       ///< round(S × (1 / height / width))
  mean,           ///< round(S / n)
};
AverageOf average_as_aten(const Setup& setup, AtenAverage kernel);

/// For a sum of dequantized values that was made in float32, in the engine's order.
double quantize_average(const OutputGrid& output, const QuantizeRule& rule, float sum,
                        std::int64_t divisor, Steps* steps, std::int32_t raised = 0);

}  // namespace zeropoint::ops
