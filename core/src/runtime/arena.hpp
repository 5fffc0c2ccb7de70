#pragma once

// An *arena* is one block of memory for all of a run's tensors. Those whose *lifetimes* do not
// overlap may lie in the same bytes.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace zeropoint::runtime {

struct Lifetime {
  std::size_t bytes = 0;
  /// The task that writes it, and the last that reads it.
  std::size_t first = 0;
  std::size_t last = 0;
};

struct ArenaLayout {
  /// One for each lifetime, each on a cache line of its own.
  std::vector<std::uint64_t> offsets;
  std::uint64_t bytes = 0;
  /// The most that are alive at once, which no layout can do with less than.
  std::uint64_t live_bytes = 0;
};

/// The lifetimes must be in the order in which they start.
ArenaLayout lay_out(std::span<const Lifetime> lifetimes);

}  // namespace zeropoint::runtime
