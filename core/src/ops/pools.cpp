// average_pool and max_pool. Both work on codes as they are, and leave the padding out.

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/axes.hpp"
#include "ops/formula.hpp"
#include "ops/image_window.hpp"

namespace zeropoint::ops {
namespace {

Window pool_window(const Setup& setup) {
  const Shape& image = setup.input().shape;
  const Sides kernel = sides_of(setup, "kernel_size", Sides{2, 2});
  return {channels_first(image), kernel, geometry_over(setup, image, kernel, kernel)};
}

Shape infer_pool(const Setup& setup) {
  const Window window = pool_window(setup);
  return permuted(window.output_shape(window.channels()), to_channels_last());
}

struct Pooled {
  double sum = 0;
  double greatest = -std::numeric_limits<double>::infinity();
  double count = 0;
};

/// `reduce(pooled, are_codes, steps)` gives the output before its activation.
template <class Reduce>
Computation by_pooling(const Setup& setup, Reduce reduce) {
  setup.check_same_type();
  const Window window = pool_window(setup);
  std::optional<OutputGrid> grid;
  if (!is_float(setup.output.type)) {
    grid.emplace(setup);
  }
  Computation computation = by_element(
      setup,
      [=, shape = setup.output.shape, bounds = bounds_of(setup)](Inputs inputs, std::size_t flat,
                                                                 Steps* steps) -> double {
        const Pixel output(flat, shape);
        Pooled pooled;
        window.for_each_tap(
            output.position, [&](std::size_t /*tap*/, std::optional<std::size_t> at) {
              if (at) {
                const std::size_t pixel = output.batch * window.input_area() + *at;
                const double value = inputs[0][pixel * window.channels() + output.channel];
                pooled = {pooled.sum + value, std::max(pooled.greatest, value), pooled.count + 1};
              }
            });
        const double result = reduce(pooled, grid.has_value(), steps);
        return grid ? grid->clamp(result, steps)
                    : clamp_real(static_cast<float>(result), bounds, steps);
      });
  computation.cost = static_cast<double>(window.taps());
  return computation;
}

Computation prepare_average_pool(const Setup& setup) {
  Computation computation = by_pooling(setup, [](const Pooled& pooled, bool are_codes,
                                                 Steps* steps) {
    const double mean = pooled.sum / pooled.count;
    if (steps != nullptr) {
      steps->push_back(make_step("sum", "Sum the window", "Σ x", {},
                                 (are_codes ? steps::integer : float64)("S", pooled.sum),
                                 are_codes ? "The codes are added as they are, zero point and all."
                                           : "The values are added in double precision."));
      steps->push_back(make_step("rescale", "Divide", "{0} / {1}",
                                 {steps->back().result, steps::integer("n", pooled.count)},
                                 float64("u", mean), "The count leaves out any padding."));
      if (are_codes) {
        steps->push_back(
            steps::round_step(steps->back().result, std::round(mean), Ties::away_from_zero));
      }
    }
    return are_codes ? std::round(mean) : mean;
  });
  computation.doubt = is_float(setup.output.type) ? kFloatDoubt : "";
  return computation;
}

Computation prepare_max_pool(const Setup& setup) {
  return by_pooling(setup, [](const Pooled& pooled, bool are_codes, Steps* steps) {
    if (steps != nullptr) {
      steps->push_back(
          make_step("max", "Take the greatest", "max x", {},
                    (are_codes ? steps::integer : float32)("m", pooled.greatest),
                    concat("The window has ", pooled.count, " elements, besides any padding.")));
    }
    return pooled.greatest;
  });
}

constexpr AttributeInfo kPoolAttributes[] = {
    kActivation,
    kStride,
    kPadding,
    {"kernel_size", AttributeKind::integers,
     "A pool's window, and its stride by default (default 2)"}};

}  // namespace

const Operator kAveragePool = {.name = "average_pool",
                               .attributes = kPoolAttributes,
                               .infer = infer_pool,
                               .prepare = prepare_average_pool};
const Operator kMaxPool = {.name = "max_pool",
                           .attributes = kPoolAttributes,
                           .infer = infer_pool,
                           .prepare = prepare_max_pool};

}  // namespace zeropoint::ops
