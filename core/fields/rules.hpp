#pragma once

// The tables of a rule, so that a front end can ask what it does and need not know it by name.

#include <zeropoint/rule.hpp>

#include "fields/table.hpp"

namespace zeropoint::fields {

// clang-format off

template <> inline constexpr auto names<Scaling> =
    std::array{"divide", "reciprocal", "double_reciprocal", "inverted_thrice"};
template <> inline constexpr auto names<Ties> = std::array{"to_even", "away_from_zero", "add_half"};
template <> inline constexpr auto names<ZeroPointOrder> =
    std::array{"after_rounding", "before_rounding", "fused"};
template <> inline constexpr auto names<Dequantizing> =
    std::array{"float32", "exact_difference", "double_product", "float64"};
template <> inline constexpr auto names<ParamsFormula> = std::array{
    "observer", "round_last", "round_last_away", "round_last_wide", "nearer_end", "nearer_end_away",
    "fused_observer", "by_reciprocal"};
template <> inline constexpr auto names<Rescaling> = std::array{
    "none", "float32", "float64", "through_real", "fixed_twice", "fixed_twice_up", "fixed_once"};
template <> inline constexpr auto names<MultiplierFormula> =
    std::array{"divide", "reciprocal", "float64", "float64_quotient"};
template <> inline constexpr auto names<BiasFormula> =
    std::array{"real", "int32_reciprocal", "int32_divide", "int32_away"};
template <> inline constexpr auto names<Pairing> = std::array{"none", "adjacent", "within_tap"};
template <> inline constexpr auto names<WeightZeroPoints> =
    std::array{"any", "zero", "equal_in_convolutions", "per_tensor_only"};
template <> inline constexpr auto names<SigmoidFormula> =
    std::array{"float32", "by_blocks", "rational", "fixed_point", "shifted_double"};

ZEROPOINT_TABLE(QuantizeRule, FIELD(scaling), FIELD(ties), FIELD(order));

ZEROPOINT_TABLE(DequantizeRule, FIELD(per_tensor), FIELD(per_channel), FIELD(float_zero_point));

ZEROPOINT_TABLE(CalibrationRule,
    FIELD(formula), FIELD(eps), FIELD(narrow_symmetric), FIELD(balanced_reduced_range),
    FIELD(allows_reduced_symmetric_unsigned));

ZEROPOINT_TABLE(OperandTypes,
    FIELD(uint8_by_int8), FIELD(uint8_by_uint8), FIELD(int8_by_int8), FIELD(int8_by_uint8),
    FIELD(other_output));

ZEROPOINT_TABLE(LayerRule,
    FIELD(rescaling), FIELD(multiplier), FIELD(per_tensor_linear_multiplier),
    FIELD(unsigned_convolution_multiplier), FIELD(bias), FIELD(pairing), FIELD(saturates_depthwise),
    FIELD(scales_apart), FIELD(types), FIELD(weight_zero_points));

ZEROPOINT_TABLE(DynamicRule,
    FIELD(formula), FIELD(input), FIELD(block_ties), FIELD(signed_input), FIELD(per_row),
    FIELD(heeds_reduce_range), FIELD(fuses_bias));

ZEROPOINT_TABLE(Rule,
    FIELD(name), FIELD(title), FIELD(variation_of), FIELD(fused), FIELD(allows_float_zero_point),
    FIELD(quantizes_to_int32), FIELD(quantize), FIELD(dequantize), FIELD(calibration), FIELD(layer),
    FIELD(symmetric_convolution), FIELD(dynamic), FIELD(sigmoid), FIELD(per_channel_quantize),
    FIELD(qint8_layer));

// clang-format on

}  // namespace zeropoint::fields
