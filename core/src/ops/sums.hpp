#pragma once

// The engines' formulas for the sum of two codes that have different scales. `sign` is 1 or −1.

#include "ops/pairs.hpp"

namespace zeropoint::ops {

PairFormula add_in_fixed_point(const Setup& setup, int sign);
PairFormula add_with_one_shift(const Setup& setup, int sign, bool ties_go_away);
/// Its constants take the operands as they are once swapped.
PairFormula add_with_fused_ratios(const Setup& setup, bool swaps_operands);

}  // namespace zeropoint::ops
