#pragma once

#include "kernels/vector/lanes.hpp"

// A depthwise convolution has no sum over channels, so lanes run over channels, and each step
// multiplies two taps of the window.

namespace zeropoint::kernels::vector {

template <class Isa>
void widen(const std::uint8_t* codes, std::size_t count, std::uint8_t flip, std::int16_t zero_point,
           std::int16_t* target) {
  constexpr std::size_t kCount = 2 * Isa::kLanes;
  if (count < kCount) {
#ifdef __clang__
#pragma clang loop vectorize(disable) unroll(disable)
#endif
    for (std::size_t i = 0; i < count; ++i) {
      target[i] = static_cast<std::int16_t>((codes[i] ^ flip) - zero_point);
    }
    return;
  }
  const auto step = [=](std::size_t i) ZEROPOINT_INLINE_LAMBDA {
    store<Isa>(target + i,
               (Isa::widen_bytes(codes + i) ^ static_cast<std::int16_t>(flip)) - zero_point);
  };
  for (std::size_t i = 0; i < count - kCount; i += kCount) {
    step(i);
  }
  step(count - kCount);
}

/// Puts the channels of pair_sums back in their order.
template <class Isa>
ZEROPOINT_INLINE void store_in_order(std::int32_t* sums, I32<Isa> low, I32<Isa> high) {
  if constexpr (Isa::kLanes == 4) {
    store<Isa>(sums, low);
    store<Isa>(sums + 4, high);
  } else if constexpr (Isa::kLanes == 8) {
    store<Isa>(sums, shuffled<Isa, 0, 1, 2, 3, 8, 9, 10, 11>(low, high));
    store<Isa>(sums + 8, shuffled<Isa, 4, 5, 6, 7, 12, 13, 14, 15>(low, high));
  } else {
    store<Isa>(sums,
               shuffled<Isa, 0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23>(low, high));
    store<Isa>(
        sums + 16,
        shuffled<Isa, 8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14, 15, 28, 29, 30, 31>(low, high));
  }
}

template <class Isa, bool Saturates>
[[gnu::noinline]] void sum_windows(const DepthwiseBlock block, std::int32_t* sums) {
  constexpr std::size_t kLanes = Isa::kLanes;
  constexpr std::size_t kTogether = 4;
  const I32<Isa> min = Isa::constant(INT16_MIN);
  const I32<Isa> max = Isa::constant(INT16_MAX);
  for (std::size_t first = 0; first < block.positions; first += kTogether) {
    const std::int16_t* windows[kTogether];
    ZEROPOINT_UNROLL
    for (std::size_t i = 0; i < kTogether; ++i) {
      windows[i] = block.input + block.windows[smaller<Isa>(first + i, block.positions - 1)];
    }
    I32<Isa> lows[kTogether] = {};
    I32<Isa> highs[kTogether] = {};
    const std::int16_t* weights = block.weights;
    const std::size_t* taps = block.taps;
    for (std::size_t left = block.pairs; left > 0; --left, taps += 2, weights += 4 * kLanes) {
      const I32<Isa> low_weights = load_bits<Isa>(weights);
      const I32<Isa> high_weights = load_bits<Isa>(weights + 2 * kLanes);
      ZEROPOINT_UNROLL
      for (std::size_t i = 0; i < kTogether; ++i) {
        const auto [low, high] = Isa::pair_sums((I16<Isa>)load_bits<Isa>(windows[i] + taps[0]),
                                                (I16<Isa>)load_bits<Isa>(windows[i] + taps[1]),
                                                low_weights, high_weights);
        lows[i] += Saturates ? clamp_int<Isa>(low, min, max) : low;
        highs[i] += Saturates ? clamp_int<Isa>(high, min, max) : high;
      }
    }
    ZEROPOINT_UNROLL
    for (std::size_t i = 0; i < kTogether; ++i) {
      store_in_order<Isa>(sums + (first + i) * 2 * kLanes, lows[i], highs[i]);
    }
  }
}

template <class Isa>
void depthwise(const DepthwiseBlock& block, std::int32_t* sums) {
  block.saturates ? sum_windows<Isa, true>(block, sums) : sum_windows<Isa, false>(block, sums);
}

template <class Isa>
constexpr LayerKernels layer_kernels(const GemmMethod* saturating_gemm) {
  return {saturating_gemm, 2 * Isa::kLanes, widen<Isa>, depthwise<Isa>};
}

}  // namespace zeropoint::kernels::vector
