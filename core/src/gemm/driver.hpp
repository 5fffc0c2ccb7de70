#pragma once

// The *GEMM* multiplies M × K input codes by K × N weight codes into int32 *accumulators*. Weights
// are *prepacked* once into *panels*: a few columns, in the order in which a kernel loads them. The
// *epilogue* takes out the zero points, adds the bias and requantizes as each tile is stored.

#include <zeropoint/matmul.hpp>

#include "kernels/kernel.hpp"

namespace zeropoint::gemm {

/// Rows of int8 or uint8 codes, as many to a row as the weights are deep.
struct GemmInput {
  ConstCodeSpan codes;
  std::size_t rows;
  std::int32_t zero_point;
};

/// The Rescale that leaves sums as they are.
const kernels::Rescale& keep_accumulators();

/// The one way to a GEMM kernel. It owns blocking, packing of the input, zero points and threads.
/// Outputs are row-major, and their columns are those of `rescale` from `first_column` on.
void run_gemm(Context& context, const GemmInput& input, const PackedWeights& weights,
              const kernels::Rescale& rescale, std::size_t first_column, void* output);

/// The greatest |a − za| that any code held this way can have.
std::int64_t input_reach(DType storage, std::int32_t zero_point);

}  // namespace zeropoint::gemm
