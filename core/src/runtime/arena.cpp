#include "runtime/arena.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

namespace zeropoint::runtime {
namespace {

/// The free parts of an arena that has no end.
class Gaps {
 public:
  std::uint64_t take(std::uint64_t bytes) {
    const auto [size, start] = *by_size_.lower_bound({bytes, 0});
    remove(start);
    add(start + bytes, size - bytes);
    return start;
  }

  void give_back(std::uint64_t start, std::uint64_t bytes) {
    const auto after = by_start_.lower_bound(start);
    if (after != by_start_.begin()) {
      if (const auto [before, size] = *std::prev(after); before + size == start) {
        start = before;
        bytes += remove(before);
      }
    }
    add(start, bytes + (by_start_.contains(start + bytes) ? remove(start + bytes) : 0));
  }

 private:
  static constexpr std::uint64_t kEndless = std::uint64_t{1} << 62U;

  void add(std::uint64_t start, std::uint64_t bytes) {
    if (bytes > 0) {
      by_start_.emplace(start, bytes);
      by_size_.emplace(bytes, start);
    }
  }

  std::uint64_t remove(std::uint64_t start) {
    const std::uint64_t bytes = by_start_.at(start);
    by_start_.erase(start);
    by_size_.erase({bytes, start});
    return bytes;
  }

  std::map<std::uint64_t, std::uint64_t> by_start_ = {{0, kEndless}};
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_ = {{kEndless, 0}};
};

std::uint64_t room_for(const Lifetime& lifetime) {
  constexpr std::uint64_t kCacheLine = 64;
  return (lifetime.bytes / kCacheLine + 1) * kCacheLine;
}

/// Gives each, as it starts, the tightest gap that fits.
ArenaLayout lay_out_by_time(std::span<const Lifetime> lifetimes) {
  ArenaLayout layout;
  Gaps gaps;
  std::uint64_t live = 0;
  std::multimap<std::size_t, std::size_t> by_last_use;
  for (const Lifetime& lifetime : lifetimes) {
    while (!by_last_use.empty() && by_last_use.begin()->first < lifetime.first) {
      const std::size_t ended = by_last_use.begin()->second;
      gaps.give_back(layout.offsets[ended], room_for(lifetimes[ended]));
      live -= lifetimes[ended].bytes;
      by_last_use.erase(by_last_use.begin());
    }
    by_last_use.emplace(lifetime.last, layout.offsets.size());
    layout.offsets.push_back(gaps.take(room_for(lifetime)));
    layout.bytes = std::max(layout.bytes, layout.offsets.back() + room_for(lifetime));
    live += lifetime.bytes;
    layout.live_bytes = std::max(layout.live_bytes, live);
  }
  return layout;
}

/// Gives each, from the largest down, the lowest place that is free all its life.
ArenaLayout lay_out_by_size(std::span<const Lifetime> lifetimes) {
  std::multimap<std::size_t, std::size_t, std::greater<>> by_size;
  for (std::size_t block = 0; block < lifetimes.size(); ++block) {
    by_size.emplace(lifetimes[block].bytes, block);
  }
  ArenaLayout layout{std::vector<std::uint64_t>(lifetimes.size())};
  std::vector<std::size_t> by_offset;
  for (const auto& [bytes, block] : by_size) {
    const Lifetime& own = lifetimes[block];
    std::uint64_t& offset = layout.offsets[block];
    for (const std::size_t placed : by_offset) {
      const Lifetime& other = lifetimes[placed];
      if (other.first <= own.last && own.first <= other.last &&
          layout.offsets[placed] < offset + room_for(own)) {
        offset = std::max(offset, layout.offsets[placed] + room_for(other));
      }
    }
    by_offset.insert(
        std::partition_point(by_offset.begin(), by_offset.end(),
                             [&](std::size_t placed) { return layout.offsets[placed] <= offset; }),
        block);
    layout.bytes = std::max(layout.bytes, offset + room_for(own));
  }
  return layout;
}

}  // namespace

ArenaLayout lay_out(std::span<const Lifetime> lifetimes) {
  // Going by size mostly packs better, but takes time in the square of the count.
  constexpr std::size_t kMostBySize = 2048;
  ArenaLayout by_time = lay_out_by_time(lifetimes);
  if (lifetimes.size() > kMostBySize ||
      by_time.bytes - by_time.live_bytes <= by_time.live_bytes / 32) {
    return by_time;
  }
  ArenaLayout by_size = lay_out_by_size(lifetimes);
  by_size.live_bytes = by_time.live_bytes;
  return by_size.bytes < by_time.bytes ? by_size : by_time;
}

}  // namespace zeropoint::runtime
