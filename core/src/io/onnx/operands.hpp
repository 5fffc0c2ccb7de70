#pragma once

// In ONNX a tensor has no parameters: the nodes that use it name them.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/onnx/graph.hpp"
#include "io/reader.hpp"

namespace zeropoint::io::onnx {

/// Codes, and the parameters that a node gives them. Any of the values may be null.
struct Operand {
  const Value* codes = nullptr;
  const Value* scale = nullptr;
  const Value* zero_point = nullptr;
  /// The same as floats. Files often state the shape of only one of the two.
  const Value* real = nullptr;
  /// It counts only where there are several scales.
  std::int64_t axis = 1;
  std::int64_t block_size = 0;
};

/// The codes that a DequantizeLinear takes, or that a QuantizeLinear gives.
Operand operand_of(const Node& conversion);

/// Three inputs of a node in a row: codes, scale and zero point.
Operand operand_at(const Node& node, std::size_t place);

/// Reads the constants that operands refer to.
class Operands {
 public:
  explicit Operands(Contents& contents) : contents_(contents) {}

  const ModelTensor& tensor(std::size_t position) const;

  /// Why a tensor cannot be read, if it cannot.
  const std::string& obstacle(std::size_t position) const;

  /// The elements of a constant; 0 for any other value.
  std::size_t count(const Value* value) const;

  /// Unset unless the value is a constant that can be read.
  std::optional<std::vector<double>> numbers(const Value* value);
  std::optional<double> scalar(const Value* value);

  ActivationRecord record(const Operand& operand);

  /// Gives constant codes their parameters, with a scale of 1 if the operand has none. Returns
  /// false if an earlier node gave them others.
  bool give_params(const Operand& operand);

  /// Adds a note about the model, once.
  void note(const std::string& text);

 private:
  bool are_alike(const Value* one, const Value* other);

  Contents& contents_;
  std::map<std::size_t, Operand> given_;
  bool has_unread_constant_ = false;
  std::uint64_t numbers_read_ = 0;
};

}  // namespace zeropoint::io::onnx
