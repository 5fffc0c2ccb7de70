#pragma once

// The *GEMM* multiplies M × K input codes by K × N weight codes into int32 *accumulators*. Weights
// are *prepacked* once into *panels*: a few columns, in the order in which a kernel loads them. The
// *epilogue* takes out the zero points, adds the bias and requantizes as each tile is stored.

#include <zeropoint/matmul.hpp>

#include "base/context_state.hpp"
#include "gemm/packing.hpp"

namespace zeropoint::gemm {

/// Rows that do not lie one after the other, such as the windows of an image.
class ScatteredRows {
 public:
  /// It may use the scratch's `places` and `staged`.
  virtual kernels::Pieces locate(std::size_t first, std::size_t count, Scratch& scratch) const = 0;

 protected:
  ~ScatteredRows() = default;
};

/// Rows of int8 or uint8 codes, as many to a row as the weights are deep.
struct GemmInput {
  ConstCodeSpan codes;
  std::size_t rows;
  std::int32_t zero_point;
  /// Null where the codes are a row-major matrix.
  const ScatteredRows* scattered = nullptr;
};

/// A row-major matrix, of which the weights give the columns from `first_column` on.
struct GemmOutput {
  void* data;
  std::size_t columns;
  const kernels::Rescale& rescale;
  std::size_t first_column = 0;
};

/// The Rescale that leaves sums as they are.
const kernels::Rescale& keep_accumulators();

/// The one way to a GEMM kernel. It owns blocking, packing of the input, zero points and threads.
void run_gemm(Context& context, const GemmInput& input, const PackedWeights::State& weights,
              const GemmOutput& output);

/// The kernel's method for pair saturation. Null where it has none, or where the sums, with `spare`
/// added, could overflow.
const kernels::GemmMethod* saturating_method(const Context& context, std::size_t depth,
                                             std::int64_t spare = 0);

/// The greatest |a − za| that any code held this way can have.
std::int64_t input_reach(DType storage, std::int32_t zero_point);

}  // namespace zeropoint::gemm
