#pragma once

#include "io/onnx/operands.hpp"

namespace zeropoint::io::onnx {

/// A file may keep a weight in floats, before a QuantizeLinear that ONNX Runtime applies as it
/// loads. This makes that node's result a tensor of codes.
void fold_quantized_weights(Graph& graph, Operands& operands, Contents& contents);

}  // namespace zeropoint::io::onnx
