#pragma once

#include "kernels/vector/prefetch.hpp"
#include "kernels/vector/store_tile.hpp"

// The tile that makes vpmaddubsw exact at nearly full speed. Packing has moved one weight of each
// pair that could saturate into a short list per column. Here lanes run over rows and the weights
// are broadcast, so an entry of that list is one more ordinary step for its column, with no gather.
// The price is a transposition on the way in and on the way out: Isa::transpose, lanes by lanes.
//
// Packed input is [tile][group][row within the tile], 4 bytes each.

namespace zeropoint::kernels::vector {

constexpr std::size_t kRowTileColumns = 4;

/// The vectors that the tile starting at `row` needs: fewer only for the last.
template <class Isa, std::size_t MostVectors>
ZEROPOINT_INLINE std::size_t vectors_from(std::size_t row, std::size_t count) {
  return smaller<Isa>(MostVectors, (count - row + Isa::kLanes - 1) / Isa::kLanes);
}

/// Transposes a piece of one vector of rows into `target`, a group every `group_stride` bytes.
template <class Isa>
ZEROPOINT_INLINE void interleave_rows(const std::uint8_t* const (&rows)[Isa::kLanes],
                                      std::size_t length, std::uint8_t flip, std::uint8_t* target,
                                      std::size_t group_stride) {
  constexpr std::size_t kBytes = Isa::kLanes * 4;
  const auto flips = static_cast<std::int32_t>(flip * 0x01010101U);
  for (std::size_t next = 0; next < length; next += kBytes) {
    const std::size_t k =
        length >= kBytes && length % 4 == 0 ? smaller<Isa>(next, length - kBytes) : next;
    const std::size_t bytes = smaller<Isa>(kBytes, length - k);
    I32<Isa> square[Isa::kLanes];
    ZEROPOINT_UNROLL
    for (std::size_t row = 0; row < Isa::kLanes; ++row) {
      // Missing depth meets zero weights.
      const std::uint8_t* codes = rows[row] + k;
      square[row] =
          (bytes == kBytes ? load_bits<Isa>(codes) : Isa::load_first(codes, bytes)) ^ flips;
    }
    Isa::transpose(square);
    ZEROPOINT_UNROLL
    for (std::size_t group = 0; group < Isa::kLanes; ++group) {
      if (group * 4 < bytes) {
        store<Isa>(target + (k / 4 + group) * group_stride, square[group]);
      }
    }
  }
}

/// Several pieces to a row must be whole groups each.
template <class Isa, std::size_t MostVectors>
void pack_interleaved(const Pieces& pieces, std::uint8_t flip, std::size_t stride,
                      std::uint8_t* packed) {
  constexpr std::size_t kBytes = Isa::kLanes * 4;
  for (std::size_t first = 0; first < pieces.rows; first += MostVectors * Isa::kLanes) {
    const std::size_t vectors = vectors_from<Isa, MostVectors>(first, pieces.rows);
    for (std::size_t v = 0; v < vectors; ++v) {
      for (std::size_t piece = 0; piece < pieces.per_row; ++piece) {
        const std::uint8_t* rows[Isa::kLanes];
        for (std::size_t lane = 0; lane < Isa::kLanes; ++lane) {
          // What stands in for missing rows is never stored.
          const std::size_t row = smaller<Isa>(first + v * Isa::kLanes + lane, pieces.rows - 1);
          rows[lane] = pieces.starts[row * pieces.per_row + piece];
        }
        interleave_rows<Isa>(
            rows, pieces.length, flip,
            packed + first * stride + (piece * pieces.length / 4 * vectors + v) * kBytes,
            vectors * kBytes);
      }
    }
  }
}

/// Sums kRowTileColumns columns of the panel from `first` on, into results[column][vector].
template <class Dot, std::size_t Vectors>
[[gnu::noinline]] void multiply_columns(const std::uint8_t* input, const Panel& panel,
                                        std::size_t panel_width, std::size_t first,
                                        Lookahead<typename Dot::Isa>& shared_lookahead,
                                        I32<typename Dot::Isa>* results) {
  using Isa = typename Dot::Isa;
  constexpr std::size_t kBytes = Isa::kLanes * 4;
  const Dot dot{};
  I32<Isa> sums[kRowTileColumns][Vectors] = {};
  Lookahead<Isa> lookahead = shared_lookahead;
  const std::uint8_t* next = input;
  const std::int8_t* weights = panel.weights + first * 4;
  for (std::size_t group = panel.groups; group > 0; --group) {
    I32<Isa> activations[Vectors];
    ZEROPOINT_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      activations[v] = load_bits<Isa>(next + v * kBytes);
    }
    ZEROPOINT_UNROLL
    for (std::size_t column = 0; column < kRowTileColumns; ++column) {
      const I32<Isa> four_weights = Dot::broadcast(weights + column * 4);
      ZEROPOINT_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[column][v] = dot.add(sums[column][v], activations[v], four_weights);
      }
    }
    lookahead.advance();
    next += Vectors * kBytes;
    weights += panel_width * 4;
  }
  shared_lookahead = lookahead;

  ZEROPOINT_UNROLL
  for (std::size_t column = 0; column < kRowTileColumns; ++column) {
    const SplitGroup* const end = panel.splits + panel.split_starts[first + column + 1];
    for (const SplitGroup* split = panel.splits + panel.split_starts[first + column]; split != end;
         ++split) {
      const I32<Isa> four_weights = Dot::broadcast(split->weights);
      const std::uint8_t* group = input + split->group * Vectors * kBytes;
      ZEROPOINT_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[column][v] =
            dot.add(sums[column][v], load_bits<Isa>(group + v * kBytes), four_weights);
      }
    }
    ZEROPOINT_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      results[(first + column) * Vectors + v] = sums[column][v];
    }
  }
}

template <class Dot, std::size_t Vectors>
void multiply_row_tile(const Rows& rows, std::size_t first_row, const Panel& panel,
                       const Destination& destination, Lookahead<typename Dot::Isa>& lookahead) {
  using Isa = typename Dot::Isa;
  constexpr std::size_t kLanes = Isa::kLanes;
  constexpr std::size_t kColumns = Dot::kVectors * kLanes;
  if constexpr (Vectors > 1) {
    if (vectors_from<Isa, Vectors>(first_row, rows.count) < Vectors) {
      return multiply_row_tile<Dot, Vectors - 1>(rows, first_row, panel, destination, lookahead);
    }
  }

  const std::size_t panel_width = (destination.columns + kLanes - 1) / kLanes * kLanes;
  const std::size_t count = smaller<Isa>(Vectors * kLanes, rows.count - first_row);
  constexpr std::size_t kPasses = kColumns / kRowTileColumns;
  constexpr std::size_t kRowsPerPass = Vectors * kLanes / kPasses;
  I32<Isa> by_column[kColumns * Vectors];
  for (std::size_t pass = 0; pass * kRowTileColumns < panel_width; ++pass) {
    const std::size_t row = smaller<Isa>(pass * kRowsPerPass, count - 1);
    prefetch_outputs<Isa>(destination, first_row + row, smaller<Isa>(kRowsPerPass, count - row));
    multiply_columns<Dot, Vectors>(rows.data + first_row * rows.stride, panel, panel_width,
                                   pass * kRowTileColumns, lookahead, by_column);
  }

  alignas(64) std::int32_t tile[Vectors * kLanes * kColumns];
  for (std::size_t v = 0; v < Vectors; ++v) {
    for (std::size_t column = 0; column < panel_width; column += kLanes) {
      I32<Isa> square[kLanes];
      ZEROPOINT_UNROLL
      for (std::size_t i = 0; i < kLanes; ++i) {
        square[i] = by_column[(column + i) * Vectors + v];
      }
      Isa::transpose(square);
      ZEROPOINT_UNROLL
      for (std::size_t i = 0; i < kLanes; ++i) {
        store<Isa>(tile + (v * kLanes + i) * kColumns + column, square[i]);
      }
    }
  }
  store_tile<Isa>({tile, kColumns, first_row, count}, destination);
}

template <class Dot, std::size_t Vectors>
void multiply_row_tiles(const Rows& rows, const Panel& panel, const Destination& destination) {
  constexpr std::size_t kTileRows = Vectors * Dot::Isa::kLanes;
  constexpr std::size_t kPassesPerTile = Dot::kVectors * Dot::Isa::kLanes / kRowTileColumns;
  Lookahead<typename Dot::Isa> lookahead(panel,
                                         (rows.count + kTileRows - 1) / kTileRows * kPassesPerTile);
  for (std::size_t row = 0; row < rows.count; row += kTileRows) {
    multiply_row_tile<Dot, Vectors>(rows, row, panel, destination, lookahead);
  }
}

template <class Dot, std::size_t Vectors>
constexpr GemmPath kRowPath = {
    .tile_rows = Vectors * Dot::Isa::kLanes,
    .input_bytes = 1,
    .reads_in_place = false,
    .pack = pack_interleaved<typename Dot::Isa, Vectors>,
    .multiply = multiply_row_tiles<Dot, Vectors>,
};

}  // namespace zeropoint::kernels::vector
