// The operators that leave every element where it is in memory, and the one that gives a shape.

#include <algorithm>

#include "ops/formula.hpp"
#include "ops/memory_layout.hpp"

namespace zeropoint::ops {
namespace {

Shape infer_reshape(const Setup& setup) {
  // As in TFLite, an operand counts only if it is a list.
  const bool has_list = setup.has(1) && setup.input(1).shape.size() == 1;
  Integers lengths = has_list ? setup.integers("", 1) : setup.integers("shape");
  const Shape& input = setup.input().shape;
  for (std::size_t axis = 0; axis < std::min(lengths.size(), input.size()); ++axis) {
    if (lengths[axis] == 0 && setup.flag("zero_keeps_length")) {
      lengths[axis] = static_cast<std::int64_t>(input[axis]);
    }
  }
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

/// PyTorch joins the axes from `axis` to `last_axis`. ONNX also joins those before, for a matrix.
Shape infer_flatten(const Setup& setup) {
  const Shape& input = setup.input().shape;
  const auto at = [&](std::int64_t axis) {
    return input.begin() + (axis == std::ssize(input)
                                ? std::ssize(input)
                                : static_cast<std::ptrdiff_t>(axis_in(axis, input.size())));
  };
  const auto first = at(setup.integer("axis", 1));
  if (setup.flag("gives_matrix")) {
    return {element_count(Shape(input.begin(), first)), element_count(Shape(first, input.end()))};
  }
  const auto last = at(setup.integer("last_axis", -1));
  if (last < first || last == input.end()) {
    fail("it has no axes to join in a tensor of shape ", input);
  }
  Shape shape(input.begin(), first);
  shape.push_back(element_count(Shape(first, last + 1)));
  shape.insert(shape.end(), last + 1, input.end());
  return shape;
}

Shape infer_squeeze(const Setup& setup) {
  const Shape& input = setup.input().shape;
  const Integers axes = setup.find_integers("axes", 1).value_or(Integers{});
  Shape shape;
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    const bool is_named = std::any_of(axes.begin(), axes.end(), [&](std::int64_t each) {
      return axis_in(each, input.size()) == axis;
    });
    if (is_named && input[axis] != 1 && !setup.flag("skips_long_axes")) {
      fail("axis ", axis, " of ", input, " cannot be squeezed, since its length is not 1");
    }
    if (input[axis] != 1 || !(is_named || axes.empty())) {
      shape.push_back(input[axis]);
    }
  }
  return shape;
}

Shape infer_unsqueeze(const Setup& setup) {
  Shape shape = setup.input().shape;
  Integers axes = setup.find_integers("axes", 1).value_or(Integers{setup.integer("axis", 0)});
  for (std::int64_t& axis : axes) {
    axis = static_cast<std::int64_t>(axis_in(axis, shape.size() + axes.size()));
  }
  std::sort(axes.begin(), axes.end());
  if (std::adjacent_find(axes.begin(), axes.end()) != axes.end()) {
    fail("it names an axis twice");
  }
  for (const std::int64_t axis : axes) {
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  }
  return shape;
}

Computation prepare_reshaping(const Setup& setup) {
  Computation computation =
      by_copy(setup, [](Inputs /*inputs*/, std::size_t flat) { return Source{0, flat}; });
  computation.run = [bytes = setup.output.size() * size_of(setup.output.type)](
                        Context&, Inputs inputs, Buffer output) {
    std::copy_n(static_cast<const char*>(inputs[0].data), bytes, static_cast<char*>(output.data));
  };
  if (setup.input().shape == setup.output.shape) {
    computation.channels_last.run = computation.run;
  }
  return computation;
}

/// The attribute `memory` is for PyTorch's contiguous().
Integers lay_out_identity(const Setup& setup) {
  const Operand& input = setup.input();
  const std::string wanted = setup.text("memory", "");
  if (wanted == "channels_last") {
    return is_channels_last(input) ? input.memory_steps : lay_out_channels_last(setup);
  }
  return wanted == "dense"                       ? lay_out_like_input(setup)
         : wanted.empty() || is_row_major(input) ? input.memory_steps
                                                 : Integers{};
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

const Operator kIdentity = {.name = "identity",
                            .infer = shape_of_input,
                            .prepare = prepare_reshaping,
                            .lay_out = lay_out_identity};
const Operator kReshape = {.name = "reshape",
                           .operands = "input, indices",
                           .attributes = kReshapeAttributes,
                           .infer = infer_reshape,
                           .prepare = prepare_reshaping,
                           .lay_out = lay_out_reshaped};
const Operator kFlatten = {.name = "flatten",
                           .attributes = kOneAxis,
                           .infer = infer_flatten,
                           .prepare = prepare_reshaping,
                           .lay_out = lay_out_reshaped};
const Operator kSqueeze = {.name = "squeeze",
                           .attributes = kSomeAxes,
                           .infer = infer_squeeze,
                           .prepare = prepare_reshaping,
                           .lay_out = lay_out_reshaped};
const Operator kUnsqueeze = {.name = "unsqueeze",
                             .operands = "input, indices",
                             .attributes = kOneAxis,
                             .infer = infer_unsqueeze,
                             .prepare = prepare_reshaping,
                             .lay_out = lay_out_reshaped};
const Operator kShape = {.name = "shape",
                         .gives = Gives::integers,
                         .reads_only_shapes = true,
                         .infer = infer_shape,
                         .prepare = prepare_shape};

}  // namespace zeropoint::ops
