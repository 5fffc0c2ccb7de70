// transpose, expand, the slices, split and gather, which pick elements or reorder them.

#include <algorithm>
#include <cstring>
#include <numeric>

#include "ops/formula.hpp"
#include "ops/memory_layout.hpp"
#include "ops/walk.hpp"

namespace zeropoint::ops {
namespace {

/// All but gather are a view of the input with other strides.
using View = Strides (*)(const Setup&, const Strides& input);

template <View Of>
Shape infer_view(const Setup& setup) {
  return Of(setup, Strides(setup.input().shape)).shape;
}

template <View Of>
Computation prepare_view(const Setup& setup) {
  const Strides view = Of(setup, Strides(setup.input().shape));
  Computation computation =
      by_copy(setup, [view](Inputs /*inputs*/, std::size_t flat) { return Source{0, view(flat)}; });
  if (setup.vectors() != nullptr) {
    computation.run = [walk = Walk(view, Strides(view.shape))](Context& context, Inputs inputs,
                                                               Buffer output) {
      copy_along(context, walk, inputs[0], output);
    };
  }
  return computation;
}

template <View Of>
Integers lay_out_view(const Setup& setup) {
  return Of(setup, memory_of(setup.input())).steps;
}

/// A length of −1 keeps the input's.
Strides expanded(const Setup& setup, const Strides& input) {
  Shape shape;
  for (const std::int64_t length : setup.integers("shape", 1)) {
    shape.push_back(length < 0 ? 1 : static_cast<std::size_t>(length));
  }
  return input.broadcast_to(broadcast_shape(input.shape, shape));
}

/// By default it reverses the axes, and `swapped` names just two to exchange.
Strides transposed(const Setup& setup, const Strides& input) {
  const std::size_t rank = input.shape.size();
  Integers order(rank);
  if (const Integers pair = setup.find_integers("swapped").value_or(Integers{}); pair.size() == 2) {
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[axis_in(pair[0], rank)], order[axis_in(pair[1], rank)]);
  } else {
    std::iota(order.rbegin(), order.rend(), 0);
    order = setup.find_integers("axes", 1).value_or(order);
  }
  Strides view({});
  std::vector<bool> is_taken(rank);
  for (const std::int64_t given : order) {
    const std::size_t axis = axis_in(given, rank);
    is_taken[axis] = true;
    view.shape.push_back(input.shape[axis]);
    view.steps.push_back(input.steps[axis]);
  }
  if (order.size() != rank || std::count(is_taken.begin(), is_taken.end(), false) > 0) {
    fail("its axes must name each of the input's ", rank, " once");
  }
  return view;
}

/// Keeps `length` elements of an axis from `begin` on; -1 keeps the rest.
void narrow_axis(Strides& view, std::size_t axis, std::int64_t begin, std::int64_t length) {
  const std::int64_t rest = static_cast<std::int64_t>(view.shape[axis]) - begin;
  if (begin < 0 || rest < 0 || length < -1 || length > rest) {
    fail("axis ", axis, " is ", view.shape[axis], " long, so it has no ", length, " elements from ",
         begin, " on");
  }
  view.offset += begin * view.steps[axis];
  view.shape[axis] = static_cast<std::size_t>(length == -1 ? rest : length);
}

Strides sliced(const Setup& setup, const Strides& input) {
  Strides view = input;
  const Integers begin = setup.integers("begin", 1);
  const Integers size = setup.integers("size", 2);
  if (begin.size() != view.shape.size() || size.size() != begin.size()) {
    fail("its begin and its size need one number for each of the input's ", view.shape.size(),
         " axes");
  }
  for (std::size_t axis = 0; axis < begin.size(); ++axis) {
    narrow_axis(view, axis, begin[axis], size[axis]);
  }
  return view;
}

/// Python's input[begin:end:strides], where a bit of a mask leaves a bound out or drops an axis.
/// The lists are for the first axes, or for those of `axes`.
Strides strided(const Setup& setup, const Strides& input) {
  const Integers begin = setup.integers("begin", 1);
  const Integers end = setup.integers("end", 2);
  const Integers strides = setup.find_integers("strides", 3).value_or(Integers(begin.size(), 1));
  Integers axes(begin.size());
  std::iota(axes.begin(), axes.end(), 0);
  axes = setup.find_integers("axes", 4).value_or(axes);
  for (std::int64_t& axis : axes) {
    axis = static_cast<std::int64_t>(axis_in(axis, input.shape.size()));
  }
  if (axes.size() != begin.size() || end.size() != begin.size() || strides.size() != begin.size() ||
      std::count(strides.begin(), strides.end(), 0) > 0) {
    fail(
        "its begin, end and strides need one number for each axis that is sliced, and no stride of "
        "0");
  }
  Strides view({});
  for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
    const auto entry = static_cast<std::size_t>(
        std::find(axes.begin(), axes.end(), static_cast<std::int64_t>(axis)) - axes.begin());
    const bool is_whole = entry == axes.size();
    const auto is_in = [&](std::string_view mask) {
      return entry < 32 && (setup.integer(mask, 0) >> entry & 1) != 0;
    };
    const auto length = static_cast<std::int64_t>(input.shape[axis]);
    const std::int64_t stride = is_whole ? 1 : strides[entry];
    const std::int64_t lowest = stride > 0 ? 0 : -1;
    const auto bound = [&](const Integers& given, std::string_view mask, bool is_low) {
      if (is_whole || is_in(mask)) {
        return lowest + (is_low ? 0 : length);
      }
      return std::clamp(given[entry] + (given[entry] < 0 ? length : 0), lowest, lowest + length);
    };
    const std::int64_t first = bound(begin, "begin_mask", stride > 0);
    const std::int64_t reach = (bound(end, "end_mask", stride < 0) - first) * (stride > 0 ? 1 : -1);
    view.offset += first * input.steps[axis];
    if (is_whole || !is_in("shrink_axis_mask")) {
      view.shape.push_back(
          static_cast<std::size_t>(reach > 0 ? (reach - 1) / std::abs(stride) + 1 : 0));
      view.steps.push_back(stride * input.steps[axis]);
    } else if (first < 0 || first >= length) {
      fail("axis ", axis, " is ", length, " long, so it has no element ", begin[entry]);
    }
  }
  return view;
}

Strides split_part(const Setup& setup, const Strides& input) {
  Strides view = input;
  const std::size_t axis = axis_in(axis_of(setup, 0, 1), view.shape.size());
  const auto length = static_cast<std::int64_t>(view.shape[axis]);
  const auto parts = static_cast<std::int64_t>(setup.output_count);
  // Where the parts cannot be equal, the last is shorter.
  Integers sizes(setup.output_count, (length + parts - 1) / parts);
  sizes.back() = -1;
  sizes = setup.find_integers("sizes", 2).value_or(sizes);
  const auto total = [&](std::size_t count) {
    return std::accumulate(sizes.begin(), sizes.begin() + static_cast<std::ptrdiff_t>(count),
                           std::int64_t{0});
  };
  if (const auto free = std::find(sizes.begin(), sizes.end(), -1); free != sizes.end()) {
    *free = length - total(sizes.size()) - 1;
  }
  if (sizes.size() != setup.output_count || total(sizes.size()) != length ||
      sizes[setup.output_position] < 0) {
    fail("axis ", axis, " is ", length, " long, and does not split so into ",
         count_of(setup.output_count, "part"));
  }
  narrow_axis(view, axis, total(setup.output_position), sizes[setup.output_position]);
  return view;
}

Shape infer_gather(const Setup& setup) {
  Shape shape = setup.input().shape;
  const auto axis = static_cast<std::ptrdiff_t>(axis_in(setup.integer("axis", 0), shape.size()));
  const Shape& indices = setup.input(1).shape;
  shape.insert(shape.erase(shape.begin() + axis), indices.begin(), indices.end());
  return shape;
}

Computation prepare_gather(const Setup& setup) {
  const Shape& input = setup.input().shape;
  const std::size_t axis = axis_in(setup.integer("axis", 0), input.size());
  const auto inner = static_cast<std::size_t>(Strides(input).steps[axis]);
  if (is_float(setup.input(1).type)) {
    fail("its indices are floats");
  }
  const auto source_of = [=, wraps = setup.flag("counts_from_end"), length = input[axis],
                          count = setup.input(1).size()](Inputs inputs, std::size_t flat) {
    double index = inputs[1][flat / inner % count];
    index += index < 0 && wraps ? static_cast<double>(length) : 0;
    if (index < 0 || index >= static_cast<double>(length)) {
      fail("the index ", index, " is outside axis ", axis, ", which is ", length, " long");
    }
    return Source{0, (flat / inner / count * length + static_cast<std::size_t>(index)) * inner +
                         flat % inner};
  };
  Computation computation = by_copy(setup, source_of);
  computation.run = [=, size = setup.output.size()](Context&, Inputs inputs, Buffer output) {
    for (std::size_t flat = 0; flat < size; flat += inner) {
      std::memcpy(output.from(flat).data, inputs[0].from(source_of(inputs, flat).flat).data,
                  inner * size_of(output.type));
    }
  };
  return computation;
}

constexpr AttributeInfo kBegin = {"begin", AttributeKind::integers,
                                  "Where a slice starts on each axis"};
constexpr AttributeInfo kTransposeAttributes[] = {kAxes};
constexpr AttributeInfo kExpandAttributes[] = {
    {"shape", AttributeKind::integers,
     "The lengths to reshape or to expand to, with -1 for what follows from the input"}};
constexpr AttributeInfo kSliceAttributes[] = {
    kBegin, {"size", AttributeKind::integers, "A slice's lengths, with -1 for the rest"}};
constexpr AttributeInfo kStridedSliceAttributes[] = {
    kBegin,
    {"end", AttributeKind::integers, "Where a strided slice stops on each axis"},
    {"strides", AttributeKind::integers, "Its steps (default 1)"},
    {"begin_mask", AttributeKind::number, "A bit for each axis whose begin is left out"},
    {"end_mask", AttributeKind::number, "The same for its end"},
    {"shrink_axis_mask", AttributeKind::number,
     "A bit for each axis that is indexed, and so dropped"}};
constexpr AttributeInfo kSplitAttributes[] = {
    kAxis, {"sizes", AttributeKind::integers, "The lengths of a split's parts"}};
constexpr AttributeInfo kGatherAttributes[] = {kAxis};

}  // namespace

const Operator kExpand = {.name = "expand",
                          .operands = "input, indices",
                          .attributes = kExpandAttributes,
                          .infer = infer_view<expanded>,
                          .prepare = prepare_view<expanded>,
                          .lay_out = lay_out_view<expanded>};
const Operator kTranspose = {.name = "transpose",
                             .operands = "input, indices",
                             .attributes = kTransposeAttributes,
                             .infer = infer_view<transposed>,
                             .prepare = prepare_view<transposed>,
                             .lay_out = lay_out_view<transposed>};
const Operator kSlice = {.name = "slice",
                         .operands = "input, indices, indices",
                         .attributes = kSliceAttributes,
                         .infer = infer_view<sliced>,
                         .prepare = prepare_view<sliced>,
                         .lay_out = lay_out_view<sliced>};
const Operator kStridedSlice = {.name = "strided_slice",
                                .operands = "input, indices, indices, indices",
                                .attributes = kStridedSliceAttributes,
                                .infer = infer_view<strided>,
                                .prepare = prepare_view<strided>,
                                .lay_out = lay_out_view<strided>};
const Operator kSplit = {.name = "split",
                         .operands = "input, indices, indices",
                         .attributes = kSplitAttributes,
                         .has_many_outputs = true,
                         .infer = infer_view<split_part>,
                         .prepare = prepare_view<split_part>,
                         .lay_out = lay_out_view<split_part>};
const Operator kGather = {.name = "gather",
                          .operands = "input, indices",
                          .attributes = kGatherAttributes,
                          .infer = infer_gather,
                          .prepare = prepare_gather};

}  // namespace zeropoint::ops
