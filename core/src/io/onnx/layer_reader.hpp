#pragma once

// Turns nodes into layers. A layer may absorb the nodes around its own.

#include <functional>

#include "io/onnx/graph.hpp"
#include "io/onnx/operands.hpp"
#include "io/reader.hpp"

namespace zeropoint::io::onnx {

/// `progress` is told from 0 to 1.
void read_layers(Graph& graph, Operands& operands, Contents& contents,
                 const std::function<void(double)>& progress);

// The first two fill in a layer and return true if the node is one of their operators.

/// Conv, Gemm and MatMul, alone or between DequantizeLinear and QuantizeLinear.
bool read_float_operator(const Node& node, Operands& operands, ModelLayer& layer);

/// The convolutions and matrix products that take codes.
bool read_integer_operator(const Node& node, Operands& operands, ModelLayer& layer);

void read_listed_operator(const Node& node, Operands& operands, ModelLayer& layer);

/// The codes behind a value if it is dequantized, else the value as it is.
Operand absorb_dequantize(const Value* value);

/// The codes that a value becomes if it is only quantized, else the value as it is.
Operand absorb_quantize(const Value* value);

}  // namespace zeropoint::io::onnx
