#include "graph/wiring.hpp"

#include <algorithm>
#include <set>

#include "base/message.hpp"

namespace zeropoint::graph {

Wiring::Wiring(const Graph& graph) : producers(graph.values.size()) {
  std::map<std::string_view, std::size_t> positions;
  std::vector<bool> has_source;
  for (const GraphValue& value : graph.values) {
    if (!positions.emplace(value.name, has_source.size()).second) {
      fail("the graph has two values named \"", value.name, "\"");
    }
    has_source.push_back(value.is_constant());
  }
  const auto position_of = [&](const std::string& name, std::string_view user) {
    const auto found = positions.find(name);
    if (found == positions.end()) {
      fail(user, " names the value \"", name, "\", which the graph does not have");
    }
    return found->second;
  };
  const auto claim = [&](const std::string& name, std::string_view source) {
    const std::size_t value = position_of(name, source);
    if (has_source[value]) {
      fail(source, " gives the value \"", name, "\", which has another source too");
    }
    has_source[value] = true;
    return value;
  };

  for (const std::string& name : graph.inputs) {
    inputs.push_back(claim(name, "the list of inputs"));
  }
  for (const std::string& name : graph.outputs) {
    outputs.push_back(position_of(name, "the list of outputs"));
  }
  for (const GraphNode& node : graph.nodes) {
    Edges own;
    for (const std::string& name : node.inputs) {
      own.inputs.push_back(name.empty() ? std::nullopt
                                        : std::optional(position_of(name, node.name)));
    }
    for (const std::string& name : node.outputs) {
      producers[own.outputs.emplace_back(claim(name, node.name))] = edges.size();
      keys_.emplace(concat(node.name, ":", own.outputs.size() - 1), own.outputs.back());
    }
    if (!own.outputs.empty()) {
      keys_.emplace(node.name, own.outputs.front());
    }
    edges.push_back(std::move(own));
  }
  // Where two keys are spelt alike, the earlier kind has it. A dump's own keys come first.
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    keys_.emplace(concat("input_", input), inputs[input]);
  }
  keys_.insert(positions.begin(), positions.end());
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    keys_.emplace(concat("output_", output), outputs[output]);
  }
  for (std::size_t value = 0; value < graph.values.size(); ++value) {
    keys_.emplace(concat(value), value);
  }
}

std::vector<std::size_t> Wiring::order_for(const Graph& graph,
                                           const std::vector<std::size_t>& wanted) const {
  std::vector<bool> is_given(producers.size());
  for (const std::size_t value : inputs) {
    is_given[value] = true;
  }
  // First, which nodes are needed, and how many of their operands each waits for.
  std::vector<bool> is_needed(edges.size());
  std::vector<std::size_t> waiting(edges.size());
  std::vector<std::vector<std::size_t>> consumers(edges.size());
  std::vector<std::size_t> needed;
  const auto need = [&](std::size_t value, std::string_view user) {
    const std::optional<std::size_t> node = producers[value];
    if (!node && !is_given[value] && !graph.values[value].is_constant()) {
      fail(user, " takes \"", graph.values[value].name,
           "\", which no node gives, and which is no input");
    }
    if (node && !is_needed[*node]) {
      is_needed[*node] = true;
      needed.push_back(*node);
    }
    return node;
  };
  for (const std::size_t value : wanted) {
    need(value, "the result");
  }
  std::set<std::size_t> ready;
  for (std::size_t next = 0; next < needed.size(); ++next) {
    const std::size_t node = needed[next];
    for (const std::optional<std::size_t>& value : edges[node].inputs) {
      if (const auto source = value ? need(*value, graph.nodes[node].name) : std::nullopt) {
        consumers[*source].push_back(node);
        ++waiting[node];
      }
    }
    if (waiting[node] == 0) {
      ready.insert(node);
    }
  }

  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(*ready.begin());
    ready.erase(ready.begin());
    for (const std::size_t consumer : consumers[order.back()]) {
      if (--waiting[consumer] == 0) {
        ready.insert(consumer);
      }
    }
  }
  const auto stuck =
      std::find_if(waiting.begin(), waiting.end(), [](std::size_t count) { return count > 0; });
  if (stuck != waiting.end()) {
    fail("the graph has a cycle: ", graph.nodes[stuck - waiting.begin()].name,
         " is in it, or waits for it");
  }
  return order;
}

std::optional<std::size_t> Wiring::find(std::string_view key) const {
  const auto found = keys_.find(key);
  return found == keys_.end() ? std::nullopt : std::optional(found->second);
}

std::string Wiring::key_of(const Graph& graph, std::size_t value) const {
  const auto place_in = [value](const std::vector<std::size_t>& list) {
    return static_cast<std::size_t>(std::find(list.begin(), list.end(), value) - list.begin());
  };
  if (const std::optional<std::size_t> node = producers[value]) {
    const std::size_t output = place_in(edges[*node].outputs);
    return output == 0 ? graph.nodes[*node].name : concat(graph.nodes[*node].name, ":", output);
  }
  return place_in(inputs) < inputs.size() ? concat("input_", place_in(inputs))
                                          : graph.values[value].name;
}

}  // namespace zeropoint::graph
