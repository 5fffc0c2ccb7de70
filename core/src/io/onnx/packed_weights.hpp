#pragma once

#include "io/onnx/graph.hpp"
#include "io/reader.hpp"

namespace zeropoint::io::onnx {

/// Gives the weight of each MatMulNBits its logical shape, and each constant of FP8 or FP4 the
/// scales that dequantize it. It comes last, since the layers and the graph are read from the plain
/// tensors.
void read_packed_weights(const Graph& graph, Contents& contents);

}  // namespace zeropoint::io::onnx
