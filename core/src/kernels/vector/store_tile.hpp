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

template <class Isa, class Rescaler, std::size_t Bytes>
void store_tile_as(Tile tile, const Destination& destination) {
  const ZeroPointTerms terms = destination.terms;
  const std::size_t stride = destination.stride;
  for (std::size_t column = 0; column < destination.columns; column += Isa::kLanes) {
    const Rescaler rescaler(*destination.rescale, destination.first_column + column);
    const U32<Isa> offsets = column_offsets<Isa>(destination, column);
    const std::size_t width = destination.columns - column;
    std::uint8_t* output = destination.data + tile.first_row * stride + column * Bytes;
    for (std::size_t row = 0; row < tile.rows; ++row, output += stride) {
      U32<Isa> sums = (U32<Isa>)load_bits<Isa>(tile.sums + row * tile.stride + column) + offsets;
      if (terms.weight_zero_points != nullptr) {
        sums -= (U32<Isa>)load_bits<Isa>(terms.weight_zero_points + column) *
                static_cast<std::uint32_t>(terms.row_sums[tile.first_row + row]);
      }
      const I32<Isa> results = rescaler((I32<Isa>)sums);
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
