// mean, sum and argmax, which make each output of all the elements along some axes.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/context_state.hpp"
#include "ops/averages.hpp"
#include "ops/fixed_point.hpp"
#include "ops/formula.hpp"
#include "ops/memory_layout.hpp"
#include "ops/pool_runs.hpp"
#include "ops/port_parts.hpp"
#include "ops/through_reals.hpp"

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

  /// The elements after the reduced axes, if those are neighbours.
  std::optional<std::size_t> inner() const {
    const auto first = std::find(is_reduced.begin(), is_reduced.end(), true);
    const auto end = std::find(first, is_reduced.end(), false);
    return std::find(end, is_reduced.end(), true) == is_reduced.end()
               ? std::optional(element_count(
                     Shape(kept.shape.begin() + (end - is_reduced.begin()), kept.shape.end())))
               : std::nullopt;
  }

  Strides kept;
  Strides reduced;
  std::vector<bool> is_reduced = std::vector<bool>(kept.shape.size());
  std::size_t count;
};

void add_lines(Port& port, const Setup& setup, const Reduction& reduction) {
  const std::optional<std::size_t> step = reduction.inner();
  if (!step) {
    fail("the axes that it reduces are not neighbours");
  }
  port.add("lines", setup.output.size());
  port.add("length", reduction.count);
  port.add("step", *step);
}

/// With no axes named, it is over all.
Reduction mean_reduction(const Setup& setup) {
  Integers all(setup.input().shape.size());
  std::iota(all.begin(), all.end(), 0);
  return {setup.input().shape, setup.find_integers("axes", 1).value_or(all)};
}

Shape infer_mean(const Setup& setup) {
  return mean_reduction(setup).output_shape(setup.flag("keep_dims"));
}

/// Over rows of floats. Several are summed side by side, since each sum waits on its last addition.
Run reduce_rows(std::size_t rows, Summed summed, const AverageOf& average) {
  return [=](Context& context, Inputs inputs, Buffer output) {
    constexpr std::size_t kTogether = 8;
    const auto length = static_cast<std::size_t>(summed.count);
    share_out(context, rows, static_cast<double>(length),
              [&](std::size_t begin, std::size_t end, Scratch&) {
                for (std::size_t first = begin; first < end; first += kTogether) {
                  std::array<const float*, kTogether> starts{};
                  for (std::size_t i = 0; i < kTogether; ++i) {
                    starts[i] = inputs[0].as<float>() + std::min(first + i, end - 1) * length;
                  }
                  std::array<double, kTogether> sums{};
                  for (std::size_t k = 0; k < length; ++k) {
                    for (std::size_t i = 0; i < kTogether; ++i) {
                      sums[i] += starts[i][k];
                    }
                  }
                  for (std::size_t row = first; row < std::min(first + kTogether, end); ++row) {
                    output.set(row,
                               average({sums[row - first], summed.count, summed.divisor}, nullptr));
                  }
                }
              });
  };
}

Computation by_reduction(const Setup& setup, const AverageOf& average, bool divides = true) {
  const Reduction reduction = mean_reduction(setup);
  const auto count = static_cast<std::int64_t>(reduction.count);
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function
  Computation computation = by_element(setup, [=](Inputs inputs, std::size_t flat, Steps* steps) {
    const std::size_t first = reduction.kept(flat);
    Summed summed{0, count, divides ? count : 1};
    for (std::size_t k = 0; k < reduction.count; ++k) {
      summed.sum += inputs[0][first + reduction.reduced(k)];
    }
    return average(summed, steps);
  });
  computation.cost = static_cast<double>(count);
  computation.doubt = is_float(setup.output.type) ? kFloatDoubt : "";
  computation.describe_port = [=](const Setup& own, Port& port) {
    port.kind = "mean";
    add_lines(port, own, reduction);
    port.add("lowest", -flip_of(own.output.type));
    port.add("thresholds", thresholds_of(own, average, {0, count, divides ? count : 1}));
  };
  const std::optional<std::size_t> inner = reduction.inner();
  if (inner == 1U && is_float(setup.output.type) && setup.vectors() != nullptr) {
    computation.run = reduce_rows(setup.output.size(), {0, count, divides ? count : 1}, average);
  } else if (inner && pools_in_vectors(setup, computation.cost)) {
    const Shape& shape = setup.input().shape;
    if (*inner > 1) {
      computation.run = mean_run(setup, reduction.count, *inner, average);
    } else if (reduction.is_reduced == std::vector{false, false, true, true} &&
               setup.output.shape.size() == 4) {
      run_on_pixels(setup, false, mean_run(setup, reduction.count, shape[1], average), computation);
    }
  }
  return computation;
}

/// ATen's cascade sum of fewer than 256 floats: each 16 in order, and then those totals.
template <class Element>
float cascade_sum(std::size_t count, Element element) {
  float totals = 0;
  float sum = 0;
  for (std::size_t k = 0; k < count; ++k) {
    sum += element(k);
    if (k % 16 == 15) {
      totals += std::exchange(sum, 0.0F);
    }
  }
  return sum + totals;
}

/// PyTorch dequantizes a channels-last image to take its mean. Channels beyond its widest vectors
/// deal their pixels round four sums.
Computation mean_of_channels_last(const Setup& setup) {
  const Shape& shape = setup.input().shape;
  const std::size_t channels = shape[1];
  const std::size_t count = shape[2] * shape[3];
  const std::size_t in_vectors = channels < 8 ? channels / 4 * 4 : channels / 32 * 32;
  Computation computation = by_element(
      setup, [=, input = RealInput(setup.input()), output = OutputGrid(setup),
              rule = setup.rules.rule.quantize](Inputs inputs, std::size_t flat, Steps* steps) {
        const auto at = [&](std::size_t k) {
          return input(inputs[0][flat * count + k], false, nullptr);
        };
        const std::size_t lanes = flat % channels < in_vectors ? 1 : 4;
        const auto lane_sum = [&](std::size_t lane) {
          return cascade_sum(count / lanes, [&](std::size_t k) { return at(k * lanes + lane); });
        };
        float sum = lane_sum(0);
        for (std::size_t k = count / lanes * lanes; k < count; ++k) {
          sum += at(k);
        }
        for (std::size_t lane = 1; lane < lanes; ++lane) {
          sum += lane_sum(lane);
        }
        return quantize_average(output, rule, sum, static_cast<std::int64_t>(count), steps);
      });
  computation.cost = static_cast<double>(count);
  return computation;
}

Computation prepare_mean(const Setup& setup) {
  setup.check_same_type();
  if (is_float(setup.output.type)) {
    return by_reduction(setup, average_of_reals(setup));
  }
  const AverageFormula formula = setup.rules.average;
  if (formula == AverageFormula::fixed_point || formula == AverageFormula::float_mean) {
    return by_reduction(setup, formula == AverageFormula::fixed_point
                                   ? average_in_fixed_point(setup)
                                   : average_with_addend(setup));
  }
  const Operand& input = setup.input();
  if (formula == AverageFormula::reals || input.params != setup.output.params) {
    return through_reals(setup, prepare_mean);
  }
  const Reduction reduction = mean_reduction(setup);
  const std::vector<bool>& is_reduced = reduction.is_reduced;
  // QNNPACK is asked only for these very numbers.
  if (formula == AverageFormula::one_multiplier && input.shape.size() == 4 &&
      setup.find_integers("axes", 1) == Integers{2, 3}) {
    return by_reduction(setup, average_with_multiplier(setup));
  }
  if (is_row_major(input) && std::is_sorted(is_reduced.begin(), is_reduced.end())) {
    return by_reduction(setup, average_as_aten(setup, AtenAverage::mean));
  }
  return prefers_channels_last(input) && reduction.count < 256 && input.shape[1] > 1 &&
                 is_reduced == std::vector{false, false, true, true}
             ? mean_of_channels_last(setup)
             : through_reals(setup, prepare_mean);
}

Computation prepare_total(const Setup& setup) {
  setup.check_same_type();
  if (!setup.output.params && !is_float(setup.output.type)) {
    fail("it takes floats or codes, not ", type_name(setup.output.type));
  }
  return setup.output.params ? through_reals(setup, prepare_total)
                             : by_reduction(setup, average_of_reals(setup), false);
}

Reduction argmax_reduction(const Setup& setup) {
  return {setup.input().shape, {axis_of(setup, -1, 1)}};
}

Shape infer_argmax(const Setup& setup) {
  return argmax_reduction(setup).output_shape(setup.flag("keep_dims"));
}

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
  computation.describe_port = [](const Setup& own, Port& port) {
    port.kind = "argmax";
    add_lines(port, own, argmax_reduction(own));
  };
  if (setup.vectors() != nullptr) {
    computation.run = [count = reduction.count, inner = reduction.inner().value_or(1),
                       size = setup.output.size()](Context&, Inputs inputs, Buffer output) {
      inputs[0].visit([&](const auto* all) {
        for (std::size_t flat = 0; flat < size; ++flat) {
          const auto* const first = all + flat / inner * count * inner + flat % inner;
          std::size_t best = 0;
          auto greatest = *first;
          for (std::size_t k = 1; k < count; ++k) {
            best = first[k * inner] > greatest ? k : best;
            greatest = std::max(greatest, first[k * inner]);
          }
          output.set(flat, static_cast<double>(best));
        }
      });
    };
  }
  return computation;
}

constexpr AttributeInfo kMeanAttributes[] = {kAxes, kKeepDims};
constexpr AttributeInfo kArgmaxAttributes[] = {kAxis, kKeepDims};

}  // namespace

const Operator kMean = {.name = "mean",
                        .operands = "input, indices",
                        .attributes = kMeanAttributes,
                        .infer = infer_mean,
                        .prepare = prepare_mean};
const Operator kSum = {.name = "sum",
                       .operands = "input, indices",
                       .attributes = kMeanAttributes,
                       .infer = infer_mean,
                       .prepare = prepare_total};
const Operator kArgmax = {.name = "argmax",
                          .operands = "input, indices",
                          .attributes = kArgmaxAttributes,
                          .gives = Gives::integers,
                          .infer = infer_argmax,
                          .prepare = prepare_argmax};

}  // namespace zeropoint::ops
