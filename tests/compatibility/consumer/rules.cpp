#include "checks.hpp"

// A rule's fields may grow anywhere, so their order is not held.
void use_rules() {
  is<Scaling>(Scaling::divide, Scaling::reciprocal, Scaling::double_reciprocal,
              Scaling::inverted_thrice);
  is<Ties>(Ties::to_even, Ties::away_from_zero, Ties::add_half);
  is<ZeroPointOrder>(ZeroPointOrder::after_rounding, ZeroPointOrder::before_rounding,
                     ZeroPointOrder::fused);
  is<Dequantizing>(Dequantizing::float32, Dequantizing::exact_difference,
                   Dequantizing::double_product, Dequantizing::float64);
  is<ParamsFormula>(ParamsFormula::observer, ParamsFormula::round_last,
                    ParamsFormula::round_last_away, ParamsFormula::round_last_wide,
                    ParamsFormula::nearer_end, ParamsFormula::nearer_end_away);
  is<Rescaling>(Rescaling::none, Rescaling::float32, Rescaling::float64, Rescaling::through_real,
                Rescaling::fixed_twice, Rescaling::fixed_twice_up, Rescaling::fixed_once);
  is<MultiplierFormula>(MultiplierFormula::divide, MultiplierFormula::reciprocal,
                        MultiplierFormula::float64, MultiplierFormula::float64_quotient);
  is<BiasFormula>(BiasFormula::real, BiasFormula::int32_reciprocal, BiasFormula::int32_divide,
                  BiasFormula::int32_away);
  is<Pairing>(Pairing::none, Pairing::adjacent, Pairing::within_tap);
  is<WeightZeroPoints>(WeightZeroPoints::any, WeightZeroPoints::zero,
                       WeightZeroPoints::equal_in_convolutions, WeightZeroPoints::per_tensor_only);
  is<SigmoidFormula>(SigmoidFormula::float32, SigmoidFormula::by_blocks, SigmoidFormula::rational);

  is<span<const Rule>>(rules());
  is<Rule>(default_rule(), Rule{.name = "mine", .fused = false});
  const Rule& rule = like("tflite");
  is<string_view>(rule.name, rule.title, rule.variation_of);
  is<bool>(rule.fused, rule.allows_float_zero_point, rule.quantizes_to_int32);
  is<optional<LayerRule>>(rule.symmetric_convolution);
  is<SigmoidFormula>(rule.sigmoid);

  const QuantizeRule& quantize = rule.quantize;
  is<Scaling>(quantize.scaling);
  is<Ties>(quantize.ties);
  is<ZeroPointOrder>(quantize.order);

  const DequantizeRule& dequantize = rule.dequantize;
  is<Dequantizing>(dequantize.per_tensor, dequantize.per_channel, dequantize.float_zero_point);

  const CalibrationRule& calibration = rule.calibration;
  is<ParamsFormula>(calibration.formula);
  is<double>(calibration.eps);
  is<bool>(calibration.narrow_symmetric, calibration.balanced_reduced_range,
           calibration.allows_reduced_symmetric_unsigned);

  const LayerRule& layer = rule.layer;
  is<Rescaling>(layer.rescaling);
  is<MultiplierFormula>(layer.multiplier, layer.per_tensor_linear_multiplier);
  is<optional<MultiplierFormula>>(layer.unsigned_convolution_multiplier);
  is<BiasFormula>(layer.bias);
  is<Pairing>(layer.pairing);
  is<WeightZeroPoints>(layer.weight_zero_points);
  const OperandTypes& types = layer.types;
  is<bool>(layer.saturates_depthwise, layer.scales_apart, types.uint8_by_int8, types.uint8_by_uint8,
           types.int8_by_int8, types.int8_by_uint8, types.other_output);

  const DynamicRule& dynamic = rule.dynamic;
  is<ParamsFormula>(dynamic.formula);
  is<QuantizeRule>(dynamic.input);
  is<optional<Ties>>(dynamic.block_ties);
  is<bool>(dynamic.signed_input, dynamic.per_row, dynamic.heeds_reduce_range, dynamic.fuses_bias);
}
