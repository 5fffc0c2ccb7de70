#pragma once

#include "kernels/vector/column_tiles.hpp"
#include "kernels/vector/floats.hpp"

// The GEMM of floats. Lanes run over columns, so each sum keeps the order of the formula.

namespace zeropoint::kernels::vector {

template <class Isa, std::size_t Height>
[[gnu::noinline]] void multiply_float_tile(const FloatProduct& product, std::size_t first_row) {
  using Doubles = typename Isa::HalfF64;
  constexpr std::size_t kHalf = Isa::kLanes / 2;
  const std::size_t depth = product.depth;
  const double* const rows = product.rows + first_row * depth;
  const double* panel = product.panel;
  Doubles sums[Height][2] = {};
  for (std::size_t k = 0; k < depth; ++k, panel += 2 * kHalf) {
    const auto left = (Doubles)load_bits<Isa>(panel);
    const auto right = (Doubles)load_bits<Isa>(panel + kHalf);
    ZEROPOINT_UNROLL
    for (std::size_t row = 0; row < Height; ++row) {
      const Doubles value = rows[row * depth + k] - Doubles{};
      sums[row][0] = Isa::multiply_add(value, left, sums[row][0]);
      sums[row][1] = Isa::multiply_add(value, right, sums[row][1]);
    }
  }
  const FloatProduct own = product;
  ZEROPOINT_UNROLL
  for (std::size_t row = 0; row < Height; ++row) {
    typename Isa::HalfF32 results[2];
    ZEROPOINT_UNROLL
    for (std::size_t half = 0; half < 2; ++half) {
      const Doubles biased = sums[row][half] + (Doubles)load_bits<Isa>(panel + half * kHalf);
      results[half] =
          clamp_floats<Isa>(__builtin_convertvector(biased, typename Isa::HalfF32), own.bounds);
    }
    float* const target = own.output + (first_row + row) * own.stride;
    if (own.columns == 2 * kHalf) [[likely]] {
      store<Isa>(target, results[0]);
      store<Isa>(target + kHalf, results[1]);
    } else {
      std::memcpy(target, results, own.columns * sizeof(float));
    }
  }
}

template <class Isa>
void multiply_floats(const FloatProduct& product) {
  for_each_tile<Isa, Isa::kLanes == 4 ? 4 : 6>(
      0, product.count,
      [&]<std::size_t Height>(std::size_t row) { multiply_float_tile<Isa, Height>(product, row); });
}

}  // namespace zeropoint::kernels::vector
