#pragma once

#include <cstddef>
#include <cstdint>

namespace zeropoint::bench {

/// The definition of a matrix product: the baseline, and the check on every timed result.
inline void plain_loop(const std::uint8_t* a, const std::int8_t* b, std::int32_t* sums,
                       std::size_t rows, std::size_t depth, std::size_t columns) {
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      std::int32_t sum = 0;
      for (std::size_t k = 0; k < depth; ++k) {
        sum += a[row * depth + k] * b[k * columns + column];
      }
      sums[row * columns + column] = sum;
    }
  }
}

}  // namespace zeropoint::bench
