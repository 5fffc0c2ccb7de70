#include "numbers/small_float.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/float_bits.hpp"

namespace zeropoint::numbers {
namespace {

constexpr int kFloatMantissaBits = 23;
constexpr int kFloatBias = 127;

bool saturates(const SmallFloat& format, Overflow overflow) {
  return overflow == Overflow::saturate || format.specials == Specials::none ||
         (overflow == Overflow::saturate_all_ones && format.specials == Specials::all_ones);
}

/// Without its sign.
std::uint32_t nan_code(const SmallFloat& format, CastRule rule) {
  if (format.specials == Specials::ieee && rule.has_quiet_nan) {
    return format.largest_code() + 1 + (1U << format.mantissa_bits) / 2;
  }
  return format.specials == Specials::negative_zero ? format.sign_bit() : format.sign_bit() - 1;
}

/// Without its sign. The code after the largest is infinity, or else NaN.
std::uint32_t overflow_code(float magnitude, const SmallFloat& format, CastRule rule) {
  if (rule.overflow == Overflow::special_with_gap) {
    // The exponent still fits there, and ONNX Runtime looks only at the mantissa.
    const bool is_in_top_power = exponent_of(magnitude) == format.top_exponent();
    if (format.specials == Specials::ieee && is_in_top_power) {
      return nan_code(format, rule);
    }
    if (format.specials == Specials::all_ones && magnitude >= 480 && magnitude < 496) {
      return format.largest_code();
    }
  }
  return format.largest_code() + (saturates(format, rule.overflow) ? 0 : 1);
}

}  // namespace

double power_of_two(int exponent) {
  return __builtin_bit_cast(double, static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

int exponent_of(float value) {
  return static_cast<int>(bits_of_float(value) >> kFloatMantissaBits & 0xFFU) - kFloatBias;
}

double SmallFloat::value_of(std::uint32_t code) const {
  const std::uint32_t size = code & (sign_bit() - 1);
  const auto exponent = static_cast<int>(size >> mantissa_bits);
  const std::uint32_t mantissa = size & ((1U << mantissa_bits) - 1);
  double magnitude = std::numeric_limits<double>::quiet_NaN();
  if (size == largest_code() + 1 && specials == Specials::ieee) {
    magnitude = std::numeric_limits<double>::infinity();
  } else if (size <= largest_code() &&
             (specials != Specials::negative_zero || code != sign_bit())) {
    magnitude = exponent == 0 && !is_power() ? mantissa * power_of_two(1 - bias - mantissa_bits)
                                             : (mantissa + (1U << mantissa_bits)) *
                                                   power_of_two(exponent - bias - mantissa_bits);
  }
  return (code & sign_bit()) != 0 ? -magnitude : magnitude;
}

Cast cast(float value, const SmallFloat& format, CastRule rule) {
  const std::uint32_t sign = std::signbit(value) ? format.sign_bit() : 0;
  Cast result;
  if (std::isnan(value)) {
    // A format with no NaN gets a zero of the other sign, as in ml_dtypes.
    result.code = format.specials == Specials::none ? sign ^ format.sign_bit()
                                                    : sign | nan_code(format, rule);
    return result;
  }
  const float magnitude = std::fabs(value);
  const int least_exponent = 1 - format.bias;
  result.exponent = std::max(exponent_of(magnitude), least_exponent);
  result.spacing = power_of_two(result.exponent - format.mantissa_bits);
  result.steps = magnitude / result.spacing;
  result.rounded = std::nearbyint(result.steps);
  // Rounding up to the next power of two carries into the exponent's bits.
  const double size = ((result.exponent - least_exponent) << format.mantissa_bits) + result.rounded;
  result.overflows = size > format.largest_code();
  result.code =
      result.overflows ? overflow_code(magnitude, format, rule) : static_cast<std::uint32_t>(size);
  result.code |= result.code == 0 && format.specials == Specials::negative_zero ? 0 : sign;
  return result;
}

float rounded_to(float value, const SmallFloat& format) {
  return static_cast<float>(format.value_of(cast(value, format).code));
}

std::optional<kernels::ByteCast> byte_cast_of(const SmallFloat& format, CastRule rule) {
  if (format.bits() != 8 || rule.overflow == Overflow::special_with_gap) {
    return std::nullopt;
  }
  const int dropped = kFloatMantissaBits - format.mantissa_bits;
  return kernels::ByteCast{
      .dropped = dropped,
      .least_normal = (kFloatBias + 1 - format.bias) << kFloatMantissaBits,
      .nudge = (1 << (dropped - 1)) - 1 - ((kFloatBias - format.bias) << kFloatMantissaBits),
      .ceiling = static_cast<std::int32_t>(overflow_code(0, format, rule)),
      .nan = static_cast<std::int32_t>(nan_code(format, rule)),
      .has_negative_zero = format.specials != Specials::negative_zero};
}

}  // namespace zeropoint::numbers
