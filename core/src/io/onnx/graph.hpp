#pragma once

// An ONNX graph with its names resolved, and its subgraphs laid flat. Views are parts of the file.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>
#include <zeropoint/tensor.hpp>

namespace zeropoint::io::onnx {

struct Node;

/// An edge of the graph.
struct Value {
  std::string_view name = {};
  /// Empty if the file does not say.
  std::string_view type = {};
  std::optional<Shape> shape = {};
  /// The axes that the file gives no length, and that count as 1 in `shape`.
  std::vector<std::size_t> free_axes = {};
  /// Its position among the model's tensors.
  std::optional<std::size_t> constant = {};
  Node* producer = nullptr;
  std::vector<Node*> consumers = {};
  bool is_graph_output = false;
};

struct Attribute {
  std::string_view name = {};
  std::optional<std::int64_t> integer = {};
  std::optional<float> real = {};
  std::string_view text = {};
  /// The first 256: no attribute that matters here has more.
  std::vector<std::int64_t> integers = {};
};

struct Node {
  /// Whether it is this operator of ONNX or of ONNX Runtime, and not a namesake of another domain.
  bool is(std::string_view op_name) const { return is_known_domain && op == op_name; }

  /// Null for one that is left out.
  const Value* input(std::size_t place) const;
  const Value* output(std::size_t place = 0) const;

  /// An empty one if the node has none of this name.
  const Attribute& attribute(std::string_view attribute_name) const;

  std::string_view name = {};
  std::string_view op = {};
  bool is_known_domain = true;
  std::vector<Value*> inputs = {};
  std::vector<Value*> outputs = {};
  std::vector<Attribute> attributes = {};
  /// It is part of another node's layer, or became a tensor.
  bool is_absorbed = false;
  bool is_in_subgraph = false;
  /// Its position among the model's layers, if it is one.
  std::optional<std::size_t> layer = {};
};

struct Graph {
  /// In the file's order. Those of a subgraph follow the node that holds it.
  std::deque<Node> nodes;
  std::deque<Value> values;
  /// Those of the outermost graph.
  std::vector<const Value*> inputs;
  std::vector<const Value*> outputs;
};

// These take null, so that steps can be chained.

/// The node that computes a value, if it is this operator.
Node* producer_of(const Value* value, std::string_view op);

/// The node that alone uses a value, if it is this operator.
Node* sole_consumer_of(const Value* value, std::string_view op);

/// The operand of an Add or a Mul that is not `one`.
const Value* other_input(const Node& node, const Value* one);

std::optional<std::size_t> constant_of(const Value* value);

}  // namespace zeropoint::io::onnx
