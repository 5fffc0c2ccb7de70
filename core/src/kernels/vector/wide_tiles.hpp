#pragma once

#include "kernels/vector/column_tiles.hpp"

// The column tile for a Dot on pairs of int16, with weights that are int16 already.

namespace zeropoint::kernels::vector {

template <class Dot, std::size_t Height, std::size_t Vectors>
[[gnu::noinline]] void multiply_wide_tile(const std::int16_t* inputs, std::size_t stride,
                                          const std::int16_t* weights, std::size_t depth,
                                          std::int32_t* products, std::size_t product_stride) {
  using Isa = typename Dot::Isa;
  I32<Isa> sums[Height][Vectors] = {};
  const std::int16_t* const end = inputs + depth;
  do {
    I32<Isa> columns[Vectors];
    ZEROPOINT_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      columns[v] = load_bits<Isa>(weights + v * 2 * Isa::kLanes);
    }
    ZEROPOINT_UNROLL
    for (std::size_t row = 0; row < Height; ++row) {
      const I32<Isa> pair = Dot::broadcast(inputs + row * stride);
      ZEROPOINT_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[row][v] = Dot::add(sums[row][v], pair, columns[v]);
      }
    }
    inputs += 2;
    weights += Vectors * 2 * Isa::kLanes;
  } while (inputs != end);
  ZEROPOINT_UNROLL
  for (std::size_t row = 0; row < Height; ++row) {
    ZEROPOINT_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      store<Isa>(products + row * product_stride + v * Isa::kLanes, sums[row][v]);
    }
  }
}

/// Where many rows meet a panel that fits the nearest cache, its weights are widened once for all.
template <class Dot>
void multiply_widening(const Rows& rows, const Panel& panel, const Destination& destination) {
  using Isa = typename Dot::Isa;
  constexpr std::size_t kColumns = Dot::kVectors * Isa::kLanes;
  constexpr std::size_t kMostWeights = 8192;
  const std::size_t depth = 2 * panel.groups;
  if (rows.count < 4 * Dot::kRows || depth == 0 || depth * kColumns > kMostWeights ||
      destination.columns <= kColumns - Isa::kLanes ||
      destination.rescale->kind == RescaleKind::accumulators) {
    return multiply_panel<Dot>(rows, panel, destination);
  }
  alignas(64) std::int16_t weights[kMostWeights];
  for (std::size_t at = 0; at < depth * kColumns; at += 2 * Isa::kLanes) {
    store<Isa>(weights + at, Isa::widen_bytes(panel.weights + at));
  }
  constexpr std::size_t kStoredRows = kStoredSums / kColumns / Dot::kRows * Dot::kRows;
  BurstLookahead<Isa> lookahead(panel, rows.count / Dot::kRows);
  alignas(64) std::int32_t sums[kStoredRows * kColumns];
  for (std::size_t first = 0; first < rows.count; first += kStoredRows) {
    const std::size_t end = smaller<Isa>(rows.count, first + kStoredRows);
    for_each_tile<Isa, Dot::kRows>(first, end, [&]<std::size_t Height>(std::size_t row) {
      lookahead.advance();
      prefetch_outputs<Isa>(destination, row, Height);
      multiply_wide_tile<Dot, Height, Dot::kVectors>(
          reinterpret_cast<const std::int16_t*>(rows.data + row * rows.stride), rows.stride / 2,
          weights, depth, sums + (row - first) * kColumns, kColumns);
    });
    store_tile<Isa>({sums, kColumns, first, end - first}, destination);
  }
}

}  // namespace zeropoint::kernels::vector
