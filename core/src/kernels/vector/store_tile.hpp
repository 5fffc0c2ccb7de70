#pragma once

#include "kernels/vector/lanes.hpp"
#include "kernels/vector/rescale.hpp"

namespace zeropoint::kernels::vector {

/// The part of a result that depends on its column alone: the input's zero point and the bias.
template <class Isa>
ZEROPOINT_INLINE U32<Isa> column_offsets(const Destination& destination, std::size_t column) {
  const ZeroPointTerms& terms = destination.terms;
  U32<Isa> offsets = {};
  if (destination.rescale->kind != RescaleKind::accumulators) {
    const std::int32_t* biases = destination.rescale->biases + destination.first_column;
    offsets = (U32<Isa>)load_bits<Isa>(biases + column);
  }
  if (terms.column_sums != nullptr && terms.input_zero_point != 0) {
    offsets -= (U32<Isa>)load_bits<Isa>(terms.column_sums + column) *
               static_cast<std::uint32_t>(terms.input_zero_point);
  }
  return offsets;
}

/// One vector of a tile's columns.
template <class Isa, class Rescaler>
struct ColumnFinisher {
  ColumnFinisher(const Destination& destination, std::size_t column)
      : rescaler(*destination.rescale, destination.first_column + column),
        offsets(column_offsets<Isa>(destination, column)) {}

  ZEROPOINT_INLINE I32<Isa> operator()(const std::int32_t* sums) const {
    return rescaler((I32<Isa>)((U32<Isa>)load_bits<Isa>(sums) + offsets));
  }

  Rescaler rescaler;
  U32<Isa> offsets;
};

/// Two rows by two vectors make one vector of bytes. Returns the columns that it has stored.
template <class Isa, class Rescaler>
ZEROPOINT_INLINE std::size_t store_byte_pairs(const Tile& tile, const Destination& destination,
                                              const CodeWriter<Isa> writer) {
  constexpr std::size_t kLanes = Isa::kLanes;
  const std::size_t stride = destination.stride;
  std::size_t column = 0;
  for (; column + 2 * kLanes <= destination.columns; column += 2 * kLanes) {
    const ColumnFinisher<Isa, Rescaler> left(destination, column);
    const ColumnFinisher<Isa, Rescaler> right(destination, column + kLanes);
    const std::int32_t* sums = tile.sums + column;
    std::uint8_t* output = destination.data + tile.first_row * stride + column;
    for (std::size_t rest = tile.rows; rest > 0;) {
      // A last odd row pairs with itself.
      const std::size_t next = rest > 1 ? 1 : 0;
      const std::int32_t* below = sums + next * tile.stride;
      const U8<Isa> bytes =
          writer.bytes(left(sums), right(sums + kLanes), left(below), right(below + kLanes));
      store_halves<Isa>(output, output + next * stride, bytes);
      rest -= 1 + next;
      sums = below + tile.stride;
      output += (1 + next) * stride;
    }
  }
  return column;
}

template <class Isa, class Rescaler, std::size_t Bytes>
void store_tile_as(Tile tile, const Destination& destination) {
  const CodeWriter<Isa> writer(destination.rescale->zero_point, destination.rescale->min);
  const std::size_t stride = destination.stride;
  std::size_t column = 0;
  if constexpr (Bytes == 1) {
    column = store_byte_pairs<Isa, Rescaler>(tile, destination, writer);
  }
  for (; column < destination.columns; column += Isa::kLanes) {
    const ColumnFinisher<Isa, Rescaler> finish(destination, column);
    const std::size_t width = destination.columns - column;
    std::uint8_t* output = destination.data + tile.first_row * stride + column * Bytes;
    for (std::size_t row = 0; row < tile.rows; ++row, output += stride) {
      I32<Isa> results = finish(tile.sums + row * tile.stride + column);
      if constexpr (Bytes < 4) {
        results = writer.codes(results);
      }
      if (width >= Isa::kLanes) [[likely]] {
        store_low<Isa, Bytes>(output, results);
      } else {
        std::uint8_t whole[Isa::kLanes * Bytes];
        store_low<Isa, Bytes>(whole, results);
        for (std::size_t lane = 0; lane < width; ++lane) {
          std::memcpy(output + lane * Bytes, whole + lane * Bytes, Bytes);
        }
      }
    }
  }
}

/// Takes out the one term that depends on the row: zb × Σ a.
template <class Isa>
ZEROPOINT_INLINE void subtract_row_terms(const Tile& tile, const Destination& destination) {
  const ZeroPointTerms terms = destination.terms;
  for (std::size_t column = 0; column < destination.columns; column += Isa::kLanes) {
    const auto zero_points = (U32<Isa>)load_bits<Isa>(terms.weight_zero_points + column);
    for (std::size_t row = 0; row < tile.rows; ++row) {
      std::int32_t* const sums = tile.sums + row * tile.stride + column;
      const auto row_sum = static_cast<std::uint32_t>(terms.row_sums[tile.first_row + row]);
      store<Isa>(sums, (U32<Isa>)load_bits<Isa>(sums) - zero_points * row_sum);
    }
  }
}

template <class Isa, class Rescaler>
ZEROPOINT_INLINE void store_codes(const Tile& tile, const Destination& destination) {
  if (destination.rescale->output_bytes == 1) {
    store_tile_as<Isa, Rescaler, 1>(tile, destination);
  } else {
    store_tile_as<Isa, Rescaler, 2>(tile, destination);
  }
}

/// Finishes a tile while it is in the nearest cache: zero points, bias, rescaling and the store.
template <class Isa>
[[gnu::noinline]] void store_tile(const Tile& tile, const Destination& destination) {
  using Kind = RescaleKind;
  if (destination.terms.weight_zero_points != nullptr) {
    subtract_row_terms<Isa>(tile, destination);
  }
  switch (destination.rescale->kind) {
    case Kind::accumulators: return store_tile_as<Isa, KeepAccumulators<Isa>, 4>(tile, destination);
    case Kind::scaled: return store_codes<Isa, FloatRescale<Isa, Kind::scaled>>(tile, destination);
    case Kind::fused_bias:
      return store_codes<Isa, FloatRescale<Isa, Kind::fused_bias>>(tile, destination);
    case Kind::two_stage:
      return store_codes<Isa, FloatRescale<Isa, Kind::two_stage>>(tile, destination);
    case Kind::wide: return store_codes<Isa, WideRescale<Isa>>(tile, destination);
    case Kind::fixed_point: return store_codes<Isa, FixedPointRescale<Isa>>(tile, destination);
    case Kind::real: return store_tile_as<Isa, FloatRescale<Isa, Kind::real>, 4>(tile, destination);
    case Kind::fused_real:
      return store_tile_as<Isa, FloatRescale<Isa, Kind::fused_real>, 4>(tile, destination);
  }
}

}  // namespace zeropoint::kernels::vector
