#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/message.hpp"

namespace zeropoint::io {

/// The error says which part of the file is cut short.
inline void check_within(std::uint64_t size, std::uint64_t offset, std::uint64_t length,
                         std::string_view what) {
  if (offset > size || length > size - offset) {
    fail("the file is cut short or damaged: ", what, " needs ", length, " bytes at offset ", offset,
         ", but there are ", size, " in all");
  }
}

/// `length` bytes from `offset` on, once they are checked.
inline std::string_view part_of(std::string_view whole, std::uint64_t offset, std::uint64_t length,
                                std::string_view what) {
  check_within(whole.size(), offset, length, what);
  return whole.substr(static_cast<std::size_t>(offset), static_cast<std::size_t>(length));
}

/// An unsigned little-endian number of up to 8 bytes.
inline std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t index = bytes.size(); index-- > 0;) {
    number = number << 8U | static_cast<unsigned char>(bytes[index]);
  }
  return number;
}

inline void append_little_endian(std::string& bytes, std::uint64_t number, std::size_t size) {
  for (std::size_t index = 0; index < size; ++index) {
    bytes += static_cast<char>(number >> (8 * index) & 0xFFU);
  }
}

}  // namespace zeropoint::io
