#pragma once

#include "support/helpers.hpp"

namespace zeropoint::test {

/// Builds a graph with seeded constants and inputs. Each method returns the name of a value.
class GraphBuilder {
 public:
  /// `dtype` is that of the activations: "uint8", "int8" or "float32".
  GraphBuilder(Random& random, std::string dtype) : random_(random), dtype_(std::move(dtype)) {}

  /// Without codes, it has random ones.
  std::string input(const Shape& shape, const Codes& codes = {});
  /// int8 beside codes, and floats beside floats.
  std::string weight(const Shape& shape);
  std::string constant(AnyTensor tensor);

  /// Its output has a scale of its own, which is `gain` times the usual.
  std::string node(std::string op, std::vector<std::string> inputs, Attributes attributes = {},
                   double gain = 1);
  /// Its output has the parameters of its first operand.
  std::string alike(std::string op, std::vector<std::string> inputs, Attributes attributes = {});
  /// Its output has no scale.
  std::string plain(const std::string& dtype, std::string op, std::vector<std::string> inputs,
                    Attributes attributes = {});

  /// The values that no node takes are its outputs.
  Session session(const SessionOptions& options) const;

  std::vector<AnyTensor> inputs;
  /// Powers of two as scales provoke ties.
  bool has_round_scales = false;

 private:
  std::string add(GraphValue value);
  std::string add_node(GraphValue output, std::string op, std::vector<std::string> operands,
                       Attributes attributes);
  GraphValue activation(double gain);
  AnyTensor random_tensor(const std::string& dtype, const Shape& shape, Codes codes = {});

  Random& random_;
  std::string dtype_;
  Graph graph_;
  std::vector<AnyTensor> constants_;
};

/// Convolutions with all that usually lies between them, with channels first.
GraphBuilder image_network(Random& random, const std::string& dtype, std::size_t channels,
                           std::size_t side);

/// Every kernel must give the scalar one's outputs, whether it keeps its tensors or not.
void check_against_formulas(const GraphBuilder& graph, SessionOptions options);

}  // namespace zeropoint::test
