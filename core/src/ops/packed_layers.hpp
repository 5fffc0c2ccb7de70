#pragma once

// The nodes that a Layer or a DynamicLinear computes: those with 8-bit codes and constant weights.

#include <optional>

#include "ops/axes.hpp"
#include "ops/operator.hpp"

namespace zeropoint::ops {

bool fits_packed_layer(const Setup& setup);

/// `input` has the shape that the layer takes, and `weight_order` makes the weight's outputs first.
Computation by_packed_layer(const Setup& setup, PackedLayer::Input input,
                            const AxisOrder& weight_order,
                            const std::optional<ConvGeometry>& geometry = {});

/// For the bare int32 sums of ONNX's MatMulInteger. Empty unless they are that, with constant
/// weights.
Run packed_sums_run(const Setup& setup, const Operand& rows, const AxisOrder& weight_order);

bool fits_dynamic_linear(const Setup& setup);
Computation by_dynamic_linear(const Setup& setup, const Operand& rows,
                              const AxisOrder& weight_order);

}  // namespace zeropoint::ops
