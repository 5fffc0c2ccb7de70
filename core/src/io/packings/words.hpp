#pragma once

#include <cstddef>
#include <cstdint>

#include "numbers/parts.hpp"

// Narrow fields in a matrix of 32-bit words, `columns` wide. The first field takes the lowest bits.

namespace zeropoint::io::packings {

inline constexpr unsigned kWordBits = 32;

constexpr std::size_t words_for(std::size_t fields, unsigned bits) {
  return static_cast<std::size_t>((std::uint64_t{fields} * bits + kWordBits - 1) / kWordBits);
}

constexpr numbers::Place along_row(std::size_t columns, std::size_t row, std::size_t field,
                                   unsigned bits) {
  return {{std::uint64_t{row} * columns * kWordBits + std::uint64_t{field} * bits, bits}};
}

/// A field that does not fit into the rest of one word goes on in the word below.
constexpr numbers::Place down_column(std::size_t columns, std::size_t column, std::size_t field,
                                     unsigned bits) {
  const std::uint64_t start = std::uint64_t{field} * bits;
  const std::uint64_t word = start / kWordBits * columns + column;
  const auto shift = static_cast<unsigned>(start % kWordBits);
  const unsigned fitting = bits < kWordBits - shift ? bits : kWordBits - shift;
  return {{word * kWordBits + shift, fitting}, {(word + columns) * kWordBits, bits - fitting}};
}

}  // namespace zeropoint::io::packings
