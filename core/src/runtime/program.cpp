#include "runtime/program.hpp"

#include <zeropoint/session.hpp>

#include "ops/operator.hpp"
#include "runtime/given_tensors.hpp"

namespace zeropoint::runtime {
namespace {

AnyTensor load(const GraphValue& value, const std::function<AnyTensor(std::size_t)>& constant) {
  if (!value.literal) {
    return constant(value.tensor.value_or(0));
  }
  const ops::Operand operand = operand_of(value);
  check_size(value.literal->size(), value.shape, value.name);
  AnyTensor tensor = zeros_of(operand.type, value.shape);
  for (std::size_t flat = 0; flat < tensor.size(); ++flat) {
    const double number = (*value.literal)[flat];
    if (!holds(operand.type, number)) {
      fail("its constant ", number, " is no ", value.dtype);
    }
    buffer_of(tensor).set(flat, number);
  }
  tensor.params = operand.params;
  return tensor;
}

/// Loads the node's constants. Throws the reason why it cannot run, if there is one.
void admit(Program& program, std::size_t position,
           const std::function<AnyTensor(std::size_t)>& constant) {
  const GraphNode& node = program.graph.nodes[position];
  const ops::Operator* const op = ops::find_operator(node.op);
  if (!node.obstacle.empty()) {
    fail(node.obstacle);
  }
  if (op == nullptr) {
    fail("the operator ", node.op, " is not supported");
  }
  const graph::Wiring::Edges& edges = program.wiring.edges[position];
  if (edges.outputs.size() > 1 && !op->has_many_outputs) {
    fail("it has ", edges.outputs.size(), " outputs, where ", node.op, " has one");
  }
  std::vector<std::optional<std::size_t>> values = edges.inputs;
  values.insert(values.end(), edges.outputs.begin(), edges.outputs.end());
  for (const std::optional<std::size_t>& value : values) {
    const GraphValue* const edge = value ? &program.graph.values[*value] : nullptr;
    if (value && edge->is_constant() && !program.constants[*value]) {
      program.constants[*value] = load(*edge, constant);
    } else if (value && !edge->is_constant() &&
               value_type_named(edge->dtype).value_or(ValueType::float64) == ValueType::float64) {
      fail("its tensor \"", edge->name, "\" is ", edge->dtype, ", which is not supported");
    }
  }
}

}  // namespace

Program::Program(Graph whole, const std::function<AnyTensor(std::size_t)>& constant,
                 std::string_view until)
    : graph(fuse_conversions(std::move(whole))),
      wiring(graph),
      results(until.empty() ? wiring.outputs : std::vector{value_of(until)}),
      order(wiring.order_for(graph, results)),
      constants(graph.values.size()) {
  if (results.empty()) {
    fail("the graph has no outputs");
  }
  constexpr std::size_t kMostListed = 50;
  std::size_t refused = 0;
  std::string reasons;
  std::string advice;
  for (const std::size_t node : order) {
    try {
      admit(*this, node, constant);
      if (refused == 0) {
        advice = concat("\nThe layers before can run: stop at ", graph.nodes[node].name,
                        " with the option until.");
      }
    } catch (const Error& error) {
      reasons += ++refused <= kMostListed
                     ? concat("\n  ", graph.nodes[node].name, ": ", error.what())
                     : "";
    }
  }
  if (refused > 0) {
    fail(count_of(refused, "layer"), " of the model cannot run:", reasons,
         refused > kMostListed ? concat("\n  and ", refused - kMostListed, " more") : "", advice);
  }
  for (const std::size_t value : results) {
    if (graph.values[value].is_constant()) {
      constants[value] = load(graph.values[value], constant);
    }
  }
}

std::size_t Program::value_of(std::string_view key) const {
  const std::optional<std::size_t> value = wiring.find(key);
  if (!value) {
    fail("the model has no layer or tensor \"", key, "\"",
         graph.nodes.empty() ? ""
                             : concat(": its layers go from ", graph.nodes.front().name, " to ",
                                      graph.nodes.back().name));
  }
  return *value;
}

}  // namespace zeropoint::runtime
