#include "model/export/ports.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/word_list.hpp"
#include "model/export/probes.hpp"

namespace zeropoint::model::exports {
namespace {

bool is_function_of_one_element(const GraphNode& node) {
  return is_listed(node.op,
                   "quantize dequantize cast relu clamp leaky_relu hard_swish hard_sigmoid sigmoid "
                   "tanh gelu erf exp log sqrt add_scalar mul_scalar batch_norm");
}

ops::Port by_rows(Context& context, const ChainRun& chain, const runtime::Task& task,
                  const ops::Setup& setup, std::size_t operand, RowPlaces places) {
  const ops::Operand& input = setup.input(operand);
  ops::Port port{.kind = "copy", .operands = {operand}};
  port.add("count", input.size());
  if (places.length != places.step) {
    port.switch_on("into_rows");
    port.add("in_row", places.length);
    port.add("out_row", places.step);
    port.add("first", places.first);
  }
  if (!is_byte(input.type)) {
    if (chain.node_of(task).op != "concat" || input.params != setup.output.params) {
      fail("it takes ", type_name(input.type), ", and only 8-bit codes are looked up in a table");
    }
    return port;
  }
  LookUp look_up = probe_tables(context, chain, task, operand, places);
  if (!look_up.is_identity) {
    port.kind = "look_up";
    port.add("lowest", -flip_of(input.type));
    look_up.tables.name = "table";
    if (look_up.run_ends.size() > 1) {
      port.switch_on("by_runs");
      port.add("run_end", std::move(look_up.run_ends));
      port.add("run_table", std::move(look_up.run_tables));
    } else {
      look_up.tables.shape = {256};
    }
    port.constants.push_back(std::move(look_up.tables));
  }
  return port;
}

ops::Port by_moves(const Moves& moves, const ops::Operand& output) {
  ops::Port port{.kind = moves.is_identity ? "copy" : "gather"};
  port.add("count", output.size());
  if (!moves.is_identity) {
    std::vector<std::int32_t> lengths;
    std::vector<std::int32_t> offsets;
    for (const std::vector<std::int32_t>& axis : moves.offsets) {
      lengths.push_back(static_cast<std::int32_t>(axis.size()));
      offsets.insert(offsets.end(), axis.begin(), axis.end());
    }
    port.add("axes", lengths.size());
    port.add("offset_count", offsets.size());
    port.add("lengths", std::move(lengths));
    port.add("offsets", std::move(offsets));
    const double padding = moves.padding.value_or(0);
    is_float(output.type) ? port.add("padding", static_cast<float>(padding))
                          : port.add("padding", static_cast<std::int32_t>(padding));
  }
  return port;
}

std::string described(const ops::Port& port) {
  return port.kind + (port.switches.empty() ? "" : " (" + join(port.switches, [](const auto& name) {
                                                     return name;
                                                   }) + ")");
}

}  // namespace

std::vector<ops::Port> ports_of(Context& context, const ChainRun& chain, const runtime::Task& task,
                                std::optional<int> multiplier_bits) {
  const GraphNode& node = chain.node_of(task);
  const ops::Setup setup = chain.plan->setup_of(context, task, chain.plan->engine);
  const std::size_t size = setup.output.size();
  if (size == 0 || size > INT32_MAX) {
    fail("its output has ", count_of(size, "element"));
  }
  if (task.computation.describe_port) {
    ops::Port port{.multiplier_bits = multiplier_bits};
    task.computation.describe_port(setup, port);
    return {port};
  }
  if (only_moves_elements(node)) {
    return {by_moves(probe_moves(context, chain, task), setup.output)};
  }
  if (node.op == "concat" || node.op == "stack") {
    const Shape& shape = setup.output.shape;
    const auto axis =
        static_cast<std::ptrdiff_t>(ops::axis_in(setup.integer("axis", 0), shape.size()));
    const std::size_t rows = element_count(Shape(shape.begin(), shape.begin() + axis));
    std::vector<ops::Port> ports;
    for (std::size_t operand = 0, first = 0; operand < setup.inputs.size(); ++operand) {
      if (const std::size_t length = setup.input(operand).size() / rows; length > 0) {
        ports.push_back(
            by_rows(context, chain, task, setup, operand, {length, size / rows, first}));
        first += length;
      }
    }
    return ports;
  }
  const bool has_constant_rest = std::all_of(
      setup.inputs.begin() + 1, setup.inputs.end(),
      [](const ops::Operand* each) { return each == nullptr || each->constant != nullptr; });
  if (is_function_of_one_element(node) && has_constant_rest) {
    return {by_rows(context, chain, task, setup, 0, {size, size, 0})};
  }
  fail("no formula is written for ", node.op, " from ", type_name(setup.input().type), " to ",
       type_name(setup.output.type), " as ", chain.plan->engine.title, " computes it here");
}

Array array_of(std::string suffix, const AnyTensor& tensor, std::string about) {
  const Buffer buffer = buffer_of(tensor);
  return {std::move(suffix), element_type_of(tensor.dtype()), tensor.shape, std::move(about),
          [bytes = std::string(buffer.as<char>(), tensor.size() * size_of(buffer.type))] {
            return bytes;
          }};
}

Groups chain_groups(Context& context, const ChainRun& chain, const ExportOptions& options,
                    std::vector<std::string>& notes) {
  const runtime::Program& program = chain.program();
  Groups groups;
  const auto add_vector = [&](std::size_t value) {
    const std::string about =
        concat("in a run of the whole model as in ", chain.plan->engine.title);
    groups.push_back({.name = "chain." + program.key_of(value),
                      .arrays = {array_of(".output", chain.tensor(value), about)}});
  };
  for (const std::size_t value :
       options.layer.empty() ? program.wiring.inputs : std::vector<std::size_t>()) {
    add_vector(value);
  }
  std::vector<std::string> left_out;
  for (const runtime::Task& task : chain.plan->tasks) {
    const GraphNode& node = chain.node_of(task);
    if (options.layer.empty() ? chain.plan->operands[task.value].constant != nullptr
                              : node.name != options.layer) {
      continue;
    }
    std::vector<std::string> sources;
    for (const std::optional<std::size_t>& value : program.wiring.edges[task.node].inputs) {
      if (value && chain.plan->operands[*value].constant == nullptr) {
        sources.push_back("chain." + program.key_of(*value) + ".output");
        if (!options.layer.empty() &&
            std::count(sources.begin(), sources.end(), sources.back()) == 1) {
          add_vector(*value);
        }
      }
    }
    add_vector(task.value);
    Group& group = groups.back();
    group.comments.push_back(
        concat(node.op, " of ", join(sources, [](const std::string& name) { return name; })));
    try {
      const std::vector<ops::Port> ports = ports_of(context, chain, task, options.multiplier_bits);
      for (const ops::Port& port : ports) {
        const std::string prefix =
            ports.size() > 1 ? concat(".operand", port.operands[0], "_") : ".";
        group.comments.push_back("Its formula in a .c export is " + described(port));
        for (const AnyTensor& constant : port.constants) {
          // The layer's own arrays have it.
          if (constant.name != "weight") {
            group.arrays.push_back(array_of(prefix + constant.name, constant, "for " + port.kind));
          }
        }
      }
    } catch (const Error&) {
      left_out.push_back(node.name);
    }
  }
  if (!left_out.empty()) {
    notes.push_back("the chain has vectors but no constants for " + join_some(left_out));
  }
  return groups;
}

}  // namespace zeropoint::model::exports
