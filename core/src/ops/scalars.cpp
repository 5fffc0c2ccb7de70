// add_scalar and mul_scalar, PyTorch's operators for codes and one real number. It gives their
// outputs parameters of their own, so that the codes mostly stay as they are.

#include <cmath>

#include "ops/formula.hpp"
#include "ops/memory_layout.hpp"

namespace zeropoint::ops {
namespace {

Computation prepare_add_scalar(const Setup& setup) {
  setup.check_same_type();
  const OutputGrid output(setup);
  const double scalar = setup.number("scalar", 0);
  const double addend = std::nearbyint(scalar / setup.input().grid().scale());
  if (!(std::fabs(addend) < 0x1p30)) {
    fail("its scalar, ", scalar, ", is too many of the input's steps");
  }
  const float multiplier = setup.input().scale() * (1 / output.scale);
  return by_value(setup, [=, zero_point = setup.input().zero_point()](double code, Steps* steps) {
    const std::int64_t sum = centred(code, zero_point, steps) + static_cast<std::int64_t>(addend);
    if (steps != nullptr) {
      steps->push_back(
          make_step("sum", "Add", "{0} + {1}", {steps->back().result, steps::integer("c", addend)},
                    whole("S", sum), "c is the scalar, rounded to the input's steps."));
    }
    return output.finish(scale_float(sum, multiplier, steps), Ties::to_even, steps);
  });
}

Computation prepare_mul_scalar(const Setup& setup) {
  setup.check_same_type();
  const auto multiplier = static_cast<float>(
      setup.number("scalar", 1) * setup.input().grid().scale() / setup.output.grid().scale());
  return by_value(setup, [=, output = OutputGrid(setup), zero_point = setup.input().zero_point()](
                             double code, Steps* steps) {
    return output.finish(scale_float(centred(code, zero_point, steps), multiplier, steps),
                         Ties::to_even, steps);
  });
}

constexpr AttributeInfo kScalarAttributes[] = {
    kActivation, {"scalar", AttributeKind::number, "The real number to add, or to multiply by"}};

}  // namespace

const Operator kAddScalar = {.name = "add_scalar",
                             .attributes = kScalarAttributes,
                             .infer = shape_of_input,
                             .prepare = prepare_add_scalar,
                             .lay_out = lay_out_like_input};
const Operator kMulScalar = {.name = "mul_scalar",
                             .attributes = kScalarAttributes,
                             .infer = shape_of_input,
                             .prepare = prepare_mul_scalar,
                             .lay_out = lay_out_like_input};

}  // namespace zeropoint::ops
