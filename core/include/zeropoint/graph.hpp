#pragma once

// A model as operators and the tensors between them, in the same terms for every format.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// An edge of the graph: an input, a constant, or what a node computes.
struct GraphValue {
  /// Unique in the graph.
  std::string name = {};
  /// "float32", "int8", "int64" and so on.
  std::string dtype = {};
  /// As the file records it. A run works out the shapes of all but the inputs for itself.
  Shape shape = {};
  /// The axes of `shape` that may have any length.
  std::vector<std::size_t> free_axes = {};
  /// The file records no shape. For an input, `shape` is then only one that may work.
  bool has_any_shape = false;
  /// Set for the codes of an activation.
  std::optional<double> scale = {};
  std::optional<double> zero_point = {};
  /// For a constant, its position among the model's tensors.
  std::optional<std::size_t> tensor = {};
  /// For a constant that the model's code spells out, its elements.
  std::optional<std::vector<double>> literal = {};

  bool is_constant() const { return tensor || literal; }
};

using Attribute = std::variant<bool, double, std::string, std::vector<std::int64_t>>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

/// One operator of the graph.
struct GraphNode {
  /// That of its layer.
  std::string name = {};
  /// One of operators(), or else the file's own name for it in lower case.
  std::string op = {};
  /// Names of values. An operand that is left out is "".
  std::vector<std::string> inputs = {};
  std::vector<std::string> outputs = {};
  /// Such as a window's `stride`, or a fused `activation`.
  Attributes attributes = {};
  /// Why it cannot run, such as "its weights are shuffled".
  std::string obstacle = {};
};

/// Every edge and operator of a model.
struct Graph {
  /// Names of values.
  std::vector<std::string> inputs = {};
  std::vector<std::string> outputs = {};
  std::vector<GraphNode> nodes = {};
  /// In the file's order, so that a position is TFLite's tensor index.
  std::vector<GraphValue> values = {};
  /// As in ModelDescription. It decides the default engine.
  std::string framework = {};
  /// What was assumed to make it, one sentence each. Every run repeats them.
  std::vector<std::string> notes = {};
  /// The order of its nodes is a guess, so no run of it is exact.
  bool is_guess = false;
};

}  // namespace zeropoint
