#pragma once

// The integer arithmetic of TFLite's reference kernels, which it has from gemmlowp. "Q5.26" is an
// int32 with 5 integer bits and 26 fraction bits.

#include <cstdint>
#include <zeropoint/requantize.hpp>
#include <zeropoint/steps.hpp>

namespace zeropoint::ops {

/// SaturatingRoundingDoublingHighMul: a × b / 2^31, with ties going up.
inline std::int64_t high_product(std::int64_t a, std::int64_t b) {
  return (a * b + (std::int64_t{1} << 30)) >> 31;
}

/// RoundingDivideByPOT: a / 2^bits, with ties going away from zero.
inline std::int64_t rounding_shift(std::int64_t a, int bits) {
  const std::int64_t half = (std::int64_t{1} << bits) >> 1;
  return a >= 0 ? (a + half) >> bits : -((half - a) >> bits);
}

/// MultiplyByQuantizedMultiplier, short of its second rounding, which sends ties away from zero.
double scale_fixed(std::int64_t value, FixedPoint multiplier, Steps* steps);

/// The same with that rounding, for a value that is not yet the output.
std::int64_t rescale_fixed(std::int64_t value, FixedPoint multiplier, Steps* steps = nullptr,
                           const char* suffix = "");

/// Rounds a multiplier to 15 bits. It then stands for multiplier × 2^(shift − 15).
FixedPoint shortened(FixedPoint full);

/// exp_on_negative_values: from a ≤ 0 with this many integer bits, to Q0.31.
std::int64_t fixed_exp(std::int64_t a, int integer_bits);

/// 2 / (1 + a) in Q2.29 for a in Q0.31, by three of Newton's iterations.
std::int64_t fixed_two_over_one_plus(std::int64_t a);

/// one_over_one_plus_x_for_x_in_0_1, in Q0.31.
std::int64_t fixed_one_over_one_plus(std::int64_t a);

/// gemmlowp's logistic, from Q4.27 to Q0.31.
std::int64_t fixed_logistic(std::int64_t x);

/// Takes steps of an input to Q4.27, for those that are nearer to 0 than the radius.
struct CurveInput {
  explicit CurveInput(float scale);

  FixedPoint multiplier;
  double radius;
};

std::int64_t saturate(std::int64_t value, int bits);

}  // namespace zeropoint::ops
