#pragma once

#include <cstdint>
#include <vector>
#include <zeropoint/layers.hpp>

#include "gemm/driver.hpp"
#include "gemm/reference_sum.hpp"

namespace zeropoint::ops {

/// A layer's weights as one matrix per group: packed for the kernel, and readable in the order of
/// the sum. For a convolution that order is (row, column, channel), as on x86.
class LayerWeights {
 public:
  LayerWeights(const Context& context, const QuantizedTensor& weight, std::size_t groups);

  const PackedWeights& packed(std::size_t group) const { return packed_[group]; }

 private:
  std::vector<PackedWeights> packed_;
};

/// Fills in one output channel's weights, in the order of the sum, and their zero point.
void gather_weights(const QuantizedTensor& weight, std::size_t channel,
                    gemm::SumOperands& operands);

/// Fills in row `row` of a Linear's input, and pairs its terms up if they saturate.
void gather_row(ConstCodeSpan input, std::size_t depth, std::size_t row, bool saturates,
                gemm::SumOperands& operands);

}  // namespace zeropoint::ops
