// add, sub, mul, div and pow, with broadcasting: on codes, on floats, and on the integers of sizes.

#include <algorithm>
#include <cmath>

#include "kernels/scalar/reference.hpp"
#include "ops/fixed_point.hpp"
#include "ops/formula.hpp"
#include "ops/memory_layout.hpp"
#include "ops/port_parts.hpp"
#include "ops/sums.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

Shape infer_broadcast(const Setup& setup) {
  return broadcast_shape(setup.input(0).shape, setup.input(1).shape);
}

struct Operation {
  /// For its step.
  const char* sign;
  double (*apply)(double, double);
  std::optional<kernels::Arithmetic> in_vectors = {};
};

/// One float32 operation, or one on integers that have no scale.
Computation on_numbers(const Setup& setup, Operation operation) {
  const ValueType type = setup.output.type;
  const auto element = [=, bounds = bounds_of(setup)](double a, double b, Steps* steps) {
    const double exact = operation.apply(a, b);
    if (!holds(type, exact)) {
      fail(a, " ", operation.sign, " ", b, " overflows ", type_name(type));
    }
    const auto quantity = is_float(type) ? float32 : steps::integer;
    if (steps != nullptr) {
      steps->push_back(make_step("compute", "Compute", concat("{0} ", operation.sign, " {1}"),
                                 {quantity("a", a), quantity("b", b)}, quantity("y", exact),
                                 "These are plain numbers, with no scale."));
    }
    return is_float(type) ? clamp_real(static_cast<float>(exact), bounds, steps)
                          : std::min<double>(std::max<double>(exact, bounds[0]), bounds[1]);
  };
  Computation computation = by_pair(setup, {element});
  if (operation.in_vectors) {
    combine_in_vectors(setup, *operation.in_vectors, computation);
    computation.describe_port = [arithmetic = *operation.in_vectors](const Setup& own, Port& port) {
      if (own.output.type != ValueType::float32) {
        fail("it works on plain integers");
      }
      constexpr std::array kNames = {"adds", "subtracts", "multiplies", "divides"};
      port.kind = "arithmetic";
      port.operands = {0, 1};
      port.switch_on(kNames.at(static_cast<std::size_t>(arithmetic)));
      add_broadcasting(port, own);
      port.add("output_min", bounds_of(own)[0]);
      port.add("output_max", bounds_of(own)[1]);
    };
  }
  return computation;
}

/// What a kernel needs for on_reals, for the elements inside ATen's vector loop or outside it.
kernels::CodePair real_pair(const Setup& setup, kernels::Arithmetic operation,
                            const OutputGrid& output, bool fuses) {
  using kernels::CodePairKind;
  kernels::CodePair constants =
      code_pair(setup,
                operation == kernels::Arithmetic::multiply ? CodePairKind::real_product
                                                           : CodePairKind::real_sum,
                output);
  constants.fuses = fuses;
  constants.divides = setup.rules.rule.quantize.scaling == Scaling::divide;
  constants.factors[2] = constants.divides ? output.scale : 1 / output.scale;
  for (std::size_t which = 0; which < 2; ++which) {
    const Operand& operand = setup.input(which);
    const bool is_negated = which == 1 && operation == kernels::Arithmetic::subtract;
    constants.factors[which] = is_negated ? -operand.scale() : operand.scale();
    constants.addends[which] = constants.factors[which] * -static_cast<float>(operand.zero_point());
    constants.origins[which] = fuses ? constants.flip : constants.origins[which];
  }
  return constants;
}

/// Where each run of elements ends. The first is inside the loop, the next outside, and so on.
void add_runs(Port& port, const VectorLoop& loop, std::size_t size) {
  std::vector<std::int32_t> ends;
  for (std::size_t flat = 0; flat <= size; ++flat) {
    if (flat == size || loop.takes(flat) != (ends.size() % 2 == 0)) {
      ends.push_back(static_cast<std::int32_t>(flat));
    }
  }
  if (ends.size() != 2 || ends[0] != 0) {
    port.switch_on("by_runs");
    port.add("run_end", std::move(ends));
  }
}

/// The same operation on codes, through reals.
Computation on_reals(const Setup& setup, Operation operation, const VectorLoop& loop = {}) {
  const QuantizeRule rule = setup.rules.rule.quantize;
  const OutputGrid output(setup.output, bounds_of(setup), rule);
  Computation computation = by_placed_pair(
      setup, [=, left = RealInput(setup.input(0), "_a"), right = RealInput(setup.input(1), "_b")](
                 double first, double second, std::size_t flat, Steps* steps) {
        const bool in_vectors = loop.takes(flat);
        const float a = left(first, in_vectors, steps);
        const float b = right(second, in_vectors, steps);
        const auto x = static_cast<float>(operation.apply(a, b));
        if (steps != nullptr) {
          steps->push_back(make_step("compute", "Compute", concat("{0} ", operation.sign, " {1}"),
                                     {float32("x_a", a), float32("x_b", b)}, float32("x", x),
                                     "This is the real result, as a float32."));
        }
        return output.quantize(x, rule, steps);
      });
  computation.remark = loop.remark();
  if (operation.in_vectors && operation.in_vectors != kernels::Arithmetic::divide &&
      rule.ties == Ties::to_even && rule.order == ZeroPointOrder::after_rounding) {
    Computation inside;
    Computation outside;
    combine_in_vectors(setup, real_pair(setup, *operation.in_vectors, output, true), inside);
    combine_in_vectors(setup, real_pair(setup, *operation.in_vectors, output, false), outside);
    computation.describe_port = [=, arithmetic = *operation.in_vectors](const Setup& own,
                                                                        Port& port) {
      add_pair(port, own, real_pair(own, arithmetic, output, false));
      add_runs(port, loop, own.output.size());
    };
    if (inside.run) {
      loop.choose_runs(inside, outside, computation);
    }
  }
  return computation;
}

/// Whether each input's scale is at least `least` times the output's, and under 256 times.
bool has_moderate_ratios(const Setup& setup, float least) {
  const auto is_moderate = [&](std::size_t operand) {
    const float ratio = setup.input(operand).scale() / setup.output.scale();
    return ratio >= least && ratio < 0x1p8F;
  };
  return is_moderate(0) && is_moderate(1);
}

/// ONNX Runtime swaps the operands where the first alone is the same all along the last axis.
Computation add_as_mlas(const Setup& setup) {
  const Shape& shape = setup.output.shape;
  const Integers steps = Strides(setup.input().shape).broadcast_to(shape).steps;
  std::size_t last = shape.size();
  while (last > 0 && shape[last - 1] == 1) {
    --last;
  }
  const bool swaps = last == 0 || steps[last - 1] == 0;
  Computation computation = by_pair(setup, add_with_fused_ratios(setup, swaps), swaps);
  if (const std::size_t size = setup.input().size();
      shape.size() > 2 && size > 1 && size < setup.output.size()) {
    computation.doubt = "the first operand is broadcast, and the engine may reorder its axes";
  }
  return computation;
}

template <int Sign>
Computation prepare_sum(const Setup& setup) {
  const Operation operation = {Sign > 0 ? "+" : "−",
                               [](double a, double b) { return a + Sign * b; },
                               Sign > 0 ? kernels::Arithmetic::add : kernels::Arithmetic::subtract};
  setup.check_same_type(2);
  if (!setup.output.params) {
    return on_numbers(setup, operation);
  }
  AddFormula formula = setup.rules.add;
  const bool broadcasts = setup.input(0).shape != setup.input(1).shape;
  if (formula == AddFormula::fused_ratios) {
    return Sign > 0 && setup.qdq() != QdqFate::unfused ? add_as_mlas(setup)
                                                       : on_reals(setup, operation);
  }
  // PyTorch hands QNNPACK and XNNPACK only operands of one shape.
  if (broadcasts && setup.rules.activation != ActivationFormula::integers) {
    formula = AddFormula::reals;
  }
  if (formula == AddFormula::reals) {
    Computation computation = on_reals(setup, operation, VectorLoop(setup, 2));
    if (setup.input().shape != setup.output.shape) {
      computation.doubt = "the first operand is broadcast, and the engine lays the sum out anew";
    }
    return computation;
  }
  const bool ties_go_away = formula == AddFormula::one_shift_away;
  if (formula != AddFormula::fixed_point &&
      has_moderate_ratios(setup, ties_go_away ? 0x1p-14F : 0x1p-10F)) {
    return by_pair(setup, add_with_one_shift(setup, Sign, ties_go_away));
  }
  Computation computation = by_pair(setup, add_in_fixed_point(setup, Sign));
  if (formula != AddFormula::fixed_point) {
    computation.doubt = "the scales are too far apart for the engine's formula";
  }
  return computation;
}

Computation prepare_mul(const Setup& setup) {
  const Operation operation = {"×", [](double a, double b) { return a * b; },
                               kernels::Arithmetic::multiply};
  setup.check_same_type(2);
  if (!setup.output.params || setup.qdq() == QdqFate::unfused) {
    return setup.output.params ? on_reals(setup, operation) : on_numbers(setup, operation);
  }
  const Operand& a = setup.input(0);
  const Operand& b = setup.input(1);
  const bool is_delegated = setup.rules.delegates_mul && setup.output.zero_point() < INT8_MAX;
  MulFormula formula = is_delegated ? MulFormula::float32 : setup.rules.mul;
  const float ratio = formula == MulFormula::reciprocal
                          ? a.scale() * b.scale() * (1 / setup.output.scale())
                          : a.scale() * b.scale() / setup.output.scale();
  // XNNPACK leaves any other ratio to TFLite's own kernel.
  if (formula == MulFormula::float32 && !(ratio >= 0x1p-16F && ratio < 0x1p8F)) {
    formula = MulFormula::fixed_point;
  }
  const OutputGrid output = formula == MulFormula::fixed_point
                                ? OutputGrid(setup)
                                : OutputGrid(setup.output, bounds_of(setup), setup.rules.bounds);
  const FixedPoint multiplier = to_fixed_point(
      setup.rules.has_double_ratios ? static_cast<double>(a.scale()) * b.scale() / output.scale
                                    : ratio);
  const std::array zero_points = {a.zero_point(), b.zero_point()};
  const std::int32_t raised = raise_of(setup);
  const auto element = [=](double first, double second, Steps* steps) {
    const std::int64_t left = centred(first, zero_points[0], steps, "_a");
    const std::int64_t right = centred(second, zero_points[1], steps, "_b");
    if (steps != nullptr) {
      steps->push_back(
          make_step("product", "Multiply", "{0} × {1}", {whole("v_a", left), whole("v_b", right)},
                    whole("P", left * right), "The product counts steps of s_a × s_b."));
    }
    if (formula == MulFormula::fixed_point) {
      return output.finish(scale_fixed(left * right, multiplier, steps), Ties::away_from_zero,
                           steps);
    }
    const float scaled = scale_float(left * right, ratio, steps);
    return formula == MulFormula::shifted
               ? output.finish_shifted(scaled, Ties::to_even, steps, raised)
               : output.finish(scaled, Ties::to_even, steps);
  };
  kernels::CodePair constants =
      code_pair(setup,
                formula == MulFormula::fixed_point ? kernels::CodePairKind::fixed_product
                                                   : kernels::CodePairKind::float_product,
                output);
  constants.multipliers[2] = multiplier.multiplier;
  constants.shifts[2] = multiplier.shift;
  constants.factors[2] = ratio;
  constants.result_origin = formula == MulFormula::shifted ? output.zero_point + raised : 0;
  constants.addends[0] = static_cast<float>(constants.result_origin);
  Computation computation = by_pair(setup, {element, constants});
  if (const auto is_laid_out = prefers_channels_last(a) ? is_channels_last : is_row_major;
      is_delegated && !(is_laid_out(a) && is_laid_out(b))) {
    computation.doubt = kLayoutDoubt;
  }
  return computation;
}

Computation prepare_div(const Setup& setup) {
  setup.check_same_type(2);
  Operation operation = {"/", [](double a, double b) { return a / b; },
                         kernels::Arithmetic::divide};
  if (setup.output.params) {
    return on_reals(setup, operation);
  }
  if (!is_float(setup.output.type)) {
    operation.apply = setup.flag("rounds_down")
                          ? +[](double a, double b) { return std::floor(a / b); }
                          : +[](double a, double b) { return std::trunc(a / b); };
  }
  return on_numbers(setup, operation);
}

Computation prepare_pow(const Setup& setup) {
  setup.check_same_type();
  const Operation operation = {"^", [](double a, double b) { return std::pow(a, b); }};
  Computation computation =
      setup.output.params ? on_reals(setup, operation) : on_numbers(setup, operation);
  const Operand& exponent = setup.input(1);
  if (exponent.constant != nullptr && exponent.size() == 1 && (*exponent.constant)[0] == 2) {
    combine_in_vectors(setup, kernels::Arithmetic::multiply, computation, {0, 0});
  }
  computation.doubt = kFloatDoubt;
  return computation;
}

/// The layout of the first operand that is as large as the output, or for codes of the first.
Integers lay_out_binary(const Setup& setup) {
  Setup leading = setup;
  if (!setup.output.params && setup.input().shape != setup.output.shape) {
    leading.inputs = {setup.inputs[1]};
  }
  return lay_out_like_input(leading);
}

constexpr AttributeInfo kBinaryAttributes[] = {kActivation};

constexpr AttributeInfo kDivAttributes[] = {
    {"rounds_down", AttributeKind::flag, "Round a quotient of integers down, not towards zero"}};

constexpr Operator binary(std::string_view name, Computation (*prepare)(const Setup&),
                          std::span<const AttributeInfo> attributes = kBinaryAttributes) noexcept {
  return {.name = name,
          .operands = "input, other",
          .attributes = attributes,
          .infer = infer_broadcast,
          .prepare = prepare,
          .lay_out = lay_out_binary};
}

}  // namespace

const Operator kAdd = binary("add", prepare_sum<1>);
const Operator kSub = binary("sub", prepare_sum<-1>);
const Operator kMul = binary("mul", prepare_mul);
const Operator kDiv = binary("div", prepare_div, kDivAttributes);
const Operator kPow = binary("pow", prepare_pow, {});

}  // namespace zeropoint::ops
