#pragma once

#include <cstdint>

namespace zeropoint::io {

/// Whether a double holds this magnitude exactly.
inline bool fits_double(std::uint64_t magnitude) {
  constexpr std::uint64_t limit = std::uint64_t{1} << 53U;
  while (magnitude > limit && magnitude % 2 == 0) {
    magnitude /= 2;
  }
  return magnitude <= limit;
}

}  // namespace zeropoint::io
