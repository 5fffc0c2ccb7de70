// concat, stack and pad, which put tensors side by side, or beside a filling.

#include <algorithm>
#include <cmath>

#include "ops/formula.hpp"

namespace zeropoint::ops {
namespace {

/// stack is concat along an axis that each operand first gains.
template <bool AddsAxis>
Shape part_shape(const Setup& setup, std::size_t operand, std::size_t axis) {
  Shape shape = setup.input(operand).shape;
  if (AddsAxis && axis <= shape.size()) {
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  }
  return shape;
}

template <bool AddsAxis>
std::size_t joining_axis(const Setup& setup) {
  return axis_in(setup.integer("axis", 0), setup.input().shape.size() + (AddsAxis ? 1 : 0));
}

template <bool AddsAxis>
Shape infer_joining(const Setup& setup) {
  const std::size_t axis = joining_axis<AddsAxis>(setup);
  Shape joined = part_shape<AddsAxis>(setup, 0, axis);
  for (std::size_t operand = 1; operand < setup.inputs.size(); ++operand) {
    Shape part = part_shape<AddsAxis>(setup, operand, axis);
    const std::size_t length = axis < part.size() ? std::exchange(part[axis], joined[axis]) : 0;
    if (part != joined || length > INT32_MAX - std::min<std::size_t>(joined[axis], INT32_MAX)) {
      fail("the shapes ", setup.input().shape, " and ", setup.input(operand).shape,
           " cannot be joined along axis ", axis);
    }
    joined[axis] += length;
  }
  return joined;
}

/// TFLite's ConcatenationWithScaling, which it has for uint8 alone.
double to_joined_grid(double code, const Operand& part, const OutputGrid& output, Steps* steps) {
  const float ratio = part.scale() * (1 / output.scale);
  const float addend = static_cast<float>(-part.zero_point()) * ratio;
  const float scaled = static_cast<float>(code) * ratio + addend;
  if (steps != nullptr) {
    steps->push_back(make_step("rescale", "Rescale", "{0} × {1} + {2}",
                               {steps->back().result, float32("m", ratio), float32("c", addend)},
                               float32("u", scaled),
                               "m is the ratio of the scales, and c is −z × m."));
  }
  return output.finish(scaled, Ties::away_from_zero, steps);
}

template <bool AddsAxis>
Computation prepare_joining(const Setup& setup) {
  setup.check_same_type(setup.inputs.size());
  if (setup.text("activation", "none") != "none") {
    fail("it has a fused activation, which TFLite refuses here");
  }
  const std::size_t axis = joining_axis<AddsAxis>(setup);
  const auto inner = static_cast<std::size_t>(Strides(setup.output.shape).steps[axis]);
  std::vector<Operand> parts;
  // Where each part starts within one row, which runs over the axis and all that follow it.
  std::vector<std::size_t> starts = {0};
  std::optional<OutputGrid> grid;
  for (std::size_t operand = 0; operand < setup.inputs.size(); ++operand) {
    const Operand& part = parts.emplace_back(setup.input(operand));
    starts.push_back(starts.back() + part_shape<AddsAxis>(setup, operand, axis)[axis] * inner);
    if (part.params != setup.output.params) {
      if (part.type != ValueType::uint8 || AddsAxis) {
        fail(
            "its operands and its output have different scales or zero points, which TFLite "
            "refuses");
      }
      grid.emplace(setup);
    }
  }
  return by_element(
      setup, [=, params = setup.output.params](Inputs inputs, std::size_t flat, Steps* steps) {
        const std::size_t within = flat % starts.back();
        const auto operand = static_cast<std::size_t>(
            std::upper_bound(starts.begin(), starts.end(), within) - starts.begin() - 1);
        const std::size_t row = starts[operand + 1] - starts[operand];
        const Source source{operand, flat / starts.back() * row + within - starts[operand]};
        const double value = inputs[operand][source.flat];
        if (steps != nullptr) {
          steps->push_back(copy_step(parts[operand], source, value));
        }
        return grid && parts[operand].params != params
                   ? to_joined_grid(value, parts[operand], *grid, steps)
                   : value;
      });
}

Integers pads_of(const Setup& setup) {
  Integers pads = setup.integers("pads", 1);
  if (pads.size() != 2 * setup.input().shape.size() ||
      std::any_of(pads.begin(), pads.end(),
                  [](std::int64_t pad) { return pad < 0 || pad > INT16_MAX; })) {
    fail("its pads must be two numbers for each axis, from 0 to ", INT16_MAX);
  }
  return pads;
}

Shape infer_pad(const Setup& setup) {
  const Integers pads = pads_of(setup);
  Shape shape = setup.input().shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] += static_cast<std::size_t>(pads[2 * axis] + pads[2 * axis + 1]);
  }
  return shape;
}

Computation prepare_pad(const Setup& setup) {
  setup.check_same_type();
  const bool has_filling = setup.has(2);
  if (has_filling && (setup.input(2).size() != 1 || setup.input(2).type != setup.output.type)) {
    fail("it must be padded with one number of its own type");
  }
  const double zero = setup.output.params ? setup.output.zero_point() : 0;
  return by_element(
      setup, [=, pads = pads_of(setup), input = setup.input(), shape = setup.output.shape](
                 Inputs inputs, std::size_t flat, Steps* steps) {
        Source source;
        std::size_t step = 1;
        for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) {
          // Before the input this wraps around, and so fails the same test as after it.
          const std::size_t index = flat % shape[axis] - static_cast<std::size_t>(pads[2 * axis]);
          if (index >= input.shape[axis]) {
            const double filling = has_filling ? inputs[2][0] : zero;
            if (steps != nullptr) {
              const auto quantity = is_float(input.type) ? float32 : steps::integer;
              steps->push_back(
                  make_step("fill", "Pad", "{0}", {quantity("p", filling)}, quantity("y", filling),
                            has_filling ? "This lies in the padding."
                                        : "This lies in the padding, which stands for real zero."));
            }
            return filling;
          }
          source.flat += index * step;
          step *= input.shape[axis];
        }
        if (steps != nullptr) {
          steps->push_back(copy_step(input, source, inputs[0][source.flat]));
        }
        return inputs[0][source.flat];
      });
}

constexpr AttributeInfo kJoiningAttributes[] = {kAxis};
constexpr AttributeInfo kPadAttributes[] = {
    {"pads", AttributeKind::integers, "The padding before and after each axis in turn"}};

}  // namespace

const Operator kConcat = {.name = "concat",
                          .operands = "input, ...",
                          .attributes = kJoiningAttributes,
                          .infer = infer_joining<false>,
                          .prepare = prepare_joining<false>};
const Operator kStack = {.name = "stack",
                         .operands = "input, ...",
                         .attributes = kJoiningAttributes,
                         .infer = infer_joining<true>,
                         .prepare = prepare_joining<true>};
const Operator kPad = {.name = "pad",
                       .operands = "input, indices, filling",
                       .attributes = kPadAttributes,
                       .infer = infer_pad,
                       .prepare = prepare_pad};

}  // namespace zeropoint::ops
