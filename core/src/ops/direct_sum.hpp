#pragma once

// The definition of every operator that sums products of inputs and weights. The GEMM serves only
// 8-bit codes and constant weights; this serves the rest, one output at a time.

#include <functional>

#include "ops/operator.hpp"
#include "ops/rescale_plan.hpp"

namespace zeropoint::ops {

/// The row-major positions of the two factors of one product.
struct Factors {
  std::size_t input;
  std::size_t weight;
};

struct DirectSum {
  /// Appends the products of the output at a row-major position. Padding has none.
  std::function<void(std::size_t, std::vector<Factors>&)> list_products;
  /// The most that there are.
  std::size_t depth;
  /// The weight's axis that the output's last axis runs along.
  std::size_t weight_axis;
  LayerOp op;
};

/// The operands are the input, the weight and perhaps the bias, and the types decide the rest.
Computation by_direct_sum(const Setup& setup, const DirectSum& sum);

/// Whether the node is one that a Layer computes.
bool fits_packed_layer(const Setup& setup);

/// All of that Layer's options but its weight, whose axes the caller puts in order.
LayerOptions layer_options_of(const Setup& setup, const Rule& rule);

QuantizedTensor constant_codes(const Operand& operand);

}  // namespace zeropoint::ops
