#pragma once

#include "kernels/vector/lanes.hpp"

namespace zeropoint::kernels::vector {

/// A shuffle looks up 16 entries, so a table of 256 takes 16 of them.
template <class Isa>
void look_up(const std::uint8_t* bytes, std::size_t count, const std::uint8_t* table,
             std::uint8_t* results) {
  constexpr std::size_t kCount = 4 * Isa::kLanes;
  const auto sixteen = (U8<Isa>)Isa::constant(0x10101010);
  std::size_t done = 0;
  for (; done + kCount <= count; done += kCount) {
    auto indices = (U8<Isa>)load_bits<Isa>(bytes + done);
    U8<Isa> found = {};
    ZEROPOINT_UNROLL
    for (std::size_t first = 0; first < 256; first += 16) {
      found |= Isa::pick(table + first, indices);
      indices -= sixteen;
    }
    store<Isa>(results + done, found);
  }
  for (; done < count; ++done) {
    results[done] = table[bytes[done]];
  }
}

}  // namespace zeropoint::kernels::vector
