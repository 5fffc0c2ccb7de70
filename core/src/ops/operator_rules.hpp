#pragma once

// The choices on which engines differ outside Linear and Conv2d. docs/operators.md has the
// formulas.

#include <cstdint>
#include <zeropoint/rule.hpp>

namespace zeropoint::ops {

enum class AddFormula : std::uint8_t {
  fixed_point,  ///< TFLite's reference_integer_ops::Add: three rescalings
  one_shift,    ///< XNNPACK's vadd: two integer multipliers and one shift
};

/// For an operator that multiplies an integer by one real number.
enum class ScaleFormula : std::uint8_t {
  fixed_point,  ///< TFLite's MultiplyByQuantizedMultiplier
  float32,
  in_256ths,  ///< XNNPACK's vcvt and vlrelu: the multiplier has 8 fraction bits
};

/// For softmax, sigmoid and tanh on 8-bit codes.
enum class CurveFormula : std::uint8_t {
  fixed_point,  ///< gemmlowp's exp_on_negative_values and its relatives
  float32,
  shifted_floats,  ///< XNNPACK's tables: the zero point is added before rounding
};

enum class BilinearFormula : std::uint8_t {
  in_1024ths,  ///< TFLite's ResizeBilinearInteger
  in_2048ths,  ///< XNNPACK's ibilinear
  float32,
};

/// How one engine computes on one type of codes.
struct OperatorRules {
  /// For convolutions, quantizing and dequantizing.
  Rule rule = {};
  Rule linear = {};
  /// How the bounds of a layer's fused activation become codes.
  QuantizeRule bounds = {.scaling = Scaling::divide, .ties = Ties::away_from_zero};
  /// Forms the multipliers of mul, relu and leaky_relu in double precision, not in float32.
  bool has_double_ratios = false;
  /// Fills the tables of the int16 softmax in double precision, not in float32.
  bool has_double_tables = false;
  /// Clamps relu6's codes as they are, ignoring the output's scale and zero point.
  bool relu6_keeps_codes = false;
  /// Quantizes the input of a Linear with real input and int8 weights as `linear` says.
  bool has_dynamic_linear = false;
  /// Takes codes to another scale 16 at a time, with ties going up, and the rest one by one.
  bool requantizes_in_vectors = false;
  /// Goes wrong where "same" padding would be negative, unless the kernel is 1 × 1.
  bool misplaces_sparse_windows = false;
  AddFormula add = AddFormula::fixed_point;
  ScaleFormula mul = ScaleFormula::fixed_point;
  ScaleFormula mean = ScaleFormula::fixed_point;
  /// For quantize on codes, and leaky_relu.
  ScaleFormula requantize = ScaleFormula::fixed_point;
  CurveFormula softmax = CurveFormula::fixed_point;
  CurveFormula sigmoid = CurveFormula::float32;
  BilinearFormula bilinear = BilinearFormula::in_1024ths;
};

}  // namespace zeropoint::ops
