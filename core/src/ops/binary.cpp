// add, sub and mul, with broadcasting: on codes, on floats, and on the integers of sizes.

#include <algorithm>
#include <cmath>

#include "ops/fixed_point.hpp"
#include "ops/formula.hpp"

namespace zeropoint::ops {
namespace {

using PairFormula = std::function<double(double, double, Steps*)>;

Shape infer_broadcast(const Setup& setup) {
  return broadcast_shape(setup.input(0).shape, setup.input(1).shape);
}

Computation by_pair(const Setup& setup, const PairFormula& formula) {
  setup.check_same_type(2);
  const Strides a = Strides::broadcast(setup.input(0).shape, setup.output.shape);
  const Strides b = Strides::broadcast(setup.input(1).shape, setup.output.shape);
  const bool are_alike = setup.input(0).shape == setup.input(1).shape;
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function
  return by_element(setup, [=](Inputs inputs, std::size_t flat, Steps* steps) {
    return formula(inputs[0][are_alike ? flat : a(flat)], inputs[1][are_alike ? flat : b(flat)],
                   steps);
  });
}

/// One float32 operation, or one on integers that have no scale. `sign` is "+", "−" or "×".
PairFormula on_numbers(const Setup& setup, std::string_view sign, double (*apply)(double, double)) {
  return
      [=, type = setup.output.type, bounds = bounds_of(setup)](double a, double b, Steps* steps) {
        const double exact = apply(a, b);
        if (!holds(type, exact)) {
          fail(a, " ", sign, " ", b, " overflows ", type_name(type));
        }
        const auto quantity = is_float(type) ? float32 : steps::integer;
        if (steps != nullptr) {
          steps->push_back(make_step("compute", "Compute", concat("{0} ", sign, " {1}"),
                                     {quantity("a", a), quantity("b", b)}, quantity("y", exact),
                                     "These are plain numbers, with no scale."));
        }
        return is_float(type) ? clamp_real(static_cast<float>(exact), bounds, steps)
                              : std::clamp<double>(exact, bounds[0], bounds[1]);
      };
}

Step sum_step(Quantity a, Quantity b, int sign, std::int64_t sum) {
  return make_step("sum", sign > 0 ? "Add" : "Subtract", sign > 0 ? "{0} + {1}" : "{0} − {1}",
                   {std::move(a), std::move(b)}, whole("S", sum),
                   "Both now count steps of one size, so they can be combined.");
}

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
  return [=](double first, double second, Steps* steps) {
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
}

PairFormula add_with_one_shift(const Setup& setup, int sign) {
  const OutputGrid output(setup.output, bounds_of(setup), setup.rules.bounds);
  const std::array ratios = {setup.input(0).scale() / output.scale,
                             setup.input(1).scale() / output.scale};
  // The greater multiplier gets 21 bits.
  const int shift = 20 - std::ilogb(std::max(ratios[0], ratios[1]));
  const std::array zero_points = {setup.input(0).zero_point(), setup.input(1).zero_point()};
  const std::array multipliers = {std::llrint(std::ldexp(ratios[0], shift)),
                                  std::llrint(std::ldexp(ratios[1], shift))};
  return [=](double first, double second, Steps* steps) {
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
    return output.finish_by_shift(unrounded, steps);
  };
}

/// Whether XNNPACK can hold a sum's multipliers.
bool has_moderate_ratios(const Setup& setup) {
  const auto is_moderate = [&](std::size_t operand) {
    const float ratio = setup.input(operand).scale() / setup.output.scale();
    return ratio >= 0x1p-10F && ratio < 0x1p8F;
  };
  return is_moderate(0) && is_moderate(1);
}

template <int Sign>
Computation prepare_sum(const Setup& setup) {
  if (!setup.output.params) {
    return by_pair(setup, on_numbers(setup, Sign > 0 ? "+" : "−",
                                     [](double a, double b) { return a + Sign * b; }));
  }
  const bool wants_one_shift = setup.rules.add == AddFormula::one_shift;
  if (wants_one_shift && has_moderate_ratios(setup)) {
    return by_pair(setup, add_with_one_shift(setup, Sign));
  }
  Computation computation = by_pair(setup, add_in_fixed_point(setup, Sign));
  computation.doubt = wants_one_shift ? "the scales are too far apart for XNNPACK's formula" : "";
  return computation;
}

Computation prepare_mul(const Setup& setup) {
  if (!setup.output.params) {
    return by_pair(setup, on_numbers(setup, "×", [](double a, double b) { return a * b; }));
  }
  const Operand& a = setup.input(0);
  const Operand& b = setup.input(1);
  const float ratio = a.scale() * b.scale() / setup.output.scale();
  const bool in_floats =
      setup.rules.mul == ScaleFormula::float32 && ratio >= 0x1p-16F && ratio < 0x1p8F;
  const OutputGrid output = in_floats
                                ? OutputGrid(setup.output, bounds_of(setup), setup.rules.bounds)
                                : OutputGrid(setup);
  const FixedPoint multiplier = to_fixed_point(
      setup.rules.has_double_ratios ? static_cast<double>(a.scale()) * b.scale() / output.scale
                                    : ratio);
  const std::array zero_points = {a.zero_point(), b.zero_point()};
  return by_pair(setup, [=](double first, double second, Steps* steps) {
    const std::int64_t left = centred(first, zero_points[0], steps, "_a");
    const std::int64_t right = centred(second, zero_points[1], steps, "_b");
    if (steps != nullptr) {
      steps->push_back(
          make_step("product", "Multiply", "{0} × {1}", {whole("v_a", left), whole("v_b", right)},
                    whole("P", left * right), "The product counts steps of s_a × s_b."));
    }
    return in_floats ? output.finish(scale_float(left * right, ratio, steps), Ties::to_even, steps)
                     : output.finish(scale_fixed(left * right, multiplier, steps),
                                     Ties::away_from_zero, steps);
  });
}

constexpr AttributeInfo kBinaryAttributes[] = {kActivation};

constexpr Operator binary(std::string_view name, Computation (*prepare)(const Setup&)) noexcept {
  return {.name = name,
          .operands = "input, other",
          .attributes = kBinaryAttributes,
          .infer = infer_broadcast,
          .prepare = prepare};
}

}  // namespace

const Operator kAdd = binary("add", prepare_sum<1>);
const Operator kSub = binary("sub", prepare_sum<-1>);
const Operator kMul = binary("mul", prepare_mul);

}  // namespace zeropoint::ops
