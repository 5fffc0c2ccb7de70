#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/kernel.hpp"

// The arithmetic that every kernel is tested against. Each function returns its intermediate
// values, and the steps are written from those, so they cannot drift from the results.

namespace zeropoint::kernels::reference {

/// a × b + c, rounded once. Emscripten's own fmaf needs rounding modes, which wasm lacks.
inline float fused_multiply_add(float a, float b, float c) {
  const double product = static_cast<double>(a) * b;  // exact
  double sum = product + c;
  const double addend_part = sum - product;
  const double lost = (product - (sum - addend_part)) + (c - addend_part);
  if (std::isfinite(sum) && lost != 0) {
    // Rounding the sum to odd keeps the second rounding, to float32, off a false tie.
    std::uint64_t bits = 0;
    std::memcpy(&bits, &sum, sizeof(bits));
    bits = (bits - ((lost < 0) != (sum < 0) ? 1 : 0)) | 1;
    std::memcpy(&sum, &bits, sizeof(bits));
  }
  return static_cast<float>(sum);
}

template <class T>
T round(T value, Ties ties) {
  if (ties == Ties::add_half) {
    return std::trunc(value + std::copysign(T{0.5}, value));
  }
  return ties == Ties::to_even ? std::nearbyint(value) : std::round(value);
}

inline std::int32_t clamp(double value, std::int32_t min, std::int32_t max) {
  return static_cast<std::int32_t>(std::clamp<double>(value, min, max));
}

struct Quantized {
  float scaled;
  /// Before or after rounding, as the mode says.
  float shifted;
  float rounded;
  std::int32_t code;
};

/// `factor` is the scale or its reciprocal; see QuantizeMode::divide.
inline Quantized quantize(float value, float factor, float zero_point, const QuantizeMode& mode) {
  Quantized result{};
  result.scaled = mode.divide ? value / factor : value * factor;
  const bool is_nan = std::isnan(result.scaled);
  const float scaled = is_nan ? 0.0F : result.scaled;
  if (mode.order == ZeroPointOrder::after_rounding) {
    result.rounded = round(scaled, mode.ties);
    result.shifted = result.rounded + zero_point;
    result.code = clamp(result.shifted, mode.min, mode.max);
    return result;
  }
  const bool fuses = mode.order == ZeroPointOrder::fused && !is_nan;
  result.shifted = fuses ? fused_multiply_add(value, factor, zero_point) : scaled + zero_point;
  result.rounded = round(result.shifted, mode.ties);
  result.code = clamp(result.rounded, mode.min, mode.max);
  return result;
}

struct Dequantized {
  double difference;
  float value;
};

/// `scale` and `zero_point` are already rounded to the precision that `kind` uses.
inline Dequantized dequantize(std::int32_t code, double scale, double zero_point,
                              Dequantizing kind) {
  double difference = code - zero_point;
  if (kind == Dequantizing::exact_difference) {
    difference = static_cast<float>(difference);
  } else if (kind != Dequantizing::float64) {
    difference = static_cast<float>(code) - static_cast<float>(zero_point);
  }
  // The product of two float32 values is exact in a double, so this rounds once for them too.
  return {difference, static_cast<float>(difference * scale)};
}

/// The values on an accumulator's way to an output. Each RescaleKind fills those that it has.
struct Rescaled {
  double biased;
  /// What fixed_point keeps of that, so that its left shift fits.
  double limited;
  /// The real output of two_stage, or fixed_point's high product.
  double staged;
  double scaled;
  double rounded;
  double shifted;
  std::int32_t code;
  float real;
};

inline void rescale_fixed_point(std::int64_t biased, const Rescale& rescale, std::size_t column,
                                Rescaled& result) {
  const std::int64_t multiplier = rescale.fixed_multipliers[column];
  const int left = std::max(rescale.shifts[column], 0);
  const int right = std::max(-rescale.shifts[column], 0);
  if (left > 0) {
    // TFLite would overflow here. Whatever this limits is far outside the output's range anyway.
    const std::int64_t limit = std::int64_t{1} << (30 - left);
    biased = std::clamp(biased, -limit, limit);
  }
  result.limited = static_cast<double>(biased);
  const std::int64_t product = biased * (std::int64_t{1} << left) * multiplier;
  result.scaled = std::ldexp(static_cast<double>(product), -31 - right);
  if (rescale.rounding == Rescaling::fixed_once) {
    const std::int64_t rounded = (product + (std::int64_t{1} << (30 + right))) >> (31 + right);
    result.rounded = static_cast<double>(rounded);
  } else {
    const std::int64_t high = (product + (std::int64_t{1} << 30)) >> 31;
    result.staged = static_cast<double>(high);
    result.scaled = std::ldexp(result.staged, -right);
    const bool ties_go_up = rescale.rounding == Rescaling::fixed_twice_up;
    result.rounded = ties_go_up ? std::floor(result.scaled + 0.5) : std::round(result.scaled);
  }
}

inline Rescaled rescale(std::int32_t accumulator, const Rescale& rescale, std::size_t column) {
  Rescaled result{};
  const std::int32_t with_bias = accumulator + rescale.biases[column];
  const auto sum = static_cast<float>(with_bias);
  const float multiplier = rescale.multipliers[column];
  const float addend = rescale.addends[column];
  const float first_product = sum * rescale.first_multiplier;
  switch (rescale.kind) {
    case RescaleKind::scaled:
    case RescaleKind::fused_bias: {
      const bool fuses = rescale.kind == RescaleKind::fused_bias;
      const float biased = fuses ? fused_multiply_add(addend, rescale.factor, sum) : sum + addend;
      result.biased = addend == 0 ? static_cast<double>(with_bias) : biased;
      result.scaled = biased * multiplier;
      result.rounded = std::nearbyint(result.scaled);
      break;
    }
    case RescaleKind::two_stage: {
      const float staged = first_product * multiplier;
      const float biased = staged + addend;
      const float scaled = biased * rescale.factor;
      result.staged = staged;
      result.biased = biased;
      result.scaled = scaled;
      result.shifted = scaled + static_cast<float>(rescale.zero_point);
      result.rounded = std::nearbyint(result.shifted);
      result.code = clamp(result.rounded, rescale.min, rescale.max);
      return result;
    }
    case RescaleKind::wide:
      result.biased = with_bias;
      result.scaled = result.biased * rescale.wide_multipliers[column];
      result.rounded = std::round(result.scaled);
      break;
    case RescaleKind::fixed_point:
      result.biased = with_bias;
      rescale_fixed_point(with_bias, rescale, column, result);
      break;
    default: {
      const bool fuses = rescale.kind == RescaleKind::fused_real;
      const float scaled = first_product * multiplier;
      const float biased =
          fuses ? fused_multiply_add(first_product, multiplier, addend) : scaled + addend;
      result.scaled = scaled;
      result.biased = biased;
      result.real = rescale.relu && !(biased > 0) ? 0.0F : biased;
      return result;
    }
  }
  result.shifted = result.rounded + rescale.zero_point;
  result.code = clamp(result.shifted, rescale.min, rescale.max);
  return result;
}

}  // namespace zeropoint::kernels::reference
