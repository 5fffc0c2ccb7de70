#pragma once

#include "kernels/kernel.hpp"

// The inner loops of a graph's operators. Each gives the bits of a formula in ops/, which is its
// reference. Codes are bytes here: `flip` is 0x80 for int8, which makes them count from 0 as uint8
// do.

namespace zeropoint::kernels {

/// Rows of two operands, and the dense rows of their results. Steps count elements.
struct PairRows {
  struct Operand {
    const void* data;
    std::size_t row_step;
    /// One element stands for its whole row.
    bool repeats;
  };

  Operand operands[2];
  std::size_t rows;
  std::size_t length;
  void* output;
};

/// With v the code less its origin:
enum class CodePairKind : std::uint8_t {
  fixed_sum,      ///< fixed₂(fixed₀(v₀ × 2^20) + fixed₁(v₁ × 2^20)), or their difference
  one_shift,      ///< (v₀ × M₀ + v₁ × M₁) >> shift₀, rounded
  fused_ratios,   ///< fma(v₀, f₀, fma(v₁, f₁, c₁)), which has the zero point in it
  real_sum,       ///< (x₀ + x₁) × f₂, or over f₂, where x is v × f or fma(v, f, c)
  real_product,   ///< the same with x₀ × x₁
  float_product,  ///< v₀ × v₁ × f₂ + c₀
  fixed_product,  ///< fixed₂(v₀ × v₁)
};

/// The constants of a formula of two codes.
struct CodePair {
  CodePairKind kind;
  std::uint8_t flip = 0;
  /// Counted as the flipped codes are.
  std::int32_t origins[2] = {};
  float factors[3] = {};
  float addends[2] = {};
  std::int32_t multipliers[3] = {};
  std::int32_t shifts[3] = {};
  bool subtracts = false;
  bool ties_go_away = false;
  bool fuses = false;
  bool divides = false;
  /// What the rounded result exceeds its steps by.
  std::int32_t result_origin = 0;
  std::int32_t zero_point = 0;
  Range range = {};
};

enum class Arithmetic : std::uint8_t { add, subtract, multiply, divide };

struct FloatBounds {
  float min;
  float max;
};

/// The pixels of a pool's window, channels last.
struct PoolTaps {
  const std::uint8_t* const* pixels;
  std::size_t count;
  std::size_t channels;
  std::uint8_t flip;
};

enum class Curve : std::uint8_t { erf, gelu };

/// Rows times one panel of columns, summed in order in doubles. Both were floats, so products are
/// exact.
struct FloatProduct {
  const double* rows;
  std::size_t count;
  std::size_t depth;
  /// [depth][OperatorKernels::float_columns], and one more row of biases.
  const double* panel;
  std::size_t columns;
  FloatBounds bounds;
  float* output;
  std::size_t stride;
};

/// A cast to a float of 8 bits, as constants for float32's bits. numbers::cast is its reference.
struct ByteCast {
  /// The mantissa's bits that do not fit.
  int dropped;
  std::int32_t least_normal;
  /// Changes the exponent's bias, and adds just under half a step.
  std::int32_t nudge;
  /// The codes of an overflow and of NaN.
  std::int32_t ceiling;
  std::int32_t nan;
  bool has_negative_zero;
};

struct OperatorKernels {
  void (*combine_codes)(const PairRows& rows, const CodePair& formula);
  void (*combine_floats)(const PairRows& rows, Arithmetic operation, FloatBounds bounds);
  void (*look_up)(const std::uint8_t* bytes, std::size_t count, const std::uint8_t* table,
                  std::uint8_t* results);
  /// Clamps too, to a range of flipped codes. With one tap it is a plain clamp.
  void (*max_codes)(const PoolTaps& taps, Range range, std::uint8_t* results);
  /// Of the flipped codes.
  void (*sum_codes)(const PoolTaps& taps, std::int32_t* sums);
  /// Of (flipped code − origin) × scale, in order and in float32.
  void (*sum_reals)(const PoolTaps& taps, std::int32_t origin, float scale, float* sums);
  void (*apply_curve)(Curve curve, const float* values, std::size_t count, float* results);
  /// `room` is for the row's length and kWidestVector more.
  void (*softmax)(const float* row, std::size_t length, double beta, double* room, float* results);
  std::size_t float_columns;
  void (*multiply_floats)(const FloatProduct& product);
  void (*cast_to_bytes)(const float* values, std::size_t count, const ByteCast& cast,
                        std::uint8_t* codes);
};

}  // namespace zeropoint::kernels
