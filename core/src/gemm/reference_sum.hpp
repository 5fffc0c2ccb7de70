#pragma once

#include <cstdint>
#include <vector>
#include <zeropoint/matmul.hpp>

// One output's sum from the original codes, in 64 bits: the source of steps and of the emulation of
// pair saturation. Packed weights play no part.

namespace zeropoint::gemm {

/// A stretch of terms within which neighbours pair up, from its start.
struct PairedRun {
  std::size_t first;
  std::size_t count;
};

struct SumOperands {
  std::vector<std::int32_t> inputs;
  std::vector<std::int32_t> weights;
  std::int32_t input_zero_point = 0;
  std::int32_t weight_zero_point = 0;
  /// Empty unless pair saturation is emulated.
  std::vector<PairedRun> paired_runs;
};

struct Sum {
  std::int64_t products = 0;
  std::int64_t inputs = 0;
  std::int64_t weights = 0;
  /// The exact sum of the pairs less what 16-bit lanes keep of it.
  std::int64_t lost = 0;
  /// za × Σ b, zb × Σ a and K × za × zb.
  std::int64_t input_term = 0;
  std::int64_t weight_term = 0;
  std::int64_t both_term = 0;
  std::int64_t accumulator = 0;
};

Sum reference_sum(const SumOperands& operands);

std::vector<ProductPair> pairs_of(const SumOperands& operands);

/// The accumulator, or an error if it does not fit.
std::int32_t checked_accumulator(const Sum& sum);

/// Throws unless these are the types that x86 multiplies with saturation.
void check_saturating_types(DType input, DType weights);

/// Throws unless `a` and `b` are matrices that multiply.
void check_matmul(const QuantizedTensor& a, const QuantizedTensor& b, const MatmulOptions& options);

/// Row `row` of `a` and column `column` of `b`.
void gather_operands(const QuantizedTensor& a, const QuantizedTensor& b, std::size_t row,
                     std::size_t column, const MatmulOptions& options, SumOperands& operands);

}  // namespace zeropoint::gemm
