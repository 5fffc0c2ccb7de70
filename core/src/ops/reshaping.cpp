// The operators that leave every element where it is in memory, and the one that gives a shape.

#include <algorithm>

#include "ops/formula.hpp"

namespace zeropoint::ops {
namespace {

Shape infer_reshape(const Setup& setup) {
  // As in TFLite, an operand counts only if it is a list.
  const bool has_list = setup.has(1) && setup.input(1).shape.size() == 1;
  const Integers lengths = has_list ? setup.integers("", 1) : setup.integers("shape");
  const auto free = std::find(lengths.begin(), lengths.end(), -1);
  Shape shape;
  for (auto length = lengths.begin(); length != lengths.end(); ++length) {
    if (*length < 0 && length != free) {
      fail("its shape may have one -1, and no other negative length");
    }
    shape.push_back(length == free ? 1 : static_cast<std::size_t>(*length));
  }
  const std::size_t size = setup.input().size();
  if (free != lengths.end()) {
    shape[free - lengths.begin()] = size / std::max<std::size_t>(element_count(shape), 1);
  }
  if (element_count(shape) != size) {
    fail("a tensor of shape ", setup.input().shape, " cannot take the shape [",
         join(lengths, [](std::int64_t length) { return concat(length); }), "]");
  }
  return shape;
}

Shape infer_flatten(const Setup& setup) {
  const Shape& input = setup.input().shape;
  const auto first =
      input.begin() + static_cast<std::ptrdiff_t>(axis_in(setup.integer("axis", 1), input.size()));
  Shape shape(input.begin(), first);
  shape.push_back(element_count(Shape(first, input.end())));
  return shape;
}

Shape infer_squeeze(const Setup& setup) {
  const Shape& input = setup.input().shape;
  const Integers axes = setup.find_integers("axes").value_or(Integers{});
  Shape shape;
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    const bool is_named = std::any_of(axes.begin(), axes.end(), [&](std::int64_t each) {
      return axis_in(each, input.size()) == axis;
    });
    if (is_named && input[axis] != 1) {
      fail("axis ", axis, " of ", input, " cannot be squeezed, since its length is not 1");
    }
    if (axes.empty() ? input[axis] != 1 : !is_named) {
      shape.push_back(input[axis]);
    }
  }
  return shape;
}

Shape infer_unsqueeze(const Setup& setup) {
  Shape shape = setup.input().shape;
  const std::size_t axis = axis_in(axis_of(setup, 0, 1), shape.size() + 1);
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  return shape;
}

Computation prepare_reshaping(const Setup& setup) {
  return by_copy(setup, [](Inputs /*inputs*/, std::size_t flat) { return Source{0, flat}; });
}

Shape infer_shape(const Setup& setup) { return {setup.input().shape.size()}; }

Computation prepare_shape(const Setup& setup) {
  check_gives_indices(setup);
  return by_element(
      setup, [shape = setup.input().shape](Inputs /*inputs*/, std::size_t axis, Steps* steps) {
        const auto length = static_cast<double>(shape[axis]);
        if (steps != nullptr) {
          steps->push_back(make_step("length", "Take a length", "{0}",
                                     {steps::integer("n", length)}, steps::integer("y", length),
                                     concat("The input's shape is ", shape, ".")));
        }
        return length;
      });
}

constexpr AttributeInfo kReshapeAttributes[] = {
    {"shape", AttributeKind::integers, "The lengths to reshape to, one of which may be -1"}};
constexpr AttributeInfo kOneAxis[] = {kAxis};
constexpr AttributeInfo kSomeAxes[] = {kAxes};

}  // namespace

const Operator kReshape = {.name = "reshape",
                           .operands = "input, indices",
                           .attributes = kReshapeAttributes,
                           .infer = infer_reshape,
                           .prepare = prepare_reshaping};
const Operator kFlatten = {.name = "flatten",
                           .attributes = kOneAxis,
                           .infer = infer_flatten,
                           .prepare = prepare_reshaping};
const Operator kSqueeze = {.name = "squeeze",
                           .attributes = kSomeAxes,
                           .infer = infer_squeeze,
                           .prepare = prepare_reshaping};
const Operator kUnsqueeze = {.name = "unsqueeze",
                             .operands = "input, indices",
                             .attributes = kOneAxis,
                             .infer = infer_unsqueeze,
                             .prepare = prepare_reshaping};
const Operator kShape = {.name = "shape",
                         .gives = Gives::integers,
                         .reads_only_shapes = true,
                         .infer = infer_shape,
                         .prepare = prepare_shape};

}  // namespace zeropoint::ops
