// mean and argmax, which make each output of all the elements along some axes.

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/fixed_point.hpp"
#include "ops/formula.hpp"

namespace zeropoint::ops {
namespace {

/// The element `k` of the output `flat` lies at `kept(flat) + reduced(k)`.
struct Reduction {
  Reduction(const Shape& input, const Integers& axes) : kept(input), reduced(input) {
    std::fill(reduced.shape.begin(), reduced.shape.end(), 1);
    for (const std::int64_t given : axes) {
      const std::size_t axis = axis_in(given, input.size());
      is_reduced[axis] = true;
      kept.shape[axis] = 1;
      reduced.shape[axis] = input[axis];
    }
    count = element_count(reduced.shape);
    if (count == 0) {
      fail("it has no elements along the axes that it reduces");
    }
  }

  Shape output_shape(bool keeps_axes) const {
    Shape shape;
    for (std::size_t axis = 0; axis < kept.shape.size(); ++axis) {
      if (keeps_axes || !is_reduced[axis]) {
        shape.push_back(kept.shape[axis]);
      }
    }
    return shape;
  }

  Strides kept;
  Strides reduced;
  std::vector<bool> is_reduced = std::vector<bool>(kept.shape.size());
  std::size_t count;
};

Reduction mean_reduction(const Setup& setup) {
  return {setup.input().shape, setup.integers("axes", 1)};
}

Shape infer_mean(const Setup& setup) {
  return mean_reduction(setup).output_shape(setup.flag("keep_dims"));
}

using FromSum = std::function<double(double sum, Steps*)>;

/// TFLite's QuantizedMeanOrSum, which folds 1 / n into the multiplier.
FromSum mean_in_fixed_point(const Setup& setup, std::int64_t count) {
  const OutputGrid output(setup);
  FixedPoint multiplier = to_fixed_point(static_cast<double>(setup.input().scale()) / output.scale);
  const int log2 = 63 - std::countl_zero(static_cast<std::uint64_t>(count));
  const int gained = std::min({log2, 32, 31 + multiplier.shift});
  multiplier = {static_cast<std::int32_t>((std::int64_t{multiplier.multiplier} << gained) / count),
                multiplier.shift - gained};
  return [=, zero_point = setup.input().zero_point()](double sum, Steps* steps) {
    const std::int64_t centred_sum = static_cast<std::int64_t>(sum) - count * zero_point;
    if (centred_sum != saturate(centred_sum, 32)) {
      fail("the sum ", centred_sum, " overflows int32, as it does in TFLite");
    }
    if (steps != nullptr) {
      steps->push_back(
          make_step("accumulator", "Take out the zero point", "{0} − {1} × {2}",
                    {steps->back().result, whole("n", count), whole("z_x", zero_point)},
                    whole("acc", centred_sum), "The multiplier that follows has 1 / n in it."));
    }
    return output.finish(scale_fixed(centred_sum, multiplier, steps), Ties::away_from_zero, steps);
  };
}

/// XNNPACK's: a float32 multiplier on the raw sum, and both zero points in one addend.
FromSum mean_in_floats(const Setup& setup, std::int64_t count) {
  const OutputGrid output(setup);
  const float multiplier = setup.input().scale() / output.scale * (1 / static_cast<float>(count));
  const float addend = static_cast<float>(output.zero_point) -
                       static_cast<float>(count * setup.input().zero_point()) * multiplier;
  return [=](double sum, Steps* steps) {
    const float shifted = static_cast<float>(sum) * multiplier + addend;
    if (steps != nullptr) {
      steps->push_back(
          make_step("rescale", "Rescale", "{0} × {1} + {2}",
                    {steps->back().result, float32("m", multiplier), float32("c", addend)},
                    float32("u", shifted), "m is s_x / s_y / n, and c is z_y − n × z_x × m."));
      steps->push_back(
          steps::round_step(steps->back().result, std::round(shifted), Ties::away_from_zero));
    }
    return output.clamp(std::round(shifted), steps);
  };
}

FromSum mean_of_reals(std::int64_t count) {
  return [count](double sum, Steps* steps) {
    const double mean = sum / static_cast<double>(count);
    if (steps != nullptr) {
      steps->push_back(make_step("quotient", "Divide", "{0} / {1}",
                                 {steps->back().result, whole("n", count)}, float32("y", mean),
                                 "Only now is the result rounded to float32."));
    }
    return mean;
  };
}

Computation prepare_mean(const Setup& setup) {
  setup.check_same_type();
  const Reduction reduction = mean_reduction(setup);
  const auto count = static_cast<std::int64_t>(reduction.count);
  const bool is_real = is_float(setup.output.type);
  const FromSum from_sum = is_real ? mean_of_reals(count)
                           : setup.rules.mean == ScaleFormula::float32
                               ? mean_in_floats(setup, count)
                               : mean_in_fixed_point(setup, count);
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function
  Computation computation = by_element(setup, [=](Inputs inputs, std::size_t flat, Steps* steps) {
    const std::size_t first = reduction.kept(flat);
    double sum = 0;
    for (std::size_t k = 0; k < reduction.count; ++k) {
      sum += inputs[0][first + reduction.reduced(k)];
    }
    if (steps != nullptr) {
      steps->push_back(make_step("sum", "Sum", "Σ x", {},
                                 (is_real ? float64 : steps::integer)("S", sum),
                                 concat("There are ", count_of(reduction.count, "element"), ".")));
    }
    return from_sum(sum, steps);
  });
  computation.cost = static_cast<double>(count);
  computation.doubt = is_real ? kFloatDoubt : "";
  return computation;
}

Reduction argmax_reduction(const Setup& setup) {
  return {setup.input().shape, {axis_of(setup, -1, 1)}};
}

Shape infer_argmax(const Setup& setup) { return argmax_reduction(setup).output_shape(false); }

Computation prepare_argmax(const Setup& setup) {
  check_gives_indices(setup);
  const Reduction reduction = argmax_reduction(setup);
  Computation computation = by_element(setup, [=](Inputs inputs, std::size_t flat, Steps* steps) {
    const auto at = [&, first = reduction.kept(flat)](std::size_t k) {
      return inputs[0][first + reduction.reduced(k)];
    };
    std::size_t best = 0;
    for (std::size_t k = 1; k < reduction.count; ++k) {
      best = at(k) > at(best) ? k : best;
    }
    if (steps != nullptr) {
      steps->push_back(make_step(
          "argmax", "Find the greatest", "argmax x", {},
          steps::integer("i", static_cast<double>(best)),
          concat("The greatest is ", static_cast<float>(at(best)), ", and the first wins a tie.")));
    }
    return static_cast<double>(best);
  });
  computation.cost = static_cast<double>(reduction.count);
  return computation;
}

constexpr AttributeInfo kMeanAttributes[] = {
    kAxes, {"keep_dims", AttributeKind::flag, "Keep the input's number of axes"}};
constexpr AttributeInfo kArgmaxAttributes[] = {kAxis};

}  // namespace

const Operator kMean = {.name = "mean",
                        .operands = "input, indices",
                        .attributes = kMeanAttributes,
                        .infer = infer_mean,
                        .prepare = prepare_mean};
const Operator kArgmax = {.name = "argmax",
                          .operands = "input, indices",
                          .attributes = kArgmaxAttributes,
                          .gives = Gives::integers,
                          .infer = infer_argmax,
                          .prepare = prepare_argmax};

}  // namespace zeropoint::ops
