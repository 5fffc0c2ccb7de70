#include "gemm/reference_sum.hpp"

#include <algorithm>

#include "base/message.hpp"

namespace zeropoint::gemm {
namespace {

template <class Visit>
void for_each_pair(const SumOperands& operands, Visit visit) {
  for (const PairedRun& run : operands.paired_runs) {
    // A last odd term pairs with nothing, and one product always fits.
    for (std::size_t k = run.first; k + 1 < run.first + run.count; k += 2) {
      const std::int32_t exact = operands.inputs[k] * operands.weights[k] +
                                 operands.inputs[k + 1] * operands.weights[k + 1];
      visit(ProductPair{k, exact, std::clamp<std::int32_t>(exact, INT16_MIN, INT16_MAX)});
    }
  }
}

}  // namespace

Sum reference_sum(const SumOperands& operands) {
  Sum sum;
  for (std::size_t k = 0; k < operands.inputs.size(); ++k) {
    sum.products += std::int64_t{operands.inputs[k]} * operands.weights[k];
    sum.inputs += operands.inputs[k];
    sum.weights += operands.weights[k];
  }
  for_each_pair(operands, [&](const ProductPair& pair) { sum.lost += pair.exact - pair.kept; });
  const auto depth = static_cast<std::int64_t>(operands.inputs.size());
  sum.input_term = operands.input_zero_point * sum.weights;
  sum.weight_term = operands.weight_zero_point * sum.inputs;
  sum.both_term = depth * operands.input_zero_point * operands.weight_zero_point;
  sum.accumulator = sum.products - sum.lost - sum.input_term - sum.weight_term + sum.both_term;
  return sum;
}

std::vector<ProductPair> pairs_of(const SumOperands& operands) {
  std::vector<ProductPair> pairs;
  for_each_pair(operands, [&](const ProductPair& pair) { pairs.push_back(pair); });
  return pairs;
}

std::int32_t checked_accumulator(const Sum& sum) {
  if (sum.accumulator < INT32_MIN || sum.accumulator > INT32_MAX) {
    fail("the sum ", sum.accumulator, " overflows int32. Split K, and add the parts in 64 bits");
  }
  return static_cast<std::int32_t>(sum.accumulator);
}

void check_saturating_types(DType input, DType weights) {
  if (storage_of(input) != DType::uint8 || storage_of(weights) != DType::int8) {
    fail("pair saturation does not arise for ", input, " × ", weights,
         ": the instruction that saturates multiplies uint8 by int8");
  }
}

}  // namespace zeropoint::gemm
