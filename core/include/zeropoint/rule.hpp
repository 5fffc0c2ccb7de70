#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace zeropoint {

/// How x becomes x / s. Arithmetic is float32 unless it says otherwise.
enum class Scaling : std::uint8_t {
  divide,             ///< x / s
  reciprocal,         ///< x × (1 / s)
  double_reciprocal,  ///< x × (1 / s), the reciprocal taken in double precision
  inverted_thrice,    ///< x × (1 / (1 / (1 / s))), the innermost in double precision
};

/// Where a value halfway between two integers goes.
enum class Ties : std::uint8_t {
  to_even,
  away_from_zero,
  add_half,  ///< trunc(v ± 0.5): away from zero, and 0.49999997 becomes 1 as well
};

/// When z is added.
enum class ZeroPointOrder : std::uint8_t {
  after_rounding,   ///< round(x / s) + z
  before_rounding,  ///< round(x / s + z)
  fused,            ///< the same in one multiply-add, if Rule::fused
};

/// How a real value becomes a code.
struct QuantizeRule {
  Scaling scaling = Scaling::reciprocal;
  Ties ties = Ties::to_even;
  ZeroPointOrder order = ZeroPointOrder::after_rounding;
};

/// How q becomes (q − z) × s. The first two differ only for int32 codes.
enum class Dequantizing : std::uint8_t {
  float32,           ///< (f32(q) − f32(z)) × s
  exact_difference,  ///< f32(q − z) × s
  double_product,    ///< (f32(q) − f32(z)) × s, multiplied in double precision by the unrounded s
  float64,           ///< (q − z) × s, both in double precision
};

/// How a code becomes a real value, for each kind of parameters.
struct DequantizeRule {
  /// Also for blocks, and for fake quantization.
  Dequantizing per_tensor = Dequantizing::exact_difference;
  Dequantizing per_channel = Dequantizing::exact_difference;
  Dequantizing float_zero_point = Dequantizing::float32;
};

/// How a real range becomes s and z. docs/frameworks.md has the formulas.
enum class ParamsFormula : std::uint8_t {
  observer,         ///< z = lo − round(min / s)
  round_last,       ///< z = round(lo − min / s)
  round_last_away,  ///< the same with ties away from zero
  round_last_wide,  ///< the same in double precision, ties to even
  nearer_end,       ///< in double precision, from whichever end of the range is more precise
  nearer_end_away,  ///< the same with ties away from zero, and no least scale
  fused_observer,   ///< as nearer_end with a float32 scale; a symmetric range is −128 s to 127 s
  by_reciprocal,    ///< chooses 1 / s and not s, in float32
};

/// How observers choose parameters.
struct CalibrationRule {
  ParamsFormula formula = ParamsFormula::observer;
  /// The least scale. With none, a range of zero width gets the scale 1.
  double eps = 0;
  /// Leaves the lowest code out of a symmetric int8 or int16 range: −127 to 127.
  bool narrow_symmetric = false;
  /// Reduces int8 to −64 to 64, not 63, and int16 likewise.
  bool balanced_reduced_range = false;
  bool allows_reduced_symmetric_unsigned = true;
};

/// How an accumulator is brought to the output's scale.
enum class Rescaling : std::uint8_t {
  none,            ///< the framework has no integer layers
  float32,         ///< round(f32(acc) × m) + z
  float64,         ///< round(acc × m) + z in double precision, ties away from zero
  through_real,    ///< round((acc × s_x × s_w + bias) × (1 / s_y) + z), scales inverted twice
  fixed_twice,     ///< an integer multiplier and a shift, each rounded; the shift's ties go away
  fixed_twice_up,  ///< the same, but the shift's ties go up
  fixed_once,      ///< an integer multiplier and a shift, rounded once
};

/// How m = s_x × s_w / s_y is computed.
enum class MultiplierFormula : std::uint8_t {
  divide,           ///< (s_x × s_w) / s_y
  reciprocal,       ///< (s_x × s_w) × (1 / s_y)
  float64,          ///< in double precision
  float64_quotient  ///< the product in float32, the quotient in double precision
};

/// How a real bias joins the accumulator.
enum class BiasFormula : std::uint8_t {
  real,              ///< it stays a float
  int32_reciprocal,  ///< round(b × (1 / (s_x × s_w)))
  int32_divide,      ///< round(b / (s_x × s_w)), divided in double precision
  int32_away,        ///< round(b × (1 / (s_x × s_w))), ties away from zero
};

/// Which products share a 16-bit lane on x86 without VNNI.
enum class Pairing : std::uint8_t {
  none,        ///< the framework never saturates
  adjacent,    ///< neighbours along K; in a convolution, in (row, column, channel) order
  within_tap,  ///< in a convolution, neighbouring channels of one tap that is not padding
};

/// The types of input × weights that a rule's layers take.
struct OperandTypes {
  bool uint8_by_int8 = true;
  bool uint8_by_uint8 = true;
  bool int8_by_int8 = true;
  bool int8_by_uint8 = true;
  /// Whether the output may be held in another type than the input.
  bool other_output = true;
};

/// The zero points that weights may have.
enum class WeightZeroPoints : std::uint8_t {
  any,
  zero,
  equal_in_convolutions,
  per_tensor_only,  ///< 0 per channel, and 0 in every int8 convolution
};

/// How a static Linear or Conv2d computes, and what it takes.
struct LayerRule {
  Rescaling rescaling = Rescaling::float32;
  MultiplierFormula multiplier = MultiplierFormula::divide;
  /// The same for a Linear with one weight scale.
  MultiplierFormula per_tensor_linear_multiplier = MultiplierFormula::divide;
  /// Where set, the same for a convolution with uint8 weights.
  std::optional<MultiplierFormula> unsigned_convolution_multiplier = {};
  BiasFormula bias = BiasFormula::real;
  Pairing pairing = Pairing::none;
  bool saturates_depthwise = true;
  /// On the way to a real value, multiplies by s_x and then by s_w, not by their product.
  bool scales_apart = false;
  OperandTypes types = {};
  WeightZeroPoints weight_zero_points = WeightZeroPoints::any;
};

/// A Linear that quantizes its input as it comes.
struct DynamicRule {
  ParamsFormula formula = ParamsFormula::nearer_end;
  QuantizeRule input = {};
  /// Where set, the ties of each row's whole blocks of 8 values.
  std::optional<Ties> block_ties = {};
  /// Quantizes to int8, not uint8.
  bool signed_input = false;
  /// Gives each row of the input its own scale and zero point.
  bool per_row = false;
  bool heeds_reduce_range = true;
  /// Adds the bias in one multiply-add, if Rule::fused.
  bool fuses_bias = false;
};

/// How the logistic function is evaluated on codes.
enum class SigmoidFormula : std::uint8_t {
  float32,         ///< 1 / (1 + exp(−x))
  by_blocks,       ///< a polynomial exp in whole blocks of 64 values; a double quotient after them
  rational,        ///< a quotient of two polynomials
  fixed_point,     ///< gemmlowp's series on int8, and float32 on uint8
  shifted_double,  ///< a double's quotient, with the zero point added before rounding

};

/// What one framework does where frameworks differ. Start from a preset, and change any field.
struct Rule {
  std::string_view name = "custom";
  /// For people, such as "ONNX Runtime".
  std::string_view title = "a custom rule";
  /// The commoner rule that this one is a variation of, if any.
  std::string_view variation_of = {};
  /// Whether the framework's compiler fused multiplies with adds where it could. Builds differ.
  bool fused = true;
  bool allows_float_zero_point = true;
  bool quantizes_to_int32 = true;
  QuantizeRule quantize = {};
  DequantizeRule dequantize = {};
  CalibrationRule calibration = {};
  LayerRule layer = {};
  /// Where set, takes over for convolutions of up to 100 groups whose weight zero points are all 0.
  std::optional<LayerRule> symmetric_convolution = {};
  DynamicRule dynamic = {};
  SigmoidFormula sigmoid = SigmoidFormula::float32;
  /// Where set, takes over from `quantize` for parameters along an axis.
  std::optional<QuantizeRule> per_channel_quantize = {};
  /// Where set, takes over for the layers of a PyTorch model whose activations are qint8.
  std::optional<LayerRule> qint8_layer = {};
};

/// The presets: pytorch, fbgemm, x86, qnnpack, onednn, onnxruntime, tflite and tflite-single, then
/// their rarer relatives. docs/frameworks.md describes each.
std::span<const Rule> rules();

/// The preset of that name. The error for an unknown name lists the valid ones.
const Rule& like(std::string_view name);

/// PyTorch, with layers as fbgemm.
const Rule& default_rule();

}  // namespace zeropoint
