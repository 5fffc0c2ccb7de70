#pragma once

// What all of ONNX's ways to write a Linear or a Conv2d come down to.

#include <string>

#include "io/onnx/graph.hpp"
#include "io/onnx/operands.hpp"

namespace zeropoint::io::onnx {

struct Weighted {
  bool is_convolution = false;
  /// Of a matrix: it is [K, N].
  bool inputs_first = false;
  /// What the layer is, unless there is an obstacle.
  LayerForm form = LayerForm::listed;
  Operand input = {};
  /// The `codes` of a float weight are its floats.
  Operand weight = {};
  const Value* bias = nullptr;
  Operand output = {};
  OutputClamp clamp = {};
  /// One that is already known.
  std::string obstacle = {};

  /// The weight's axis of output channels.
  int output_axis() const { return inputs_first ? 1 : 0; }
};

/// Fills in a layer. `node` has the attributes of its window, or those of a Gemm.
void describe(const Node& node, const Weighted& weighted, Operands& operands, ModelLayer& layer);

}  // namespace zeropoint::io::onnx
