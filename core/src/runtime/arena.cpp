#include "runtime/arena.hpp"

#include <algorithm>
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

}  // namespace

ArenaLayout lay_out(std::span<const Lifetime> lifetimes) {
  constexpr std::uint64_t kCacheLine = 64;
  const auto room_for = [&](std::size_t block) {
    return (lifetimes[block].bytes / kCacheLine + 1) * kCacheLine;
  };
  ArenaLayout layout;
  Gaps gaps;
  std::uint64_t live = 0;
  std::multimap<std::size_t, std::size_t> by_last_use;
  for (std::size_t block = 0; block < lifetimes.size(); ++block) {
    while (!by_last_use.empty() && by_last_use.begin()->first < lifetimes[block].first) {
      const std::size_t ended = by_last_use.begin()->second;
      gaps.give_back(layout.offsets[ended], room_for(ended));
      by_last_use.erase(by_last_use.begin());
      live -= lifetimes[ended].bytes;
    }
    layout.offsets.push_back(gaps.take(room_for(block)));
    layout.bytes = std::max(layout.bytes, layout.offsets.back() + room_for(block));
    live += lifetimes[block].bytes;
    layout.live_bytes = std::max(layout.live_bytes, live);
    by_last_use.emplace(lifetimes[block].last, block);
  }
  return layout;
}

}  // namespace zeropoint::runtime
