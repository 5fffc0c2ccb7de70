#pragma once

// Emscripten 3.1.6 has no std::bit_cast.

#include <cstdint>

namespace zeropoint::inline base {

inline std::uint32_t bits_of_float(float number) {
  return __builtin_bit_cast(std::uint32_t, number);
}

inline std::uint64_t bits_of_double(double number) {
  return __builtin_bit_cast(std::uint64_t, number);
}

}  // namespace zeropoint::inline base
