#pragma once

// ONNX's float operators in the runtime's terms. Their quantized twins share their attributes.

#include <cstdint>

#include "io/graph_builder.hpp"
#include "io/onnx/operands.hpp"

namespace zeropoint::io::onnx {

/// What an operator's output holds.
enum class Holds : std::uint8_t {
  same_type,  ///< the first operand's dtype
  same_grid,  ///< its scale and zero point too, since codes are only moved
  indices,
};

struct Import {
  std::string_view op;
  Holds holds;
  Attributes attributes;
  /// For each operand, its place among the node's inputs. Empty means all, as they come.
  std::vector<std::size_t> places;
};

/// `kind` stands for the node's operator. Throws the reason why it cannot run, if there is one.
Import import_operator(std::string_view kind, const Node& node, std::int64_t opset,
                       Operands& operands);

}  // namespace zeropoint::io::onnx
