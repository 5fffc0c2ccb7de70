#pragma once

// The choices on which engines differ outside Linear and Conv2d. docs/operators.md has the
// formulas.

#include <cstdint>
#include <zeropoint/rule.hpp>

namespace zeropoint::ops {

enum class AddFormula : std::uint8_t {
  fixed_point,     ///< TFLite's reference_integer_ops::Add: three rescalings
  one_shift,       ///< XNNPACK's vadd: two integer multipliers and one shift
  one_shift_away,  ///< QNNPACK's: the same with one more bit, and ties away from zero
  fused_ratios,    ///< MlasQLinearAdd: float32 ratios on the raw codes, in multiply-adds
  reals,           ///< dequantize, add and quantize
};

enum class MulFormula : std::uint8_t {
  fixed_point,
  float32,     ///< round(P × (s_a × s_b / s_y)) + z
  reciprocal,  ///< round(P × (s_a × s_b × (1 / s_y))) + z
  shifted,     ///< round(P × (s_a × s_b / s_y) + z)
};

/// For the average pools and mean.
enum class AverageFormula : std::uint8_t {
  fixed_point,     ///< TFLite's: a pool on the raw codes, and a mean in fixed point
  float_mean,      ///< XNNPACK's: the same pool, and a mean in float32
  by_layout,       ///< ATen's, whose kernel depends on the input's layout in memory
  one_multiplier,  ///< QNNPACK's, which leaves some windows to ATen
  reals,           ///< ONNX Runtime's: a sum of real values, but one multiplier for a whole image
};

/// For a concat of codes with several scales.
enum class JoinFormula : std::uint8_t {
  scaled,     ///< TFLite's ConcatenationWithScaling
  reals,      ///< dequantize and quantize
  by_layout,  ///< the same, but ATen's kernel for channels-last images dequantizes in vectors
};

/// For relu, leaky_relu, hard_swish, hard_sigmoid, sigmoid and tanh.
enum class ActivationFormula : std::uint8_t {
  integers,     ///< TFLite's and XNNPACK's own kernels
  reals,        ///< ONNX Runtime's: dequantize, evaluate and quantize
  vector_loop,  ///< ATen's: the same, but whole blocks of 64 take a loop of their own
  tables,       ///< QNNPACK's, which leaves leaky_relu to ATen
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
  scaled_table,    ///< QLinearSoftmax: exponentials that are scaled up to fill float32
  reals,           ///< dequantize, evaluate and quantize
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
  /// Does as ONNX Runtime's optimizer would with a node's attribute `qdq`.
  bool heeds_qdq = false;
  /// Has no integer kernels: each operator dequantizes, computes in floats and quantizes.
  bool computes_in_floats = false;
  /// Has fbgemm's depthwise kernel, which saturates pairs of products even with VNNI.
  bool saturates_depthwise = false;
  /// Mislabels the layout of a channels-last image that it clamps into a new tensor.
  bool scrambles_clamps = false;
  /// Lets "same" padding go below 0, which moves the windows.
  bool pads_negatively = false;
  /// Hands a product, or a Linear, to XNNPACK, which knows nothing of PyTorch's layouts.
  bool delegates_mul = false;
  bool delegates_linear = false;
  AddFormula add = AddFormula::fixed_point;
  MulFormula mul = MulFormula::fixed_point;
  AverageFormula average = AverageFormula::fixed_point;
  JoinFormula join = JoinFormula::scaled;
  ActivationFormula activation = ActivationFormula::integers;
  /// For quantize on codes, and leaky_relu.
  ScaleFormula requantize = ScaleFormula::fixed_point;
  CurveFormula softmax = CurveFormula::fixed_point;
  CurveFormula sigmoid = CurveFormula::float32;
  BilinearFormula bilinear = BilinearFormula::in_1024ths;
};

}  // namespace zeropoint::ops
