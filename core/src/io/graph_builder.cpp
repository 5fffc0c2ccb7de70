#include "io/graph_builder.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/strings.hpp"

namespace zeropoint::io {
namespace {

/// Hands out each name once, and then with "#2" and so on.
class FreeNames {
 public:
  std::string take(std::string_view wanted) {
    const std::string stem = as_utf8(wanted.substr(0, max_name_bytes));
    std::string name = stem;
    while (!taken_.insert(name).second) {
      name = concat(stem, "#", ++repeats_[stem] + 1);
    }
    return name;
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, std::size_t> repeats_;
};

}  // namespace

Edge GraphBuilder::add_value(GraphValue value) {
  values.push_back(std::move(value));
  return values.size() - 1;
}

Edge GraphBuilder::constant(std::size_t position, const ModelTensor& tensor) {
  const auto [known, is_new] = constants_.emplace(position, values.size());
  if (is_new) {
    add_value({.dtype = tensor.dtype, .shape = tensor.shape, .tensor = position});
  }
  return known->second;
}

Edge GraphBuilder::literal(std::string dtype, Shape shape, std::vector<double> elements) {
  return add_value({.name = "literal",
                    .dtype = std::move(dtype),
                    .shape = std::move(shape),
                    .literal = std::move(elements)});
}

Edge GraphBuilder::add(Node node, GraphValue output) {
  node.outputs = {add_value(std::move(output))};
  return nodes.emplace_back(std::move(node)).outputs.front();
}

void GraphBuilder::drop_unused_nodes() {
  std::set<Edge> needed(outputs.begin(), outputs.end());
  std::vector<Node> kept;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (std::any_of(node->outputs.begin(), node->outputs.end(),
                    [&](Edge edge) { return needed.contains(edge); })) {
      for (const std::optional<Edge>& edge : node->inputs) {
        needed.insert(edge.value_or(node->outputs.front()));
      }
      kept.push_back(std::move(*node));
    }
  }
  nodes.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
}

void GraphBuilder::infer_input_shapes() {
  // For each value that has an input's shape, that input.
  std::map<Edge, Edge> origins;
  for (const Edge input : inputs) {
    origins.emplace(input, input);
  }
  for (const Node& node : nodes) {
    const auto origin =
        origins.find(node.inputs.empty() ? SIZE_MAX : node.inputs[0].value_or(SIZE_MAX));
    if (origin == origins.end() || !node.obstacle.empty()) {
      continue;
    }
    if (is_one_of(node.op, {"quantize", "dequantize", "identity", "relu", "clamp", "batch_norm"})) {
      origins.emplace(node.outputs.front(), origin->second);
    }
    GraphValue& input = values[origin->second];
    const std::optional<Edge> weight = node.inputs.size() > 1 ? node.inputs[1] : std::nullopt;
    if (!weight || values[*weight].shape.size() < 2 || !input.has_any_shape) {
      continue;
    }
    const auto number = [&](std::string_view name) {
      const auto found = node.attributes.find(name);
      const double* const given =
          found == node.attributes.end() ? nullptr : std::get_if<double>(&found->second);
      return given != nullptr && *given >= 1 && *given <= INT32_MAX
                 ? static_cast<std::size_t>(*given)
                 : 0;
    };
    const std::size_t depth = values[*weight].shape[1];
    if (node.op == "linear") {
      input.shape = {1, depth};
    } else if (node.op == "conv2d" && number("groups") > 0) {
      const bool is_line = number("spatial_axes") == 1;
      input.shape = is_line ? Shape{1, depth * number("groups"), 1}
                            : Shape{1, depth * number("groups"), 1, 1};
      input.free_axes = is_line ? Index{0, 2} : Index{0, 2, 3};
      input.has_any_shape = false;
    }
  }
}

Graph GraphBuilder::finish(const ModelDescription& description) const {
  FreeNames node_names;
  for (const ModelLayer& layer : description.layers) {
    node_names.take(layer.name);
  }
  Graph graph{.framework = framework.empty() ? description.framework : std::string(framework)};
  FreeNames value_names;
  std::vector<std::optional<std::size_t>> positions(values.size());
  std::uint64_t name_bytes = 0;
  // A value is listed when it is first met, so those of dropped nodes are left out.
  const auto name_of = [&](Edge edge, std::string_view fallback) {
    std::optional<std::size_t>& position = positions[edge];
    if (!position) {
      position = graph.values.size();
      GraphValue& value = graph.values.emplace_back(values[edge]);
      value.dtype = as_utf8(value.dtype);
      value.name = value_names.take(value.tensor         ? description.tensors[*value.tensor].name
                                    : value.name.empty() ? fallback
                                                         : value.name);
    }
    name_bytes += graph.values[*position].name.size();
    if (name_bytes > max_metadata_bytes) {
      fail("its edges have names of more than ", max_metadata_bytes, " bytes in all");
    }
    return graph.values[*position].name;
  };
  for (const Edge edge : inputs) {
    graph.inputs.push_back(name_of(edge, "input"));
  }
  std::set<std::size_t> named_layers;
  for (const Node& node : nodes) {
    const std::string& wanted = node.layer          ? description.layers[*node.layer].name
                                : node.name.empty() ? node.op
                                                    : node.name;
    GraphNode named{.name = node.layer && named_layers.insert(*node.layer).second
                                ? wanted
                                : node_names.take(wanted),
                    .op = as_utf8(node.op),
                    .attributes = node.attributes,
                    .obstacle = as_utf8(node.obstacle)};
    for (const std::optional<Edge>& edge : node.inputs) {
      named.inputs.push_back(edge ? name_of(*edge, "unnamed") : "");
    }
    for (const Edge edge : node.outputs) {
      named.outputs.push_back(name_of(edge, named.name));
    }
    graph.nodes.push_back(std::move(named));
  }
  for (const Edge edge : outputs) {
    graph.outputs.push_back(name_of(edge, "output"));
  }
  return graph;
}

}  // namespace zeropoint::io
