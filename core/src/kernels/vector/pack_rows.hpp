#pragma once

#include "kernels/vector/lanes.hpp"

// Packs activations for a column tile: row after row, as bytes or as int16.

namespace zeropoint::kernels::vector {

template <class Isa, class Input, std::size_t Count>
ZEROPOINT_INLINE void pack_codes(const std::uint8_t* source, std::uint8_t flip, Input* target) {
  if constexpr (sizeof(Input) == 2 && Count == 2 * Isa::kLanes) {
    store<Isa>(target, Isa::widen_bytes(source) ^ static_cast<std::int16_t>(flip));
  } else {
    typedef std::uint8_t Bytes __attribute__((vector_size(Count)));
    typedef Input Packed __attribute__((vector_size(Count * sizeof(Input))));
    Bytes bytes;
    std::memcpy(&bytes, source, Count);
    store<Isa>(target, __builtin_convertvector(bytes ^ flip, Packed));
  }
}

/// Moves `Count` codes at a time, or fewer where the pieces are shorter. The last move overlaps.
template <class Isa, class Input, std::size_t Count>
void pack_pieces(const Pieces pieces, std::uint8_t flip, std::size_t stride, std::uint8_t* packed) {
  if constexpr (Count > 1) {
    if (pieces.length < Count) {
      return pack_pieces<Isa, Input,
                         (Count > 8   ? Count / 2
                          : Count > 2 ? 2
                                      : 1)>(pieces, flip, stride, packed);
    }
  }
  const std::size_t last = pieces.length - Count;
  const std::uint8_t* const* start = pieces.starts;
  for (std::size_t row = 0; row < pieces.rows; ++row) {
    auto* target = reinterpret_cast<Input*>(packed + row * stride);
    for (std::size_t piece = 0; piece < pieces.per_row; ++piece, target += pieces.length) {
      const std::uint8_t* const source = *start++;
      for (std::size_t k = 0; k < last; k += Count) {
        pack_codes<Isa, Input, Count>(source + k, flip, target + k);
      }
      pack_codes<Isa, Input, Count>(source + last, flip, target + last);
    }
  }
}

template <class Isa, class Input, std::size_t Group>
void pack_rows(const Pieces& pieces, std::uint8_t flip, std::size_t stride, std::uint8_t* packed) {
  const std::size_t depth = pieces.per_row * pieces.length;
  constexpr std::size_t kGroupBytes = Group * sizeof(Input);
  for (std::size_t row = 0; depth % Group != 0 && row < pieces.rows; ++row) {
    std::memset(packed + row * stride + depth / Group * kGroupBytes, 0, kGroupBytes);
  }
  if (depth > 0) {
    pack_pieces<Isa, Input, 4 * Isa::kLanes / sizeof(Input)>(pieces, flip, stride, packed);
  }
}

}  // namespace zeropoint::kernels::vector
