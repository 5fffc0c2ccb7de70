#pragma once

#include "kernels/vector/lanes.hpp"

// A tile computes for thousands of cycles on data that is near, and then needs data that is far:
// its outputs, and the next panel or block. These ask for both meanwhile. Wasm has no prefetch, so
// there they compile to nothing.

namespace zeropoint::kernels::vector {

constexpr int kToSecondLevel = 2;

template <class Isa>
ZEROPOINT_INLINE void prefetch_outputs(const Destination& destination, std::size_t first_row,
                                       std::size_t rows) {
  if constexpr (Isa::kCanPrefetch) {
    const std::size_t bytes = destination.columns * destination.rescale->output_bytes;
    const std::uint8_t* const first = destination.data + first_row * destination.stride;
    for (std::size_t offset = 0; offset < bytes; offset += 64) {
      ZEROPOINT_UNROLL
      for (std::size_t row = 0; row < rows; ++row) {
        __builtin_prefetch(first + row * destination.stride + offset, 0, kToSecondLevel);
      }
    }
  }
}

/// Asks for `Bytes` bytes that lie `distance` further on. That may be past the end of the data,
/// which a prefetch does not mind, and so the address is worked out as a number.
template <class Isa, std::size_t Bytes>
ZEROPOINT_INLINE void prefetch_lines(const void* place, std::size_t distance) {
  ZEROPOINT_UNROLL
  for (std::size_t offset = 0; Isa::kCanPrefetch && offset < Bytes; offset += 64) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(place) + distance + offset;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(address));
  }
}

/// Fetches what is upcoming a little with each group, spread over the passes through a panel.
template <class Isa>
class Lookahead {
 public:
  Lookahead(const Panel& panel, std::size_t passes)
      : step_(smaller<Isa>(64, panel.upcoming_bytes / (passes * panel.groups + 1))),
        next_(static_cast<const std::int8_t*>(panel.upcoming)) {}

  ZEROPOINT_INLINE void advance() {
    if constexpr (Isa::kCanPrefetch) {
      __builtin_prefetch(next_, 0, kToSecondLevel);
      next_ += step_;
    }
  }

 private:
  std::size_t step_;
  const std::int8_t* next_;
};

/// The same a few lines at a time, between tiles whose loops have no instruction to spare.
template <class Isa>
class BurstLookahead {
 public:
  BurstLookahead(const Panel& panel, std::size_t tiles)
      : upcoming_(static_cast<const std::int8_t*>(panel.upcoming)),
        size_(panel.upcoming_bytes),
        burst_(smaller<Isa>(2048, size_ / tiles + 1)) {}

  ZEROPOINT_INLINE void advance() {
    const std::size_t end = smaller<Isa>(fetched_ + burst_, size_);
    for (; Isa::kCanPrefetch && fetched_ < end; fetched_ += 64) {
      __builtin_prefetch(upcoming_ + fetched_, 0, kToSecondLevel);
    }
  }

 private:
  const std::int8_t* upcoming_;
  std::size_t size_;
  std::size_t burst_;
  std::size_t fetched_ = 0;
};

}  // namespace zeropoint::kernels::vector
