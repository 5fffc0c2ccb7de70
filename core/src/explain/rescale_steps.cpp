#include <cmath>

#include "base/message.hpp"
#include "explain/traces.hpp"
#include "kernels/scalar/reference.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint {
using namespace explain;
using namespace steps;

namespace {

/// Writes down one accumulator's way through the reference, a step at a time.
class Story {
 public:
  Story(std::int32_t accumulator, const ops::LayerConstants& layer, const kernels::Rescale& rescale,
        std::size_t column, const Rule& rule)
      : layer_(layer),
        rescale_(rescale),
        column_(column),
        rule_(rule),
        traced_(kernels::reference::rescale(accumulator, rescale, column)),
        input_scale_(float32("s_x", layer.input_scale)),
        weight_scale_(float32("s_w", layer.weight_scale(column))),
        current_(integer("acc", accumulator)) {}

  Steps to_float(bool relu) {
    to_real(traced_.scaled);
    if (relu) {
      advance(make_step("relu", "ReLU", "max({0}, 0)", {current_}, float32("y", traced_.real),
                        "Negative outputs become zero."));
    }
    return std::move(steps_);
  }

  Steps to_code(const Params& output, bool relu) {
    const Quantity output_scale = float32("s_y", output.scale());
    const Quantity zero_point = integer("z_y", rescale_.zero_point);
    if (rescale_.kind == kernels::RescaleKind::two_stage) {
      to_real(traced_.staged);
      advance(make_step(
          "rescale", "Divide by the output scale", "{0} × {1}",
          {current_, float32("f", rescale_.factor)}, float32("v", traced_.scaled),
          concat("The factor is the reciprocal of the output scale ", output_scale.text, ".")));
      advance(shift_step(current_, zero_point, float32("n", traced_.shifted)));
      advance(round_step(current_, traced_.rounded, Ties::to_even));
    } else {
      multiply_and_round(output_scale);
      advance(shift_step(current_, zero_point, integer("n", traced_.shifted)));
    }
    advance(clamp_step(current_, {rescale_.min, rescale_.max}, traced_.code));
    if (relu) {
      steps_.back().note = traced_.shifted < rescale_.zero_point
                               ? "The output is negative, so the fused ReLU makes it 0, whose code "
                                 "is the zero point."
                               : "With the fused ReLU, the lower end is the zero point.";
    }
    steps_.push_back(dequantize_step(traced_.code, output, rule_, 0));
    return std::move(steps_);
  }

 private:
  void advance(Step step) {
    current_ = step.result;
    steps_.push_back(std::move(step));
  }

  /// Records a step that computes a constant, and returns the constant.
  Quantity constant(Step step) {
    steps_.push_back(std::move(step));
    return steps_.back().result;
  }

  Quantity real_bias() const { return float32("b", layer_.bias.real[column_]); }

  Quantity multiplier(const Quantity& output_scale) {
    const MultiplierFormula formula = layer_.multiplier_formula(rule_);
    const bool is_wide = rescale_.kind == kernels::RescaleKind::wide ||
                         rescale_.kind == kernels::RescaleKind::fixed_point;
    const double value = rescale_.wide_multipliers[column_];
    Step step = make_step(
        "multiplier", "Combine the scales",
        formula == MultiplierFormula::reciprocal ? "({0} × {1}) × (1 / {2})" : "({0} × {1}) / {2}",
        {input_scale_, weight_scale_, output_scale},
        is_wide ? float64("m", value) : float32("m", value),
        "One unit of the accumulator is this many steps of the output.");
    if (formula == MultiplierFormula::float64) {
      step.note = "This is computed in double precision.";
    } else if (formula == MultiplierFormula::float64_quotient) {
      step.note = "The product is rounded to float32, then divided in double precision.";
    }
    return constant(std::move(step));
  }

  Quantity bias_code() {
    Quantity code = integer("b_q", rescale_.biases[column_]);
    if (!layer_.bias.integer.empty()) {
      return code;
    }
    const bool divides = rule_.layer.bias == BiasFormula::int32_divide;
    return constant(
        make_step("bias_code", "Quantize the bias",
                  divides ? "round({0} / ({1} × {2}))" : "round({0} × (1 / ({1} × {2})))",
                  {real_bias(), input_scale_, weight_scale_}, code,
                  "The bias becomes an int32 in the accumulator's own units."));
  }

  void add_integer_bias() {
    const Quantity code = bias_code();
    advance(make_step("bias", "Add the bias", "{0} + {1}", {current_, code},
                      integer("t", current_.value + code.value), "The bias is added in integers."));
  }

  void add_bias_in_sum_units() {
    const bool stays_real =
        rule_.layer.bias == BiasFormula::real && rule_.layer.rescaling == Rescaling::float32;
    if (!layer_.bias.integer.empty() || (!layer_.bias.real.empty() && !stays_real)) {
      add_integer_bias();
    } else if (!layer_.bias.real.empty()) {
      advance(make_step(
          "bias", "Add the bias",
          layer_.per_channel ? "{0} + {1} / ({2} × {3})" : "{0} + {1} × (1 / ({2} × {3}))",
          {current_, real_bias(), input_scale_, weight_scale_}, float32("t", traced_.biased),
          "The bias stays a float, brought to the accumulator's units."));
      note_fusion(kernels::RescaleKind::fused_bias);
    }
  }

  void note_fusion(kernels::RescaleKind fused_kind) {
    if (rescale_.kind == fused_kind) {
      steps_.back().note =
          "The product and the sum are fused, so they are rounded only once. Some "
          "builds round twice.";
    }
  }

  void to_real(double scaled) {
    const bool is_apart = rule_.layer.scales_apart;
    const Quantity last = float32(is_apart ? "s_w" : "m", rescale_.multipliers[column_]);
    if (!is_apart) {
      constant(make_step("multiplier", "Combine the scales", "{0} × {1}",
                         {input_scale_, weight_scale_}, last,
                         "One unit of the accumulator is worth this much."));
    }
    if (!layer_.bias.integer.empty()) {
      add_integer_bias();
    }
    advance(make_step(
        "real", "Return to real numbers", is_apart ? "({0} × {2}) × {1}" : "{0} × {1}",
        is_apart ? std::vector{current_, last, float32("s_x", rescale_.first_multiplier)}
                 : std::vector{current_, last},
        float32("u", scaled), "The accumulator becomes the real sum that it stands for."));
    if (rule_.layer.rescaling == Rescaling::through_real) {
      steps_.back().note =
          "Scales are handed over as reciprocals and inverted again, which can move their last "
          "bit.";
    }
    if (!layer_.bias.real.empty()) {
      advance(make_step("bias", "Add the bias", "{0} + {1}", {current_, real_bias()},
                        float32("t", traced_.biased), "The bias is added as a real number."));
      note_fusion(kernels::RescaleKind::fused_real);
    }
  }

  void multiply_and_round(const Quantity& output_scale) {
    if (rescale_.kind == kernels::RescaleKind::fixed_point) {
      multiply_in_fixed_point(output_scale);
      return;
    }
    const Quantity factor = multiplier(output_scale);
    add_bias_in_sum_units();
    const bool is_wide = rescale_.kind == kernels::RescaleKind::wide;
    advance(make_step("rescale", "Rescale", "{0} × {1}", {current_, factor},
                      is_wide ? float64("v", traced_.scaled) : float32("v", traced_.scaled),
                      concat("The sum is brought to the output's scale, in ",
                             is_wide ? "double precision." : "float32.")));
    advance(round_step(current_, traced_.rounded, is_wide ? Ties::away_from_zero : Ties::to_even));
  }

  void split_multiplier(const Quantity& factor, const Quantity& fixed, const Quantity& shift) {
    const bool is_held = fixed.value == 0 || factor.value >= 0x1p30;
    constant(make_step(
        "exponent", "Find the shift", is_held ? shift.text : "floor(log2({0})) + 1", {factor},
        shift,
        is_held ? "The multiplier is beyond what a shift reaches, so the nearest stands in."
                : "This power of two brings the multiplier between a half and one."));
    constant(
        make_step("fixed_point", "Find the integer multiplier",
                  is_held ? fixed.text : "round({0} × 2^(31 − {1}))", {factor, shift}, fixed,
                  concat("No float is needed at run time: the multiplier is held as the integer ",
                         fixed.text, " and the shift ", shift.text, ".")));
  }

  void multiply_in_fixed_point(const Quantity& output_scale) {
    const Quantity shift = integer("e", rescale_.shifts[column_]);
    const Quantity fixed = integer("M", rescale_.fixed_multipliers[column_]);
    if (!layer_.fixed_point) {
      split_multiplier(multiplier(output_scale), fixed, shift);
    }
    add_bias_in_sum_units();
    if (traced_.limited != current_.value) {
      const Quantity limit = integer("L", std::fabs(traced_.limited));
      advance(make_step(
          "limit", "Limit the sum", "clamp({0}, −{1}, {1})", {current_, limit},
          integer("t", traced_.limited),
          "Shifted left, more would overflow int32, as it does in TFLite Micro. The output "
          "saturates either way."));
    }
    const Quantity scaled = float64("v", traced_.scaled);
    if (rescale_.rounding == Rescaling::fixed_once) {
      advance(make_step("rescale", "Multiply and shift", "{0} × {1} / 2^(31 − {2})",
                        {current_, fixed, shift}, scaled,
                        "The 64-bit product is shifted right, and rounded only once."));
    } else {
      const bool shifts_left = shift.value > 0;
      advance(
          make_step("high_product", "Keep the high half",
                    shifts_left ? "round({0} × 2^{2} × {1} / 2^31)" : "round({0} × {1} / 2^31)",
                    {current_, fixed, shift}, integer("h", traced_.staged),
                    "The first of two roundings keeps the top of the 64-bit product; ties go up."));
      advance(make_step("rescale", "Shift right", "{0} / 2^{1}",
                        {current_, integer("k", shifts_left ? 0 : -shift.value)}, scaled,
                        "The shift divides by a power of two, and is rounded again."));
    }
    advance(round_step(current_, traced_.rounded, Ties::away_from_zero));
    Step& rounding = steps_.back();
    if (rounding.event == "tie" && rescale_.rounding != Rescaling::fixed_twice) {
      rounding.explanation =
          concat(scaled.text, " is exactly halfway, and ties go up: ", traced_.rounded, ".");
      rounding.note.clear();
    }
  }

  const ops::LayerConstants& layer_;
  const kernels::Rescale& rescale_;
  std::size_t column_;
  const Rule& rule_;
  kernels::reference::Rescaled traced_;
  Quantity input_scale_;
  Quantity weight_scale_;
  Quantity current_;
  Steps steps_;
};

}  // namespace

Steps explain::rescale_steps(std::int32_t accumulator, const ops::LayerConstants& layer,
                             const kernels::Rescale& rescale, std::size_t column,
                             const Params* output, bool relu, const Rule& rule) {
  Story story(accumulator, layer, rescale, column, rule);
  return output != nullptr ? story.to_code(*output, relu) : story.to_float(relu);
}

Steps explain_requantize(const Tensor<std::int32_t>& accumulators, const RequantizeOptions& options,
                         std::size_t flat) {
  const ops::RescalePlan plan = ops::plan_requantize(accumulators, options);
  check_position(flat, accumulators.shape);
  const std::size_t columns = ops::last_length(accumulators.shape);
  return rescale_steps(accumulators.values[flat], ops::constants_of(options, columns), plan.view(),
                       flat % columns, &options.output, options.relu, options.rule);
}

}  // namespace zeropoint
