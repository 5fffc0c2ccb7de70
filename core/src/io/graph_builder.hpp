#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include <zeropoint/model_description.hpp>

namespace zeropoint::io {

/// A value of a graph that is being built.
using Edge = std::size_t;

/// Builds a Graph by positions, since the names of tensors and layers are settled last.
class GraphBuilder {
 public:
  struct Node {
    std::string op;
    std::vector<std::optional<Edge>> inputs = {};
    Attributes attributes = {};
    std::string obstacle = {};
    /// Its position among the model's layers, whose name it takes. Otherwise it goes by `name`, or
    /// by its operator.
    std::optional<std::size_t> layer = {};
    std::string name = {};
    std::vector<Edge> outputs = {};
  };

  /// A value with no name takes that of its node.
  Edge add_value(GraphValue value);
  Edge constant(std::size_t position, const ModelTensor& tensor);
  Edge literal(std::string dtype, Shape shape, std::vector<double> elements);

  /// Adds a node with one new output.
  Edge add(Node node, GraphValue output);

  /// Drops the nodes that no output depends on. Each node must come after those that feed it.
  void drop_unused_nodes();

  /// Gives an input of any shape the one that its first Linear or convolution wants.
  void infer_input_shapes();

  /// Throws if the names of the edges add up to more than the limit.
  Graph finish(const ModelDescription& description) const;

  /// Set where the graph runs otherwise than the layers of its file's framework.
  std::string_view framework;
  std::vector<GraphValue> values;
  std::vector<Node> nodes;
  std::vector<Edge> inputs;
  std::vector<Edge> outputs;

 private:
  std::map<std::size_t, Edge> constants_;
};

/// A computed value, whose shape the file does not record.
inline GraphValue plain_value(std::string dtype) {
  return {.dtype = std::move(dtype), .has_any_shape = true};
}

/// The same with the dtype, scale and zero point of another.
inline GraphValue value_like(const GraphValue& other) {
  return {.dtype = other.dtype,
          .has_any_shape = true,
          .scale = other.scale,
          .zero_point = other.zero_point};
}

}  // namespace zeropoint::io
