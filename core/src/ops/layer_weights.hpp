#pragma once

#include <cstdint>
#include <vector>
#include <zeropoint/layers.hpp>

#include "gemm/driver.hpp"
#include "gemm/reference_sum.hpp"

namespace zeropoint::ops {

/// How a layer's sums are computed.
enum class SumMethod : std::uint8_t {
  gemm,
  winograd,  ///< or the GEMM on the same weights, for an image that is too small
  depthwise,
  reference,  ///< one output at a time, from the original weights
};

/// What decides that.
struct SumTraits {
  ConvGeometry geometry = {};
  /// Which products saturate together, if any do.
  Pairing pairing = Pairing::none;
  /// The greatest integer bias, in size.
  std::int64_t greatest_bias = 0;
};

/// A layer's weights, packed for the kernel. A convolution's sum goes by (row, column, channel), as
/// it does on x86.
struct LayerWeights {
  LayerWeights(const Context& context, const QuantizedTensor& weight, const SumTraits& traits);

  /// Whether the context can run them as they are packed. Otherwise only the reference can.
  bool serves(const Context& context) const {
    return method != SumMethod::reference && kernel == &state_of(context).kernel;
  }

  const kernels::Kernel* kernel;
  /// Those of the output.
  std::size_t channels;
  Pairing pairing;
  SumMethod method = SumMethod::gemm;
  /// The terms that a tap has in a group's matrix. Where pairs keep within a tap, that is even.
  std::size_t tap_depth = 0;
  /// One for each group.
  std::vector<PackedWeights::State> matrices;
  /// For a depthwise layer: each block's DepthwiseBlock::weights, and ZeroPointTerms::column_sums.
  std::vector<std::int16_t> blocks;
  std::vector<std::int32_t> channel_sums;
  /// No channel's Σ |b − zb| is greater.
  std::int64_t greatest_magnitude = 0;
};

/// Fills in one output channel's weights, in the order of the sum, and their zero point.
void gather_weights(const QuantizedTensor& weight, std::size_t channel,
                    gemm::SumOperands& operands);

/// Fills in row `row` of a Linear's input, and pairs its terms up if they saturate.
void gather_row(ConstCodeSpan input, std::size_t depth, std::size_t row, bool saturates,
                gemm::SumOperands& operands);

}  // namespace zeropoint::ops
