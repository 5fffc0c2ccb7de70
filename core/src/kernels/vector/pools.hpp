#pragma once

#include "kernels/operator_kernels.hpp"
#include "kernels/vector/runs.hpp"

// One window of a pool, with lanes over channels.

namespace zeropoint::kernels::vector {

/// Takes `Count` channels at a time, or fewer where there are not so many.
template <class Isa, std::size_t Count = 4 * Isa::kLanes>
void max_codes(const PoolTaps& given, Range range, std::uint8_t* results) {
  if constexpr (Count > 1) {
    if (given.channels < Count) {
      return max_codes<Isa, (Count > 8 ? Count / 2 : 1)>(given, range, results);
    }
  }
  typedef std::uint8_t Bytes __attribute__((vector_size(Count)));
  const PoolTaps taps = given;
  const Bytes flip = taps.flip + Bytes{};
  const Bytes min = static_cast<std::uint8_t>(range.min) + Bytes{};
  const Bytes max = static_cast<std::uint8_t>(range.max) + Bytes{};
  for (std::size_t next = 0; next < taps.channels; next += Count) {
    const std::size_t channel = smaller<Isa>(next, taps.channels - Count);
    Bytes greatest = min;
    for (std::size_t tap = 0; tap < taps.count; ++tap) {
      Bytes codes;
      std::memcpy(&codes, taps.pixels[tap] + channel, Count);
      greatest = greater<Isa>(greatest, codes ^ flip);
    }
    store<Isa>(results + channel, lesser<Isa>(greatest, max) ^ flip);
  }
}

/// Adds up term(flipped codes) over the taps, in order.
template <class Isa, class Sum, class Term>
ZEROPOINT_INLINE void sum_taps(const PoolTaps taps, Sum* sums, const Term& term) {
  const I32<Isa> flip = splat_int<Isa>(taps.flip);
  const auto total_from = [&](std::size_t channel, const auto& widen) ZEROPOINT_INLINE_LAMBDA {
    decltype(term(flip)) total = {};
    for (std::size_t tap = 0; tap < taps.count; ++tap) {
      total += term(widen(taps.pixels[tap] + channel) ^ flip);
    }
    return total;
  };
  if (taps.channels >= Isa::kLanes) {
    return for_each_vector<Isa>(taps.channels, [&](std::size_t channel) {
      store<Isa>(sums + channel,
                 total_from(channel, [](const std::uint8_t* codes) { return Isa::widen(codes); }));
    });
  }
  const auto total = total_from(0, [&](const std::uint8_t* codes) {
    return Isa::widen(Padded<Isa, std::uint8_t>(codes, taps.channels).data);
  });
  std::memcpy(sums, &total, taps.channels * sizeof(Sum));
}

template <class Isa>
void sum_codes(const PoolTaps& taps, std::int32_t* sums) {
  sum_taps<Isa>(taps, sums, [](I32<Isa> codes) { return codes; });
}

template <class Isa>
void sum_reals(const PoolTaps& taps, std::int32_t origin, float scale, float* sums) {
  sum_taps<Isa>(taps, sums, [=](I32<Isa> codes) { return to_float<Isa>(codes - origin) * scale; });
}

}  // namespace zeropoint::kernels::vector
