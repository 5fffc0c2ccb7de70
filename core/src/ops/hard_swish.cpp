// hard_sigmoid is the *gate* clamp(x + 3, 0, 6) / 6, and hard_swish is x times the gate.

#include <algorithm>
#include <cmath>

#include "ops/fixed_point.hpp"
#include "ops/formula.hpp"
#include "ops/memory_layout.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

std::int64_t short_product(std::int64_t a, std::int64_t b) { return (a * b + (1 << 14)) >> 15; }

/// x / 3 with 15 fraction bits, which saturates where the gate does.
std::int64_t third_of(std::int64_t fine, FixedPoint multiplier) {
  if (multiplier.shift <= 0) {
    return rounding_shift(short_product(fine, multiplier.multiplier), -multiplier.shift);
  }
  const std::int64_t shifted = saturate(fine * (std::int64_t{1} << (multiplier.shift - 1)), 16);
  return saturate(2 * short_product(shifted, multiplier.multiplier), 16);
}

/// ONNX writes the gate as a line with a slope, and PyTorch as above.
RealFunction gate_function(const Setup& setup, bool is_swish) {
  const auto alpha = static_cast<float>(setup.number("alpha", 1.0F / 6));
  const auto beta = static_cast<float>(setup.number("beta", 0.5));
  const ActivationFormula formula = setup.rules.activation;
  const char* const factor = is_swish ? "{0} × " : "";
  if (formula == ActivationFormula::reals || alpha != 1.0F / 6 || beta != 0.5F) {
    return {concat(factor, "clamp({0} × ", alpha, " + ", beta, ", 0, 1)"),
            [=](float x) { return (is_swish ? x : 1) * std::clamp(x * alpha + beta, 0.0F, 1.0F); }};
  }
  return {.formula = concat(factor, "clamp({0} + 3, 0, 6) / 6"),
          .apply = [=](float x) { return (is_swish ? x : 1) * std::clamp(x + 3, 0.0F, 6.0F) / 6; },
          .has_vector_loop = formula == ActivationFormula::vector_loop,
          .shifts_before_rounding = is_swish && formula == ActivationFormula::tables,
          .is_approximate = formula == ActivationFormula::integers};
}

Computation prepare_hard_sigmoid(const Setup& setup) {
  return by_real_function(setup, gate_function(setup, false));
}

/// On codes, this is TFLite's reference_ops::HardSwish, in int16.
Computation prepare_hard_swish(const Setup& setup) {
  setup.check_same_type();
  if (is_float(setup.output.type) || setup.rules.activation != ActivationFormula::integers) {
    return by_real_function(setup, gate_function(setup, true));
  }
  if (!is_byte(setup.output.type)) {
    fail("it takes 8-bit codes or floats, not ", type_name(setup.output.type));
  }
  const OutputGrid output(setup);
  const float fine_scale = setup.input().scale() / 128;
  const FixedPoint to_output = shortened(to_fixed_point(fine_scale / output.scale));
  const FixedPoint to_gate = shortened(to_fixed_point(fine_scale / (3.0F / 32768)));
  if (to_output.shift > 0) {
    fail("its output's scale must be more than 1/128 of its input's");
  }
  return by_value(setup, [=, zero_point = setup.input().zero_point()](double code, Steps* steps) {
    const std::int64_t value = centred(code, zero_point, steps);
    const std::int64_t gate = (third_of(128 * value, to_gate) + (1 << 15)) >> 1;
    const std::int64_t rescaled = short_product(128 * value, to_output.multiplier);
    const std::int64_t gated = gate * rescaled / (1 << 15);
    const double scaled = std::ldexp(static_cast<double>(gated), to_output.shift);
    if (steps != nullptr) {
      steps->push_back(make_step("gate", "The gate", "clamp({0} × {1} + 3, 0, 6) / 6 × 2^15",
                                 {whole("v", value), float32("s", fine_scale * 128)},
                                 whole("g", gate),
                                 "It is worked out in int16, with a multiplier of 15 bits."));
      steps->push_back(make_step("product", "Multiply", "round(128 × {0} × {1} / 2^15)",
                                 {whole("v", value), whole("M", to_output.multiplier)},
                                 whole("w", rescaled),
                                 "This is the input in fine steps of the output."));
      steps->push_back(make_step("rescale", "Apply the gate", "trunc({0} × {1} / 2^15) / {2}",
                                 {whole("g", gate), whole("w", rescaled),
                                  whole("2^n", std::int64_t{1} << -to_output.shift)},
                                 float64("u", scaled),
                                 "This product alone is cut off and not rounded."));
    }
    return output.finish(scaled, Ties::away_from_zero, steps);
  });
}

constexpr AttributeInfo kGateAttributes[] = {kAlpha, kBeta};

}  // namespace

const Operator kHardSwish = {.name = "hard_swish",
                             .infer = shape_of_input,
                             .prepare = prepare_hard_swish,
                             .lay_out = lay_out_like_input};
const Operator kHardSigmoid = {.name = "hard_sigmoid",
                               .attributes = kGateAttributes,
                               .gives = Gives::probabilities,
                               .infer = shape_of_input,
                               .prepare = prepare_hard_sigmoid,
                               .lay_out = lay_out_like_input};

}  // namespace zeropoint::ops
