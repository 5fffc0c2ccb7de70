#include <algorithm>
#include <numeric>

#include "base/message.hpp"
#include "model/export/probes.hpp"
#include "model/qdq/qdq_builder.hpp"
#include "ops/strides.hpp"

namespace zeropoint::model::qdq {
namespace {

/// What becomes of one axis of the input.
struct AxisPicks {
  ops::Integers positions;
  /// The axis of the output that runs along it, if any does.
  std::optional<std::size_t> becomes = {};
};

std::string add_picks(Builder& builder, const std::string& input, std::size_t axis,
                      std::size_t length, const ops::Integers& positions) {
  const auto number = static_cast<std::int64_t>(axis);
  const std::int64_t step = positions.size() > 1 ? positions[1] - positions[0] : 1;
  const bool is_even = std::adjacent_find(positions.begin(), positions.end(), [&](auto a, auto b) {
                         return b - a != step;
                       }) == positions.end();
  if (!is_even || step <= 0) {
    return builder.add("Gather", {input, builder.integers(positions)}, {{"axis", number}});
  }
  return positions.size() == length
             ? input
             : builder.add("Slice", {input, builder.integers({positions.front()}),
                                     builder.integers({positions.back() + 1}),
                                     builder.integers({number}), builder.integers({step})});
}

}  // namespace

std::string add_reshape(Builder& builder, const std::string& input, const Shape& from,
                        const Shape& to) {
  ops::Integers shape(to.begin(), to.end());
  const bool keeps_first = !from.empty() && to.size() > 1 && from[0] == to[0];
  if (keeps_first) {
    shape.front() = 0;
    shape.back() = -1;
  } else if (!shape.empty()) {
    shape.front() = -1;
  }
  return builder.add("Reshape", {input, builder.integers(shape)});
}

std::string add_moves(Context& context, Builder& builder, const runtime::Task& task) {
  const runtime::Plan& plan = *builder.chain.plan;
  const ops::Setup setup = plan.setup_of(context, task, plan.engine);
  const Shape& from = setup.input().shape;
  const Shape& to = setup.output.shape;
  const std::string& op = builder.chain.node_of(task).op;
  std::string name = builder.real(0);
  if (op == "identity") {
    return name;
  }
  if (op == "reshape" || op == "flatten" || op.ends_with("squeeze")) {
    return add_reshape(builder, name, from, to);
  }

  // The first element that is no padding, and the next along each axis, show where the axis goes.
  const exports::Moves moves = exports::probe_moves(context, builder.chain, task);
  const auto is_inside = [](std::int32_t offset) { return offset >= 0; };
  std::int64_t first = 0;
  for (const std::vector<std::int32_t>& offsets : moves.offsets) {
    first += *std::find_if(offsets.begin(), offsets.end(), is_inside);
  }
  const Index origin = unflatten_index(from, static_cast<std::size_t>(first));
  std::vector<AxisPicks> picks;
  for (const std::size_t position : origin) {
    picks.push_back({{static_cast<std::int64_t>(position)}});
  }
  Shape picked(to.size(), 1);
  Shape unpadded = to;
  ops::Integers pads(2 * to.size());
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    const std::vector<std::int32_t>& offsets = moves.offsets[axis];
    const auto begin = std::find_if(offsets.begin(), offsets.end(), is_inside);
    const auto end = std::find_if_not(begin, offsets.end(), is_inside);
    pads[axis] = begin - offsets.begin();
    pads[to.size() + axis] = offsets.end() - end;
    unpadded[axis] = static_cast<std::size_t>(end - begin);
    const auto index_at = [&](std::int32_t offset) {
      return unflatten_index(from, static_cast<std::size_t>(first + offset - *begin));
    };
    const auto next =
        std::find_if(begin, end, [&](std::int32_t offset) { return offset != *begin; });
    if (next != end) {
      const Index moved = index_at(*next);
      const auto source = static_cast<std::size_t>(
          std::mismatch(origin.begin(), origin.end(), moved.begin()).first - origin.begin());
      if (picks[source].becomes) {
        fail("it spreads one axis over several");
      }
      picks[source] = {{}, axis};
      std::transform(
          begin, end, std::back_inserter(picks[source].positions),
          [&](std::int32_t offset) { return static_cast<std::int64_t>(index_at(offset)[source]); });
      picked[axis] = unpadded[axis];
    }
  }

  // An axis of one element keeps its place, and the others fill the rest in the output's order.
  ops::Integers order(from.size());
  std::iota(order.begin(), order.end(), 0);
  ops::Integers moving;
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    name = add_picks(builder, name, axis, from[axis], picks[axis].positions);
    if (picks[axis].becomes) {
      moving.push_back(static_cast<std::int64_t>(axis));
    }
  }
  const ops::Integers places = moving;
  std::sort(moving.begin(), moving.end(), [&](auto a, auto b) {
    return picks[static_cast<std::size_t>(a)].becomes < picks[static_cast<std::size_t>(b)].becomes;
  });
  for (std::size_t each = 0; each < moving.size(); ++each) {
    order[static_cast<std::size_t>(places[each])] = moving[each];
  }
  Shape shape;
  for (const std::int64_t axis : order) {
    shape.push_back(picks[static_cast<std::size_t>(axis)].positions.size());
  }
  name = moving == places ? name : builder.add("Transpose", {name}, {{"perm", order}});
  name = shape == picked ? name : add_reshape(builder, name, shape, picked);
  name = picked == unpadded
             ? name
             : builder.add("Expand", {name, builder.integers({unpadded.begin(), unpadded.end()})});
  if (moves.padding) {
    const ops::Operand& output = setup.output;
    AnyTensor value = zeros_of(output.params ? ValueType::float32 : output.type, {});
    buffer_of(value).set(0, output.params ? (*moves.padding - output.zero_point()) * output.scale()
                                          : *moves.padding);
    name = builder.add("Pad", {name, builder.integers(pads), builder.constant(std::move(value))});
  }
  return name;
}

}  // namespace zeropoint::model::qdq
