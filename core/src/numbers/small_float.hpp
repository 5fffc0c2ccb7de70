#pragma once

// A *small float* is a sign, an exponent and a mantissa in 16 bits or fewer. Within each power of
// two its values are evenly spaced, and that *spacing* doubles from one power to the next.

#include <cstdint>
#include <optional>
#include <string_view>

#include "kernels/operator_kernels.hpp"

namespace zeropoint::numbers {

/// The codes that are no finite numbers.
enum class Specials : std::uint8_t {
  none,
  ieee,           ///< the top exponent: infinity with a mantissa of 0, and NaN with any other
  all_ones,       ///< NaN, and there is no infinity
  negative_zero,  ///< NaN too, and there is no infinity
};

struct SmallFloat {
  std::string_view name;
  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials;

  /// One with no mantissa is a bare power of two: it has no sign, and no zero.
  constexpr bool is_power() const { return mantissa_bits == 0; }
  constexpr int bits() const { return exponent_bits + mantissa_bits + (is_power() ? 0 : 1); }
  constexpr std::uint32_t sign_bit() const { return 1U << (exponent_bits + mantissa_bits); }
  constexpr std::uint32_t largest_code() const {
    return sign_bit() - 1 -
           (specials == Specials::ieee       ? 1U << mantissa_bits
            : specials == Specials::all_ones ? 1
                                             : 0);
  }
  /// The exponent of the largest value.
  constexpr int top_exponent() const {
    return static_cast<int>(largest_code() >> mantissa_bits) - bias;
  }

  double value_of(std::uint32_t code) const;
  float largest() const { return static_cast<float>(value_of(largest_code())); }
};

inline constexpr SmallFloat kFloat16 = {"float16", 5, 10, 15, Specials::ieee};
inline constexpr SmallFloat kBfloat16 = {"bfloat16", 8, 7, 127, Specials::ieee};
inline constexpr SmallFloat kE4M3 = {"float8_e4m3fn", 4, 3, 7, Specials::all_ones};
inline constexpr SmallFloat kE5M2 = {"float8_e5m2", 5, 2, 15, Specials::ieee};
inline constexpr SmallFloat kE4M3Fnuz = {"float8_e4m3fnuz", 4, 3, 8, Specials::negative_zero};
inline constexpr SmallFloat kE5M2Fnuz = {"float8_e5m2fnuz", 5, 2, 16, Specials::negative_zero};
inline constexpr SmallFloat kE8M0 = {"float8_e8m0fnu", 8, 0, 127, Specials::all_ones};
inline constexpr SmallFloat kE2M3 = {"float6_e2m3fn", 2, 3, 1, Specials::none};
inline constexpr SmallFloat kE3M2 = {"float6_e3m2fn", 3, 2, 3, Specials::none};
inline constexpr SmallFloat kE2M1 = {"float4_e2m1fn", 2, 1, 1, Specials::none};

/// What becomes of a value that rounds to more than the largest. A format with no special codes
/// always saturates.
enum class Overflow : std::uint8_t {
  special,  ///< infinity if the format has one, and else NaN
  saturate,
  saturate_all_ones,  ///< only where the format's NaN is all ones
  /// `special`, but for one gap past the largest value, where ONNX Runtime gives another code.
  special_with_gap,
};

struct CastRule {
  Overflow overflow = Overflow::special;
  /// A NaN has only the top bit of its mantissa set, where the format has several.
  bool has_quiet_nan = false;
};

/// A cast, with the numbers on its way.
struct Cast {
  /// floor(log2 |x|), or the least exponent that the format has.
  int exponent = 0;
  double spacing = 0;
  /// |x| over the spacing, and the nearest whole number to that.
  double steps = 0;
  double rounded = 0;
  bool overflows = false;
  std::uint32_t code = 0;
};

/// The definition. `format` has a sign and a mantissa.
Cast cast(float value, const SmallFloat& format, CastRule rule = {});

/// The nearest value of the format.
float rounded_to(float value, const SmallFloat& format);

/// What the vector kernels need to give the same codes as cast(), where they can.
std::optional<kernels::ByteCast> byte_cast_of(const SmallFloat& format, CastRule rule);

/// Exact for any exponent of a normal double.
double power_of_two(int exponent);

/// floor(log2 |x|) for a normal float32. It is −127 for less, and 128 for what is not finite.
int exponent_of(float value);

}  // namespace zeropoint::numbers
