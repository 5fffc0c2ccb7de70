// A *QDQ group* is a float node whose operands are dequantized and whose result is quantized, by
// conversions that are marked `fusable`. Each group becomes one node on codes. Its attribute `qdq`
// says what ONNX Runtime's default session makes of it on x86; see ops::QdqFate.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <zeropoint/dtype.hpp>
#include <zeropoint/session.hpp>

#include "graph/wiring.hpp"

namespace zeropoint {
namespace graph {
namespace {

using Position = std::optional<std::size_t>;

bool is_among(const GraphNode& node, std::initializer_list<std::string_view> ops) {
  return std::find(ops.begin(), ops.end(), node.op) != ops.end();
}

bool has_weights(const GraphNode& node) {
  return is_among(node, {"linear", "matmul", "conv2d", "conv_transpose2d"});
}

/// It works on all of its operands, not on the first alone.
bool combines(const GraphNode& node) {
  return has_weights(node) || is_among(node, {"add", "sub", "mul", "concat"});
}

bool computes(const GraphNode& node) {
  return combines(node) ||
         is_among(node, {"average_pool", "adaptive_average_pool", "mean", "softmax", "sigmoid",
                         "tanh", "leaky_relu", "hard_swish", "hard_sigmoid", "relu", "clamp"});
}

/// It gives the same on codes as on their real values.
bool only_moves(const GraphNode& node) {
  return is_among(
      node, {"identity", "reshape", "flatten", "squeeze", "unsqueeze", "transpose", "strided_slice",
             "gather", "expand", "max_pool", "adaptive_max_pool", "resize_nearest"});
}

std::optional<double> number_in(const GraphNode& node, std::string_view name) {
  const auto found = node.attributes.find(name);
  const double* const number =
      found == node.attributes.end() ? nullptr : std::get_if<double>(&found->second);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

bool have_one_grid(const GraphValue& a, const GraphValue& b) {
  return a.dtype == b.dtype && a.scale == b.scale && a.zero_point == b.zero_point;
}

/// A quantizer whose range is narrower than its dtype's has bounds, which its group takes on.
void narrow_to(const GraphNode& quantizer, GraphNode& node) {
  if (const std::optional<double> low = number_in(quantizer, "min")) {
    const double own = node.attributes.contains("activation") ? 0 : *low;
    node.attributes["min"] = std::max(*low, number_in(node, "min").value_or(own));
  }
  if (const std::optional<double> high = number_in(quantizer, "max")) {
    node.attributes["max"] = std::min(*high, number_in(node, "max").value_or(*high));
  }
}

class Fusion {
 public:
  explicit Fusion(const Graph& graph)
      : graph_(graph), wiring_(graph), consumers_(graph.values.size()), uses_(graph.values.size()) {
    for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
      for (const Position& value : wiring_.edges[node].inputs) {
        if (value) {
          consumers_[*value].push_back(node);
          ++uses_[*value];
        }
      }
    }
    for (const std::size_t value : wiring_.outputs) {
      ++uses_[value];
    }
  }

  std::vector<GraphNode> nodes() const {
    std::vector<GraphNode> nodes = graph_.nodes;
    std::vector<bool> is_absorbed(nodes.size());
    std::vector<std::size_t> uses_left = uses_;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      const std::optional<Group> group = group_of(node);
      if (!group) {
        if (!is_decomposed() && may_be_rearranged(node)) {
          nodes[node].attributes["qdq"] = std::string("unknown");
        }
        continue;
      }
      for (std::size_t operand = 0; operand < group->dequantizers.size(); ++operand) {
        const std::size_t dequantizer = group->dequantizers[operand];
        nodes[node].inputs[operand] = graph_.nodes[dequantizer].inputs.front();
        is_absorbed[dequantizer] = --uses_left[output_of(dequantizer)] == 0;
      }
      nodes[node].outputs = graph_.nodes[group->quantizer].outputs;
      is_absorbed[group->quantizer] = true;
      if (!is_decomposed() && computes(nodes[node])) {
        nodes[node].attributes["qdq"] = std::string(fate_of(node, *group));
      }
      if (const Position activation = group->activation) {
        is_absorbed[*activation] = true;
        nodes[node].attributes.insert(nodes[*activation].attributes.begin(),
                                      nodes[*activation].attributes.end());
        if (nodes[*activation].op == "relu") {
          nodes[node].attributes["activation"] = std::string("relu");
        }
      }
      narrow_to(graph_.nodes[group->quantizer], nodes[node]);
    }
    std::vector<GraphNode> kept;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      if (!is_absorbed[node]) {
        kept.push_back(std::move(nodes[node]));
      }
    }
    return kept;
  }

 private:
  struct Group {
    std::vector<std::size_t> dequantizers;
    Position activation;
    std::size_t quantizer;
  };

  /// PT2E keeps biases in floats, and ONNX Runtime's optimizer has no say in its graphs.
  bool is_decomposed() const { return graph_.framework == decomposed_framework; }

  // These two are for a node that is known to have them.
  std::size_t input_of(std::size_t node) const { return wiring_.edges[node].inputs[0].value_or(0); }
  std::size_t output_of(std::size_t node) const { return wiring_.edges[node].outputs[0]; }

  /// Whether it can run, and has a first operand and one output.
  bool is_plain(std::size_t node) const {
    const Wiring::Edges& edges = wiring_.edges[node];
    return graph_.nodes[node].obstacle.empty() && !edges.inputs.empty() && edges.inputs[0] &&
           edges.outputs.size() == 1;
  }

  bool is_conversion(Position node, std::string_view op) const {
    return node && is_plain(*node) && graph_.nodes[*node].op == op &&
           graph_.nodes[*node].attributes.contains("fusable");
  }

  Position sole_consumer(std::size_t value) const {
    return uses_[value] == 1 && consumers_[value].size() == 1 && is_plain(consumers_[value][0])
               ? Position(consumers_[value][0])
               : std::nullopt;
  }

  /// Whether the codes behind a dequantizer suit this operand of an integer kernel.
  bool suits(const GraphNode& node, std::size_t operand, std::size_t dequantizer,
             const GraphValue& result) const {
    const GraphValue& codes = graph_.values[input_of(dequantizer)];
    const GraphNode& conversion = graph_.nodes[dequantizer];
    const std::optional<double> axis = number_in(conversion, "axis");
    if (!has_weights(node) || operand == 0) {
      return codes.dtype == result.dtype && !axis &&
             (computes(node) || have_one_grid(codes, result));
    }
    if (operand == 2) {
      return codes.dtype == "int32" && codes.is_constant();
    }
    const double output_axis = node.op == "matmul" ? static_cast<double>(codes.shape.size()) - 1
                               : node.op == "conv_transpose2d" ? 1
                                                               : 0;
    return (codes.dtype == "int8" || codes.dtype == "uint8") &&
           !number_in(conversion, "block_size") && axis.value_or(output_axis) == output_axis;
  }

  std::optional<Group> group_of(std::size_t position) const {
    const GraphNode& node = graph_.nodes[position];
    if (!is_plain(position) || !(computes(node) || only_moves(node))) {
      return std::nullopt;
    }
    Group group{};
    Position next = sole_consumer(output_of(position));
    if (next && combines(node) && node.op != "concat" &&
        is_among(graph_.nodes[*next], {"relu", "clamp"})) {
      group.activation = std::exchange(next, sole_consumer(output_of(*next)));
    }
    if (!next || !is_conversion(next, "quantize")) {
      return std::nullopt;
    }
    group.quantizer = *next;
    const GraphValue& result = graph_.values[output_of(*next)];
    if (!result.scale || (result.dtype != "int8" && result.dtype != "uint8")) {
      return std::nullopt;
    }
    if (number_in(graph_.nodes[*next], "min") && (!combines(node) || node.op == "concat")) {
      return std::nullopt;
    }
    const std::vector<Position>& inputs = wiring_.edges[position].inputs;
    for (std::size_t operand = 0; operand < (combines(node) ? inputs.size() : 1); ++operand) {
      const Position value = inputs[operand];
      const bool is_real_bias = value && operand == 2 && is_decomposed() && has_weights(node) &&
                                graph_.values[*value].is_constant();
      if ((!value || is_real_bias) && operand + 1 == inputs.size()) {
        break;
      }
      const Position source = value ? wiring_.producers[*value] : std::nullopt;
      if (!source || !is_conversion(source, "dequantize") ||
          !suits(node, operand, *source, result)) {
        return std::nullopt;
      }
      group.dequantizers.push_back(*source);
    }
    return group;
  }

  /// Its x86 kernels want uint8, so it raises int8 codes by 128, but only those with one use.
  bool is_raised(std::size_t codes) const {
    const Position next = sole_consumer(codes);
    return is_conversion(wiring_.producers[codes], "quantize") && next &&
           is_conversion(next, "dequantize") && uses_[output_of(*next)] == 1;
  }

  /// It drops an activation that the output's range implies, and fuses nothing with any other.
  std::string_view fate_beside(const GraphNode& activation, const GraphValue& result) const {
    constexpr double kEndless = std::numeric_limits<double>::infinity();
    const Range range = range_of(parse_dtype(result.dtype));
    const double scale = result.scale.value_or(1);
    const double lowest = (range.min - result.zero_point.value_or(0)) * scale;
    const double highest = (range.max - result.zero_point.value_or(0)) * scale;
    const double cut = std::max(
        number_in(activation, "min").value_or(activation.op == "relu" ? 0 : -kEndless) - lowest,
        highest - number_in(activation, "max").value_or(kEndless));
    return cut <= 0 ? "" : cut > scale / 2 ? "unfused" : "unknown";
  }

  std::string_view fate_of(std::size_t position, const Group& group) const {
    const GraphNode& node = graph_.nodes[position];
    const GraphValue& result = graph_.values[output_of(group.quantizer)];
    if (node.op == "conv_transpose2d") {
      return "unfused";
    }
    if (const std::string_view fate =
            group.activation ? fate_beside(graph_.nodes[*group.activation], result) : "";
        !fate.empty()) {
      return fate;
    }
    if (result.dtype == "uint8") {
      return "fused";
    }
    std::vector<std::size_t> activations = {output_of(group.quantizer)};
    for (std::size_t operand = 0; operand < (has_weights(node) ? 1 : group.dequantizers.size());
         ++operand) {
      activations.push_back(input_of(group.dequantizers[operand]));
    }
    std::size_t raised = 0;
    for (const std::size_t codes : activations) {
      if (touches_identity(codes)) {
        return "unknown";
      }
      raised += is_raised(codes) ? 1 : 0;
    }
    return raised == activations.size()        ? "as_uint8"
           : raised == 0 && !has_weights(node) ? "fused"
                                               : "unfused";
  }

  /// An identity is removed first, which changes how many uses codes have.
  bool touches_identity(std::size_t codes) const {
    const auto is_identity = [&](Position node) {
      return node && graph_.nodes[*node].op == "identity";
    };
    const Position next = sole_consumer(codes);
    return is_identity(wiring_.producers[codes]) || is_identity(next) ||
           (next && is_identity(sole_consumer(output_of(*next))));
  }

  /// The node that makes a value, looking through a few that only move it.
  Position origin_of(std::size_t value, bool passes_only_identities) const {
    Position node = wiring_.producers[value];
    for (int step = 0; step < kMostLookedThrough && node && is_plain(*node) &&
                       (passes_only_identities ? graph_.nodes[*node].op == "identity"
                                               : only_moves(graph_.nodes[*node]));
         ++step) {
      node = wiring_.producers[input_of(*node)];
    }
    return node;
  }

  bool leads_to_quantizer(std::size_t value) const {
    for (int step = 0; step < kMostLookedThrough; ++step) {
      const std::vector<std::size_t>& next = consumers_[value];
      if (std::any_of(next.begin(), next.end(),
                      [&](std::size_t node) { return is_conversion(node, "quantize"); })) {
        return true;
      }
      if (next.size() != 1 || !is_plain(next[0]) ||
          !(only_moves(graph_.nodes[next[0]]) ||
            is_among(graph_.nodes[next[0]], {"relu", "clamp"}))) {
        return false;
      }
      value = output_of(next[0]);
    }
    return true;
  }

  /// The optimizer carries conversions across nodes that only move, which can complete a group, and
  /// merges two pairs of them into one with a scale of its own. Other float nodes are not exact
  /// anyway, or give the same either way.
  bool may_be_rearranged(std::size_t position) const {
    if (!is_plain(position)) {
      return false;
    }
    if (is_conversion(position, "quantize")) {
      const Position before = origin_of(input_of(position), true);
      return before && is_conversion(before, "dequantize") &&
             is_conversion(origin_of(input_of(*before), true), "quantize") &&
             !consumers_[output_of(position)].empty() &&
             !have_one_grid(graph_.values[input_of(*before)], graph_.values[output_of(position)]);
    }
    const std::vector<Position>& inputs = wiring_.edges[position].inputs;
    return is_among(graph_.nodes[position], {"add", "mul"}) &&
           leads_to_quantizer(output_of(position)) &&
           std::all_of(inputs.begin(), inputs.end(), [&](Position value) {
             return value && is_conversion(origin_of(*value, false), "dequantize");
           });
  }

  static constexpr int kMostLookedThrough = 32;

  const Graph& graph_;
  Wiring wiring_;
  /// One for each value. A use is an operand, or an output of the graph.
  std::vector<std::vector<std::size_t>> consumers_;
  std::vector<std::size_t> uses_;
};

}  // namespace
}  // namespace graph

Graph fuse_conversions(Graph graph) {
  graph.nodes = graph::Fusion(graph).nodes();
  // What is left runs as it is written, however often this is called.
  for (GraphNode& node : graph.nodes) {
    node.attributes.erase("fusable");
  }
  return graph;
}

}  // namespace zeropoint
