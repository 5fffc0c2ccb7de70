#pragma once

// Writes an ONNX file, node by node.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>
#include <zeropoint/any_tensor.hpp>

namespace zeropoint::io::onnx {

struct NewNode {
  using Value = std::variant<std::int64_t, float, std::string, std::vector<std::int64_t>>;
  using Attributes = std::vector<std::pair<std::string, Value>>;

  std::string op;
  std::string name;
  std::vector<std::string> inputs;
  std::string output;
  Attributes attributes = {};
};

/// An input or an output. An axis with a name may have any length.
struct NewEdge {
  std::string name;
  std::string dtype;
  std::vector<std::variant<std::size_t, std::string>> shape;
};

/// Names must be unique, and valid UTF-8.
struct NewModel {
  /// The nodes and the constants, which are all that a change of shapes could touch.
  std::string body() const;
  /// In opset 17.
  std::string file() const;

  std::vector<NewNode> nodes = {};
  std::vector<AnyTensor> constants = {};
  std::vector<NewEdge> inputs = {};
  std::vector<NewEdge> outputs = {};
};

/// TensorProto.DataType.
std::int64_t type_number(std::string_view dtype);

}  // namespace zeropoint::io::onnx
