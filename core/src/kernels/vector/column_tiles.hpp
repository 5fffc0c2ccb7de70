#pragma once

#include "kernels/vector/pack_rows.hpp"
#include "kernels/vector/prefetch.hpp"
#include "kernels/vector/store_tile.hpp"

// The usual GEMM tile: lanes run over columns, and each group of activations is broadcast. It reads
// the weights as bytes, once per tile of rows, so it serves M = 1 as well. A `Dot` gives:
//
//   Isa, Input            the lanes, and the type of a packed activation
//   kGroup                the K values that one step multiplies
//   kRows, kVectors       the largest tile that stays in registers
//   kSplitsPairs          whether `add` saturates on the pairs that packing then has to split
//   load_weights(p)       one vector of columns
//   broadcast(p)          one group of activations
//   add(sums, a, w)       sums + the products, lane by lane

namespace zeropoint::kernels::vector {

/// Several tiles are stored at once, which shares the cost of loading the columns' constants.
constexpr std::size_t kStoredSums = 1024;

/// Adds the products of the weights that packing took out of unsafe pairs.
template <class Dot>
void add_splits(const std::uint8_t* input, const Panel& panel, std::size_t columns,
                std::int32_t* sums) {
  for (std::size_t column = 0; column < columns; ++column) {
    auto sum = static_cast<std::uint32_t>(sums[column]);
    for (std::size_t i = panel.split_starts[column]; i < panel.split_starts[column + 1]; ++i) {
      // Only the second weight of a pair is ever moved.
      const SplitGroup& split = panel.splits[i];
      const std::uint8_t* group = input + std::size_t{split.group} * 4;
      sum += group[1] * split.weights[1] + group[3] * split.weights[3];
    }
    sums[column] = static_cast<std::int32_t>(sum);
  }
}

// Sums go to `tile`, or where that is null to the destination.
// Never inlined, so that a wasm engine can swap in optimised code between one tile and the next.
template <class Dot, std::size_t TileRows, std::size_t Vectors>
[[gnu::noinline]] void multiply_tile(const Rows& rows, std::size_t first_row, const Panel& panel,
                                     const Destination& destination,
                                     Lookahead<typename Dot::Isa>& shared_lookahead,
                                     std::int32_t* tile) {
  using Isa = typename Dot::Isa;
  constexpr std::size_t kColumns = Vectors * Isa::kLanes;
  constexpr std::size_t kWeightBytes = kColumns * Dot::kGroup;
  constexpr std::size_t kInputBytes = Dot::kGroup * sizeof(typename Dot::Input);

  const std::size_t stride = rows.stride;
  const std::uint8_t* const first_input = rows.data + first_row * stride;
  prefetch_outputs<Isa>(destination, first_row, TileRows);
  const Dot dot{};
  // Adding the offsets afterwards, in another type, makes GCC keep each sum twice and spill.
  I32<Isa> sums[TileRows][Vectors];
  ZEROPOINT_UNROLL
  for (std::size_t v = 0; v < Vectors; ++v) {
    const auto offsets =
        tile == nullptr ? (I32<Isa>)column_offsets<Isa>(destination, v * Isa::kLanes) : I32<Isa>{};
    ZEROPOINT_UNROLL
    for (std::size_t row = 0; row < TileRows; ++row) {
      sums[row][v] = offsets;
    }
  }
  const auto step = [&](const std::uint8_t* input, const std::int8_t* weights)
                        ZEROPOINT_INLINE_LAMBDA {
                          decltype(Dot::load_weights(weights)) columns[Vectors];
                          ZEROPOINT_UNROLL
                          for (std::size_t v = 0; v < Vectors; ++v) {
                            columns[v] = Dot::load_weights(weights + v * kWeightBytes / Vectors);
                          }
                          ZEROPOINT_UNROLL
                          for (std::size_t row = 0; row < TileRows; ++row) {
                            const auto activations = Dot::broadcast(input + row * stride);
                            ZEROPOINT_UNROLL
                            for (std::size_t v = 0; v < Vectors; ++v) {
                              sums[row][v] = dot.add(sums[row][v], activations, columns[v]);
                            }
                          }
                        };

  std::size_t group = 0;
  if constexpr (TileRows == 1) {
    // One row only waits for its weights, and they arrive faster from several places at once.
    constexpr std::size_t kStreams = Isa::kCanPrefetch ? 4 : 8;
    constexpr std::size_t kAheadBytes = 1024;
    const std::size_t stretch = panel.groups / kStreams;
    for (; group < stretch; ++group) {
      ZEROPOINT_UNROLL
      for (std::size_t stream = 0; stream < kStreams; ++stream) {
        const std::size_t at = stream * stretch + group;
        prefetch_lines<Isa, kWeightBytes>(panel.weights + at * kWeightBytes, kAheadBytes);
        step(first_input + at * kInputBytes, panel.weights + at * kWeightBytes);
      }
    }
    group *= kStreams;
  }
  Lookahead<Isa> lookahead = shared_lookahead;
  const std::uint8_t* input = first_input + group * kInputBytes;
  const std::int8_t* weights = panel.weights + group * kWeightBytes;
  for (std::size_t left = panel.groups - group; left > 0; --left) {
    step(input, weights);
    lookahead.advance();
    input += kInputBytes;
    weights += kWeightBytes;
  }
  shared_lookahead = lookahead;

  std::uint8_t* const target = tile != nullptr ? reinterpret_cast<std::uint8_t*>(tile)
                                               : destination.data + first_row * destination.stride;
  const std::size_t target_stride = tile != nullptr ? sizeof(sums[0]) : destination.stride;
  ZEROPOINT_UNROLL
  for (std::size_t row = 0; row < TileRows; ++row) {
    ZEROPOINT_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      store<Isa>(target + row * target_stride + v * sizeof(sums[0][0]), sums[row][v]);
    }
  }
  if constexpr (Dot::kSplitsPairs) {
    for (std::size_t row = 0; row < TileRows; ++row) {
      add_splits<Dot>(first_input + row * stride, panel, destination.columns,
                      tile + row * kColumns);
    }
  }
}

/// Calls tile<height>(row) for the tallest tiles that cover the rows from `row` up to `end`.
template <class Isa, std::size_t Height, class Function>
ZEROPOINT_INLINE void for_each_tile(std::size_t row, std::size_t end, const Function& tile) {
  for (; end - row >= Height; row += Height) {
    // Two tiles of middling height are quicker than a full one and a sliver.
    if (Height > 3 && end - row > Height && end - row <= 2 * Height - 2 && end - row - Height < 3) {
      break;
    }
    tile.template operator()<Height>(row);
  }
  if constexpr (Height > 1) {
    for_each_tile<Isa, Height - 1>(row, end, tile);
  }
}

template <class Dot, std::size_t Vectors = Dot::kVectors>
void multiply_panel(const Rows& rows, const Panel& panel, const Destination& destination) {
  if constexpr (Vectors > 1) {
    if (destination.columns <= (Vectors - 1) * Dot::Isa::kLanes) {
      return multiply_panel<Dot, Vectors - 1>(rows, panel, destination);
    }
  }
  using Isa = typename Dot::Isa;
  constexpr std::size_t kColumns = Vectors * Isa::kLanes;

  constexpr std::size_t kStoredRows = kStoredSums / kColumns / Dot::kRows * Dot::kRows;
  const bool stores_itself =
      !Dot::kSplitsPairs && destination.rescale->kind == RescaleKind::accumulators &&
      destination.columns == kColumns && destination.terms.weight_zero_points == nullptr;
  Lookahead<Isa> lookahead(panel, (rows.count + Dot::kRows - 1) / Dot::kRows + 1);
  alignas(64) std::int32_t sums[kStoredRows * kColumns];
  for (std::size_t first = 0; first < rows.count; first += kStoredRows) {
    const std::size_t end = smaller<Isa>(rows.count, first + kStoredRows);
    for_each_tile<Isa, Dot::kRows>(first, end, [&]<std::size_t Height>(std::size_t row) {
      multiply_tile<Dot, Height, Vectors>(
          rows, row, panel, destination, lookahead,
          stores_itself ? nullptr : sums + (row - first) * kColumns);
    });
    if (!stores_itself) {
      store_tile<Isa>({sums, kColumns, first, end - first}, destination);
    }
  }
}

template <class Dot>
constexpr GemmMethod column_method(const GemmMethod* unsplit = nullptr,
                                   const GemmPath* many_rows_path = nullptr,
                                   std::size_t many_rows = 0) {
  using Input = typename Dot::Input;
  return {
      .group = Dot::kGroup,
      .lanes = Dot::Isa::kLanes,
      .panel_columns = Dot::kVectors * Dot::Isa::kLanes,
      .signed_input = sizeof(Input) == 1 && static_cast<Input>(-1) < 0,
      .unsplit = unsplit,
      .path = {.tile_rows = Dot::kRows,
               .input_bytes = sizeof(Input),
               .reads_in_place = sizeof(Input) == 1,
               .pack = pack_rows<typename Dot::Isa, Input, Dot::kGroup>,
               .multiply = multiply_panel<Dot>},
      .many_rows_path = many_rows_path,
      .many_rows = many_rows,
      .winograd = nullptr,
  };
}

/// What most dot products share: whole vectors of weights, and 32 bits of activations a step.
template <class IsaType, class InputType, std::size_t TileRows, std::size_t Vectors>
struct DotShape {
  using Isa = IsaType;
  using Input = InputType;
  static constexpr std::size_t kGroup = 4 / sizeof(Input);
  static constexpr std::size_t kRows = TileRows;
  static constexpr std::size_t kVectors = Vectors;
  static constexpr bool kSplitsPairs = false;

  ZEROPOINT_INLINE static I32<Isa> load_weights(const std::int8_t* weights) {
    return load_bits<Isa>(weights);
  }

  ZEROPOINT_INLINE static I32<Isa> broadcast(const void* group) {
    std::int32_t bits = 0;
    std::memcpy(&bits, group, sizeof(bits));
    return splat_int<Isa>(bits);
  }
};

/// Emulates x86's pair saturation with a dot product that takes two int16 at a time.
template <class Widening>
struct ClippingDot : Widening {
  using Isa = typename Widening::Isa;
  /// It is for diagnosis, so its code is kept small.
  static constexpr std::size_t kRows = 2;

  ZEROPOINT_INLINE I32<Isa> add(I32<Isa> sums, I32<Isa> activations, I32<Isa> weights) const {
    return (I32<Isa>)((U32<Isa>)sums +
                      (U32<Isa>)clamp_int<Isa>(Widening::products(activations, weights), min, max));
  }

  I32<Isa> min = Isa::constant(INT16_MIN);
  I32<Isa> max = Isa::constant(INT16_MAX);
};

}  // namespace zeropoint::kernels::vector
