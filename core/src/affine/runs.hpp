#pragma once

#include <algorithm>
#include <cstddef>

#include "affine/groups.hpp"
#include "base/context_state.hpp"
#include "base/sizes.hpp"

namespace zeropoint::affine {

/// Cuts a tensor into runs that a kernel can take in one call, and shares them among threads.
/// `params_of(group)` gives a scale and a zero point as a pair of T; `process(offset, count,
/// RunParams<T>)` does the work.
template <class T, class ParamsOf, class Process>
void for_each_run(Context::State& context, const Groups& groups, const ParamsOf& params_of,
                  const Process& process) {
  // Shorter runs than this go faster with a scale per element, from a table.
  constexpr std::size_t kShortRun = 32;
  constexpr std::size_t kLeastTable = 512;
  constexpr std::size_t kLeastPerThread = 1 << 16;
  constexpr std::size_t kLeastStreamed = 1 << 22;

  const std::size_t size = groups.size();
  const bool has_short_channels =
      groups.block == 0 && groups.length > 1 && groups.inner < kShortRun;
  const bool has_strided_blocks = groups.block > 0 && groups.inner > 1;

  const bool streams = size >= kLeastStreamed;

  const auto by_runs = [&](std::size_t begin, std::size_t end) {
    // Each run belongs to the group after the last one's, so only the first needs divisions.
    const std::size_t count = groups.count();
    std::size_t group = groups.group_of(begin);
    std::size_t stop = count == 1 ? end : groups.run_end(begin);
    while (begin < end) {
      const auto [scale, zero_point] = params_of(group);
      process(begin, std::min(stop, end) - begin,
              kernels::RunParams<T>{&scale, &zero_point, false, streams});
      begin = stop;
      stop = groups.block == 0 ? stop + groups.inner : groups.run_end(stop);
      group = group + 1 == count ? 0 : group + 1;
    }
  };

  // The table serves a span of elements, and again each next span until the groups change.
  const auto by_table = [&](std::size_t begin, std::size_t end, AlignedBuffer& buffer) {
    const std::size_t period = groups.length * groups.inner;
    const std::size_t span =
        has_strided_blocks ? groups.inner : std::min(size, round_up(kLeastTable, period));
    const std::size_t repeats = has_strided_blocks ? 1 : groups.inner;
    T* const scales = buffer.reserve<T>(2 * span);
    T* const zero_points = scales + span;
    std::size_t first_in_table = SIZE_MAX;
    while (begin < end) {
      const std::size_t phase = begin % span;
      const std::size_t first = groups.group_of(begin - phase);
      if (first != first_in_table) {
        first_in_table = first;
        const std::size_t distinct = has_strided_blocks ? span : period;
        for (std::size_t i = 0, group = first; i < distinct; i += repeats, ++group) {
          const auto [scale, zero_point] = params_of(group);
          std::fill_n(scales + i, repeats, scale);
          std::fill_n(zero_points + i, repeats, zero_point);
        }
        for (std::size_t i = distinct; i < span; i += distinct) {
          std::copy_n(scales, distinct, scales + i);
          std::copy_n(zero_points, distinct, zero_points + i);
        }
      }
      const std::size_t count = std::min(span - phase, end - begin);
      process(begin, count,
              kernels::RunParams<T>{scales + phase, zero_points + phase, true, streams});
      begin += count;
    }
  };

  const std::size_t parts =
      std::clamp<std::size_t>(size / kLeastPerThread, 1, context.pool.workers());
  const std::size_t part_size = round_up(divide_up(size, parts), 64);
  context.pool.run(size == 0 ? 0 : parts, [&](std::size_t part, std::size_t worker) {
    const std::size_t begin = std::min(size, part * part_size);
    const std::size_t end = std::min(size, begin + part_size);
    if (has_short_channels || has_strided_blocks) {
      by_table(begin, end, context.scratch[worker].group_table);
    } else {
      by_runs(begin, end);
    }
  });
}

}  // namespace zeropoint::affine
