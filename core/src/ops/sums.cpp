#include "ops/sums.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/scalar/reference.hpp"
#include "ops/fixed_point.hpp"

namespace zeropoint::ops {
namespace {

Step sum_step(Quantity a, Quantity b, int sign, std::int64_t sum) {
  return make_step("sum", sign > 0 ? "Add" : "Subtract", sign > 0 ? "{0} + {1}" : "{0} − {1}",
                   {std::move(a), std::move(b)}, whole("S", sum),
                   "Both now count steps of one size, so they can be combined.");
}

}  // namespace

PairFormula add_in_fixed_point(const Setup& setup, int sign) {
  const Operand& a = setup.input(0);
  const Operand& b = setup.input(1);
  const OutputGrid output(setup);
  // Room for the rescaled inputs' fractions, as much as int32 leaves.
  const std::int64_t headroom = is_byte(a.type) ? 1 << 20 : 1 << 15;
  const double common = 2.0 * std::max(a.scale(), b.scale());
  const std::array multipliers = {to_fixed_point(a.scale() / common),
                                  to_fixed_point(b.scale() / common)};
  const FixedPoint to_output =
      to_fixed_point(common / (static_cast<double>(headroom) * output.scale));
  const std::array zero_points = {a.zero_point(), b.zero_point()};
  const auto element = [=](double first, double second, Steps* steps) {
    const auto in_common_steps = [&](double code, std::size_t operand, const char* suffix) {
      const std::int64_t wide = centred(code, zero_points[operand], steps, suffix) * headroom;
      if (steps != nullptr) {
        steps->push_back(make_step(concat("widen", suffix), "Make room for fractions", "{0} × {1}",
                                   {steps->back().result, whole("2^k", headroom)},
                                   whole(concat("w", suffix), wide),
                                   "The shift keeps what rescaling would otherwise round away."));
      }
      return rescale_fixed(wide, multipliers[operand], steps, suffix);
    };
    const std::int64_t left = in_common_steps(first, 0, "_a");
    const std::int64_t right = in_common_steps(second, 1, "_b");
    if (steps != nullptr) {
      steps->push_back(
          sum_step(whole("u_a", left), whole("u_b", right), sign, left + sign * right));
    }
    return output.finish(scale_fixed(left + sign * right, to_output, steps), Ties::away_from_zero,
                         steps);
  };
  kernels::CodePair constants = code_pair(setup, kernels::CodePairKind::fixed_sum, output);
  constants.subtracts = sign < 0;
  for (std::size_t which = 0; which < 3; ++which) {
    const FixedPoint each = which < 2 ? multipliers[which] : to_output;
    constants.multipliers[which] = each.multiplier;
    constants.shifts[which] = each.shift;
  }
  return {element, constants};
}

PairFormula add_with_one_shift(const Setup& setup, int sign, bool ties_go_away) {
  const OutputGrid output(setup.output, bounds_of(setup), setup.rules.bounds);
  const std::array ratios = {setup.input(0).scale() / output.scale,
                             setup.input(1).scale() / output.scale};
  // The greater multiplier gets 21 bits in XNNPACK, and 22 in QNNPACK.
  const int shift = (ties_go_away ? 21 : 20) - std::ilogb(std::max(ratios[0], ratios[1]));
  const std::array zero_points = {setup.input(0).zero_point(), setup.input(1).zero_point()};
  const std::array multipliers = {std::llrint(std::ldexp(ratios[0], shift)),
                                  std::llrint(std::ldexp(ratios[1], shift))};
  const auto element = [=](double first, double second, Steps* steps) {
    const auto scaled = [&](double code, std::size_t operand, const char* suffix) {
      const std::int64_t product =
          centred(code, zero_points[operand], steps, suffix) * multipliers[operand];
      if (steps != nullptr) {
        steps->push_back(
            make_step(concat("rescale", suffix), "Multiply", "{0} × {1}",
                      {steps->back().result, whole(concat("M", suffix), multipliers[operand])},
                      whole(concat("u", suffix), product),
                      concat("The multiplier is the ratio of the scales, ", ratios[operand],
                             ", with ", shift, " fraction bits.")));
      }
      return product;
    };
    const std::int64_t left = scaled(first, 0, "_a");
    const std::int64_t right = scaled(second, 1, "_b");
    const double unrounded = std::ldexp(static_cast<double>(left + sign * right), -shift);
    if (steps != nullptr) {
      steps->push_back(
          sum_step(whole("u_a", left), whole("u_b", right), sign, left + sign * right));
      steps->push_back(make_step("rescale", "Drop the fraction bits", "{0} / {1}",
                                 {steps->back().result, float64("2^n", std::ldexp(1.0, shift))},
                                 float64("u", unrounded), "This counts the output's steps."));
    }
    return ties_go_away ? output.finish(unrounded, Ties::away_from_zero, steps)
                        : output.finish_by_shift(unrounded, steps);
  };
  kernels::CodePair constants = code_pair(setup, kernels::CodePairKind::one_shift, output);
  constants.multipliers[0] = static_cast<std::int32_t>(multipliers[0]);
  constants.multipliers[1] = static_cast<std::int32_t>(sign * multipliers[1]);
  constants.shifts[0] = shift;
  constants.ties_go_away = ties_go_away;
  return {element, shift <= 32 ? std::optional(constants) : std::nullopt};
}

PairFormula add_with_fused_ratios(const Setup& setup, bool swaps_operands) {
  using kernels::reference::fused_multiply_add;
  const OutputGrid output(setup);
  const std::int32_t raised = raise_of(setup);
  const Operand& outer = setup.input(swaps_operands ? 1 : 0);
  const Operand& inner = setup.input(swaps_operands ? 0 : 1);
  const std::array ratios = {outer.scale() / output.scale, inner.scale() / output.scale};
  const auto raw = [raised](double code) { return static_cast<float>(code + raised); };
  const float constant =
      raw(output.zero_point) -
      fused_multiply_add(ratios[0], raw(outer.zero_point()), ratios[1] * raw(inner.zero_point()));
  const auto element = [=](double first, double second, Steps* steps) {
    const float a = raw(swaps_operands ? second : first);
    const float b = raw(swaps_operands ? first : second);
    const float partial = fused_multiply_add(b, ratios[1], constant);
    const float shifted = fused_multiply_add(a, ratios[0], partial);
    if (steps != nullptr) {
      steps->push_back(
          make_step("rescale_b", "Multiply and add", "fma({0}, {1}, {2})",
                    {steps::integer("q_b", b), float32("m_b", ratios[1]), float32("c", constant)},
                    float32("t", partial),
                    "Each m is a ratio of scales, and c is z_y − (m_a × z_a + m_b × z_b)."));
      steps->back().note =
          swaps_operands ? "The operands trade places, as the first is broadcast." : "";
      steps->push_back(
          make_step("rescale_a", "Multiply and add", "fma({0}, {1}, {2})",
                    {steps::integer("q_a", a), float32("m_a", ratios[0]), float32("t", partial)},
                    float32("u", shifted), "All three zero points are in this already."));
    }
    return output.round_and_clamp(shifted, Ties::to_even, steps, raised);
  };
  kernels::CodePair constants = code_pair(setup, kernels::CodePairKind::fused_ratios, output);
  constants.origins[0] = constants.origins[1] = constants.flip - raised;
  constants.factors[0] = ratios[0];
  constants.factors[1] = ratios[1];
  constants.addends[1] = constant;
  constants.result_origin = output.zero_point + raised;
  return {element, constants};
}

}  // namespace zeropoint::ops
