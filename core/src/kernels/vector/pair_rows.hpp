#pragma once

#include "kernels/operator_kernels.hpp"
#include "kernels/vector/lanes.hpp"

namespace zeropoint::kernels::vector {

/// Stores compute(a, b), a vector from the elements at those places, all along each row. A row's
/// last vector overlaps the one before it, and a short row goes through padded copies.
template <class Isa, class T, class Compute>
ZEROPOINT_INLINE void for_each_pair(const PairRows rows, const Compute& compute) {
  constexpr std::size_t kCount = 4 * Isa::kLanes / sizeof(T);
  const bool is_short = rows.length < kCount;
  const std::size_t last = is_short ? 0 : rows.length - kCount;
  T copies[3][kCount] = {};
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const T* starts[2];
    std::size_t masks[2];
    ZEROPOINT_UNROLL
    for (std::size_t which = 0; which < 2; ++which) {
      const PairRows::Operand& operand = rows.operands[which];
      const T* const start = static_cast<const T*>(operand.data) + row * operand.row_step;
      if (operand.repeats) {
        for (T& copy : copies[which]) {
          copy = *start;
        }
      } else if (is_short) {
        std::memcpy(copies[which], start, rows.length * sizeof(T));
      }
      starts[which] = operand.repeats || is_short ? copies[which] : start;
      masks[which] = operand.repeats ? 0 : SIZE_MAX;
    }
    T* const output = static_cast<T*>(rows.output) + row * rows.length;
    T* const target = is_short ? copies[2] : output;
    for (std::size_t next = 0; next < rows.length; next += kCount) {
      const std::size_t at = smaller<Isa>(next, last);
      store<Isa>(target + at, compute(starts[0] + (at & masks[0]), starts[1] + (at & masks[1])));
    }
    if (is_short) {
      std::memcpy(output, target, rows.length * sizeof(T));
    }
  }
}

}  // namespace zeropoint::kernels::vector
