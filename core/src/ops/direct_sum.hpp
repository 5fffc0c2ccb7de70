#pragma once

// The definition of every operator that sums products of inputs and weights. The GEMM serves only
// 8-bit codes and constant weights; this serves the rest.

#include <functional>

#include "ops/operator.hpp"
#include "ops/rescale_plan.hpp"

namespace zeropoint::ops {

/// The row-major positions of the two factors of one product.
struct Factors {
  std::size_t input;
  std::size_t weight;
};

/// The outputs that differ in their channel alone are at one *place*.
struct DirectSum {
  /// Appends the products of a group's first channel at a place. Padding has none.
  std::function<void(std::size_t place, std::size_t group, std::vector<Factors>&)> list_products;
  /// The most that there are.
  std::size_t depth;
  std::size_t channels;
  /// How far apart the weights of two channels of a group are.
  std::size_t channel_step;
  /// The weight's axis that the channels run along.
  std::size_t weight_axis;
  LayerOp op = LayerOp::convolution;
  std::size_t groups = 1;
  /// How far apart the outputs of two channels are.
  std::size_t inner = 1;
};

/// The operands are the input, the weight and perhaps the bias, and the types decide the rest. An
/// int32 output is the bare sum, whose two zero points may then be operands 3 and 4.
Computation by_direct_sum(const Setup& setup, const DirectSum& sum);

}  // namespace zeropoint::ops
