// concat, stack and pad, which put tensors side by side, or beside a filling.

#include <algorithm>
#include <cmath>

#include "ops/axes.hpp"
#include "ops/byte_table.hpp"
#include "ops/formula.hpp"
#include "ops/memory_layout.hpp"
#include "ops/through_reals.hpp"
#include "ops/walk.hpp"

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

/// Whether PyTorch joins the operands with its kernel for channels-last images.
bool joins_channels_last(const Setup& setup) {
  return setup.integer("axis", 0) == 1 &&
         std::all_of(setup.inputs.begin(), setup.inputs.end(),
                     [](const Operand* part) { return is_channels_last(*part); });
}

Integers lay_out_concat(const Setup& setup) {
  return (setup.output.params && joins_channels_last(setup)) ||
                 std::all_of(setup.inputs.begin(), setup.inputs.end(),
                             [](const Operand* part) { return prefers_channels_last(*part); })
             ? lay_out_channels_last(setup)
             : Integers{};
}

/// Copies each operand into its place, through its table if it has one.
template <bool AddsAxis>
Run copy_parts(const Setup& setup, const std::vector<ByteTable>& tables, bool is_channels_last) {
  const std::size_t axis = joining_axis<AddsAxis>(setup);
  const std::size_t rank = setup.output.shape.size();
  const std::size_t stored_axis = !is_channels_last || axis == 0 || rank < 3 ? axis
                                  : axis == 1                                ? rank - 1
                                                                             : axis - 1;
  Strides place(stored_shape(setup.output.shape, is_channels_last));
  std::vector<Walk> walks;
  for (std::size_t operand = 0; operand < setup.inputs.size(); ++operand) {
    place.shape = stored_shape(part_shape<AddsAxis>(setup, operand, axis), is_channels_last);
    walks.emplace_back(Strides(place.shape), place);
    place.offset += static_cast<std::int64_t>(place.shape[stored_axis]) * place.steps[stored_axis];
  }
  return [walks, tables](Context& context, Inputs inputs, Buffer output) {
    for (std::size_t operand = 0; operand < walks.size(); ++operand) {
      Buffer part = inputs[operand];
      if (!tables.empty() && !tables[operand].is_identity()) {
        part.data = state_of(context).handed.reserve<std::byte>(walks[operand].size());
        tables[operand].apply(context, inputs[operand], walks[operand].size(), part);
      }
      copy_along(context, walks[operand], part, output);
    }
  };
}

template <bool AddsAxis>
Computation prepare_joining(const Setup& setup) {
  setup.check_same_type(setup.inputs.size());
  const std::size_t axis = joining_axis<AddsAxis>(setup);
  const auto inner = static_cast<std::size_t>(Strides(setup.output.shape).steps[axis]);
  const JoinFormula formula = setup.rules.join;
  const bool is_scaled = formula == JoinFormula::scaled;
  const bool has_activation = setup.text("activation", "none") != "none";
  const QuantizeRule rule = setup.rules.rule.quantize;
  std::vector<Operand> parts;
  // Where each part starts within one row, which runs over the axis and all that follow it.
  std::vector<std::size_t> starts = {0};
  std::optional<OutputGrid> grid;
  for (std::size_t operand = 0; operand < setup.inputs.size(); ++operand) {
    const Operand& part = parts.emplace_back(setup.input(operand));
    starts.push_back(starts.back() + part_shape<AddsAxis>(setup, operand, axis)[axis] * inner);
    if (has_activation || (setup.output.params && part.params != setup.output.params)) {
      part.grid();
      grid.emplace(setup);
    }
  }
  const bool has_vectors = formula == JoinFormula::by_layout && joins_channels_last(setup);
  const auto convert = [=, params = setup.output.params](const Operand& part, double value,
                                                         bool in_vectors, Steps* steps) {
    if (!grid || part.params == params) {
      return has_activation && grid ? grid->clamp(value, steps) : value;
    }
    return is_scaled ? to_joined_grid(value, part, *grid, steps)
                     : grid->quantize(RealInput(part)(value, in_vectors, steps), rule, steps);
  };
  Computation computation = by_element(setup, [=](Inputs inputs, std::size_t flat, Steps* steps) {
    const std::size_t within = flat % starts.back();
    const auto operand = static_cast<std::size_t>(
        std::upper_bound(starts.begin(), starts.end(), within) - starts.begin() - 1);
    const std::size_t row = starts[operand + 1] - starts[operand];
    const Source source{operand, flat / starts.back() * row + within - starts[operand]};
    const double value = inputs[operand][source.flat];
    const Operand& part = parts[operand];
    if (steps != nullptr) {
      steps->push_back(copy_step(part, source, value));
    }
    // The vectors take eight channels at a time.
    return convert(part, value, has_vectors && source.flat % row / inner < row / inner / 8 * 8,
                   steps);
  });
  bool can_copy = setup.vectors() != nullptr && (!grid || is_byte(setup.output.type));
  std::vector<ByteTable> tables;
  for (std::size_t operand = 0; grid && can_copy && operand < parts.size(); ++operand) {
    const Operand& part = parts[operand];
    const auto table = [&](bool in_vectors) {
      return ByteTable(setup, part.type,
                       [&](double value) { return convert(part, value, in_vectors, nullptr); });
    };
    tables.push_back(table(has_vectors));
    can_copy = !has_vectors || part.shape[1] % 8 == 0 || tables.back() == table(false);
  }
  if (can_copy) {
    computation.run = copy_parts<AddsAxis>(setup, tables, false);
    computation.channels_last = {
        .run = AddsAxis ? Run() : copy_parts<AddsAxis>(setup, tables, true),
        .images = parts.size()};
  }
  if (grid && is_scaled && (setup.output.type != ValueType::uint8 || AddsAxis || has_activation)) {
    computation.doubt = kNoKernelDoubt;
  }
  return computation;
}

Integers pads_of(const Setup& setup) {
  Integers pads = setup.integers("pads", 1);
  const std::size_t rank = setup.input().shape.size();
  const std::string order = setup.text("pads_order", "");
  if (order == "begins_first" && pads.size() == 2 * rank) {
    const Integers given = pads;
    for (std::size_t place = 0; place < pads.size(); ++place) {
      pads[place] = given[place / 2 + place % 2 * rank];
    }
  } else if (order == "last_axis_first" && pads.size() <= 2 * rank && pads.size() % 2 == 0) {
    pads.resize(2 * rank);
    const Integers given = pads;
    for (std::size_t place = 0; place < pads.size(); ++place) {
      pads[place] = given[(rank - 1 - place / 2) * 2 + place % 2];
    }
  }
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
  // PyTorch fills codes with a real value.
  const auto real = static_cast<float>(setup.number("value", 0));
  const double zero = setup.output.params
                          ? OutputGrid(setup).quantize(real, setup.rules.rule.quantize, nullptr)
                      : is_float(setup.output.type) ? real
                                                    : 0;
  const Integers pads = pads_of(setup);
  Computation computation = by_element(setup, [=, input = setup.input(),
                                               shape = setup.output.shape](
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
          steps->push_back(make_step(
              "fill", "Pad", "{0}", {quantity("p", filling)}, quantity("y", filling),
              has_filling || real != 0 ? "This lies in the padding."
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
  const auto fill_and_copy = [&](bool is_channels_last) -> Run {
    Shape before;
    for (std::size_t side = 0; side < pads.size(); side += 2) {
      before.push_back(static_cast<std::size_t>(pads[side]));
    }
    before = stored_shape(before, is_channels_last);
    Strides place(stored_shape(setup.output.shape, is_channels_last));
    for (std::size_t axis = 0; axis < before.size(); ++axis) {
      place.offset += place.steps[axis] * static_cast<std::int64_t>(before[axis]);
    }
    place.shape = stored_shape(setup.input().shape, is_channels_last);
    return [=, walk = Walk(Strides(place.shape), place), size = setup.output.size()](
               Context& context, Inputs inputs, Buffer output) {
      output.visit([&]<class T>(T* first) {
        std::fill_n(first, size, has_filling ? *inputs[2].as<T>() : static_cast<T>(zero));
      });
      copy_along(context, walk, inputs[0], output);
    };
  };
  if (setup.vectors() != nullptr) {
    computation.run = fill_and_copy(false);
    computation.channels_last.run = fill_and_copy(true);
  }
  return computation;
}

constexpr AttributeInfo kJoiningAttributes[] = {kAxis};
constexpr AttributeInfo kPadAttributes[] = {
    {"pads", AttributeKind::integers, "The padding before and after each axis in turn"}};

}  // namespace

const Operator kConcat = {.name = "concat",
                          .operands = "input, ...",
                          .attributes = kJoiningAttributes,
                          .infer = infer_joining<false>,
                          .prepare = prepare_joining<false>,
                          .lay_out = lay_out_concat};
const Operator kStack = {.name = "stack",
                         .operands = "input, ...",
                         .attributes = kJoiningAttributes,
                         .infer = infer_joining<true>,
                         .prepare = prepare_joining<true>};
const Operator kPad = {.name = "pad",
                       .operands = "input, indices, filling",
                       .attributes = kPadAttributes,
                       .infer = infer_pad,
                       .prepare = prepare_pad,
                       .lay_out = lay_out_like_input};

}  // namespace zeropoint::ops
