#include "model/export/probes.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <zeropoint/interruption.hpp>

#include "base/message.hpp"
#include "base/word_list.hpp"
#include "ops/strides.hpp"

namespace zeropoint::model::exports {
namespace {

/// A task with one operand of our own making.
class Probe {
 public:
  Probe(const ChainRun& chain, const runtime::Task& task, std::size_t operand)
      : task_(task), operands_(chain.plan->operands_of(task, chain.memory.buffers)) {
    const auto value = chain.program().wiring.edges[task.node].inputs.at(operand);
    input = chain.tensor(value.value_or(0));
    output = chain.tensor(task.value);
    operands_[operand] = buffer_of(input);
  }

  template <class Element>
  void run(Context& context, const Element& element) {
    Interruption::poll();
    buffer_of(input).visit([&]<class T>(T* first) {
      for (std::size_t flat = 0, size = input.size(); flat < size; ++flat) {
        first[flat] = static_cast<T>(element(flat));
      }
    });
    task_.computation.run(context, operands_, buffer_of(output));
  }

  AnyTensor input;
  AnyTensor output;

 private:
  const runtime::Task& task_;
  std::vector<Buffer> operands_;
};

constexpr std::int64_t kPadding = -1;

/// Each run carries seven bits of every element's position, which any type holds.
std::vector<std::int64_t> sources_of(Context& context, Probe& probe) {
  probe.run(context, [](std::size_t) { return 0; });
  const AnyTensor from_zeros = probe.output;
  probe.run(context, [](std::size_t) { return 1; });
  std::vector<std::int64_t> sources(from_zeros.size());
  for (std::size_t flat = 0; flat < sources.size(); ++flat) {
    sources[flat] = probe.output[flat] == from_zeros[flat] ? kPadding : 0;
  }
  for (unsigned shift = 0; shift < 35 && std::uint64_t{probe.input.size()} >> shift > 0;
       shift += 7) {
    probe.run(context, [shift](std::size_t flat) { return flat >> shift & 127U; });
    for (std::size_t flat = 0; flat < sources.size(); ++flat) {
      if (sources[flat] != kPadding) {
        sources[flat] += static_cast<std::int64_t>(std::clamp(probe.output[flat], 0.0, 127.0))
                         << shift;
      }
    }
  }
  return sources;
}

}  // namespace

bool only_moves_elements(const GraphNode& node) {
  return is_listed(node.op,
                   "identity reshape flatten squeeze unsqueeze expand transpose slice "
                   "strided_slice split gather pad resize_nearest");
}

Moves probe_moves(Context& context, const ChainRun& chain, const runtime::Task& task) {
  const auto& inputs = chain.program().wiring.edges[task.node].inputs;
  for (std::size_t operand = 1; operand < inputs.size(); ++operand) {
    const std::optional<std::size_t> value = inputs[operand];
    if (value && chain.plan->operands[*value].constant == nullptr) {
      fail("what it takes depends on the model's input");
    }
  }
  Probe probe(chain, task, 0);
  const AnyTensor input = probe.input;
  const AnyTensor output = probe.output;
  const std::vector<std::int64_t> sources = sources_of(context, probe);
  const auto anchor = static_cast<std::size_t>(
      std::find_if(sources.begin(), sources.end(), [](auto each) { return each != kPadding; }) -
      sources.begin());
  if (anchor == sources.size()) {
    fail("its output has no element of its input");
  }
  // Each axis is read along the line through one element. The least of each goes into the first.
  const Shape shape = output.shape.empty() ? Shape{1} : output.shape;
  const Index at = unflatten_index(shape, anchor);
  const ops::Strides strides(shape);
  Moves moves{.offsets = std::vector<std::vector<std::int32_t>>(shape.size())};
  std::int64_t base = sources[anchor];
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const auto step = static_cast<std::size_t>(strides.steps[axis]);
    std::vector<std::int64_t> line(shape[axis]);
    std::int64_t least = sources[anchor];
    for (std::size_t position = 0; position < line.size(); ++position) {
      line[position] = sources[anchor - at[axis] * step + position * step];
      least = line[position] == kPadding ? least : std::min(least, line[position]);
    }
    base -= sources[anchor] - least;
    for (const std::int64_t source : line) {
      moves.offsets[axis].push_back(static_cast<std::int32_t>(
          source == kPadding ? kPadding : source - least + (axis == 0 ? base : 0)));
    }
  }
  moves.is_identity = input.size() == output.size();
  for (std::size_t flat = 0; flat < sources.size(); ++flat) {
    std::int64_t source = 0;
    for (std::size_t axis = 0; axis < shape.size() && source != kPadding; ++axis) {
      const std::int32_t offset =
          moves.offsets[axis][flat / static_cast<std::size_t>(strides.steps[axis]) % shape[axis]];
      source = offset < 0 ? kPadding : source + offset;
    }
    const bool is_padding = source == kPadding;
    moves.padding = is_padding ? moves.padding.value_or(output[flat]) : moves.padding;
    moves.is_identity = moves.is_identity && source == static_cast<std::int64_t>(flat);
    if (source != sources[flat] || source >= static_cast<std::int64_t>(input.size()) ||
        output[flat] != (is_padding ? moves.padding : input[static_cast<std::size_t>(source)])) {
      fail("it does more than move elements axis by axis");
    }
  }
  return moves;
}

LookUp probe_tables(Context& context, const ChainRun& chain, const runtime::Task& task,
                    std::size_t operand, RowPlaces places) {
  constexpr std::size_t kMostTables = 4096;
  Probe probe(chain, task, operand);
  const Buffer results = buffer_of(probe.output);
  const int lowest = -flip_of(buffer_of(probe.input).type);
  const std::size_t width = size_of(results.type);
  // Elements share a table for as long as they have given the same results.
  std::vector<std::int32_t> table_of(probe.input.size());
  std::vector<std::vector<double>> tables(1);
  for (int code = lowest; code < lowest + 256; ++code) {
    probe.run(context, [code](std::size_t) { return code; });
    std::map<std::pair<std::int32_t, std::uint64_t>, std::int32_t> parted;
    std::vector<std::vector<double>> longer;
    auto last = parted.end();
    for (std::size_t row = 0; row * places.length < table_of.size(); ++row) {
      for (std::size_t column = 0; column < places.length; ++column) {
        const std::size_t place = row * places.step + places.first + column;
        std::int32_t& table = table_of[row * places.length + column];
        std::pair<std::int32_t, std::uint64_t> key(table,
                                                   results.as<std::uint8_t>()[place * width]);
        if (width > 1) {
          std::memcpy(&key.second, results.as<char>() + place * width, width);
        }
        if (last == parted.end() || last->first != key) {
          last = parted.try_emplace(key, static_cast<std::int32_t>(parted.size())).first;
        }
        if (longer.size() < parted.size()) {
          longer.emplace_back(tables[static_cast<std::size_t>(table)]).push_back(results[place]);
        }
        table = last->second;
      }
    }
    if (longer.size() > kMostTables) {
      fail("it would need more than ", kMostTables, " look-up tables");
    }
    tables = std::move(longer);
  }
  LookUp look_up{.tables = zeros_of(results.type, {tables.size(), 256}),
                 .is_identity = results.type == buffer_of(probe.input).type};
  for (std::size_t entry = 0; entry < look_up.tables.size(); ++entry) {
    const double result = tables[entry / 256][entry % 256];
    buffer_of(look_up.tables).set(entry, result);
    look_up.is_identity = look_up.is_identity && result == static_cast<int>(entry % 256) + lowest;
  }
  for (std::size_t flat = 1; flat <= table_of.size(); ++flat) {
    if (flat == table_of.size() || table_of[flat] != table_of[flat - 1]) {
      look_up.run_ends.push_back(static_cast<std::int32_t>(flat));
      look_up.run_tables.push_back(table_of[flat - 1]);
    }
  }
  return look_up;
}

}  // namespace zeropoint::model::exports
