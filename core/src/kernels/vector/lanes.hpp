#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/kernel.hpp"

// The kernels in this folder are written once, on the vector extensions of GCC and Clang. They take
// an `Isa`, which derives from Lanes and adds what the extensions lack or compile badly:
//
//   min, max                      for F32; either operand may come back for NaN
//   fma(a, b, c)                  rounded once
//   widen(const T*)               one lane from each code
//   narrow_to_bytes, _to_halves   stores the low 8 or 16 bits of each lane
//   multiply_high(a, b, nudge)    (a × b + nudge) >> 31 in 64 bits, for b and nudge ≥ 0
//
// Every function here is a template on a type of internal linkage; kernel.hpp says why.

#define ZEROPOINT_INLINE [[gnu::always_inline]] inline
#define ZEROPOINT_UNROLL _Pragma("GCC unroll 16")

namespace zeropoint::vector {

template <std::size_t Bytes>
struct Lanes {
  static constexpr std::size_t kLanes = Bytes / 4;
  // GCC drops the attribute from a `using` that depends on a template parameter.
  typedef float F32 __attribute__((vector_size(Bytes)));
  typedef std::int32_t I32 __attribute__((vector_size(Bytes)));
  typedef std::uint32_t U32 __attribute__((vector_size(Bytes)));
  typedef double F64 __attribute__((vector_size(2 * Bytes)));
};

template <class Isa>
using F32 = typename Isa::F32;
template <class Isa>
using I32 = typename Isa::I32;
template <class Isa>
using U32 = typename Isa::U32;

template <class Isa>
ZEROPOINT_INLINE F32<Isa> load(const float* source) {
  F32<Isa> lanes;
  std::memcpy(&lanes, source, sizeof(lanes));
  return lanes;
}

template <class Isa>
ZEROPOINT_INLINE I32<Isa> load_bits(const void* source) {
  I32<Isa> lanes;
  std::memcpy(&lanes, source, sizeof(lanes));
  return lanes;
}

template <class Isa, class Vector>
ZEROPOINT_INLINE void store(void* target, Vector lanes) {
  std::memcpy(target, &lanes, sizeof(lanes));
}

/// Stores the low `Bytes` bytes of each lane.
template <class Isa, std::size_t Bytes>
ZEROPOINT_INLINE void store_low(void* target, I32<Isa> lanes) {
  if constexpr (Bytes == 1) {
    Isa::narrow_to_bytes(target, lanes);
  } else if constexpr (Bytes == 2) {
    Isa::narrow_to_halves(target, lanes);
  } else {
    store<Isa>(target, lanes);
  }
}

// Subtracting zero, unlike adding it, keeps the sign of −0.
template <class Isa>
ZEROPOINT_INLINE F32<Isa> splat(float value) {
  return value - F32<Isa>{};
}

template <class Isa>
ZEROPOINT_INLINE I32<Isa> splat_int(std::int32_t value) {
  return value + I32<Isa>{};
}

template <class Isa>
ZEROPOINT_INLINE F32<Isa> to_float(I32<Isa> lanes) {
  return __builtin_convertvector(lanes, F32<Isa>);
}

template <class Isa>
ZEROPOINT_INLINE I32<Isa> clamp_int(I32<Isa> lanes, I32<Isa> min, I32<Isa> max) {
  lanes = lanes < min ? min : lanes;
  return lanes > max ? max : lanes;
}

template <class Isa>
ZEROPOINT_INLINE std::size_t smaller(std::size_t a, std::size_t b) {
  return a < b ? a : b;
}

/// Adding 1.5 × 2^23 rounds a small float to a whole number, ties to even, and leaves that number
/// in the low bits. It replaces a rounding and a conversion, which is slow in wasm.
constexpr float kRoundingOffset = 12582912.0F;

/// The range of codes up to 16 bits wide, moved by kRoundingOffset.
template <class Isa>
struct OffsetRange {
  OffsetRange(std::int32_t lowest, std::int32_t highest)
      : min(splat<Isa>(kRoundingOffset + static_cast<float>(lowest))),
        max(splat<Isa>(kRoundingOffset + static_cast<float>(highest))) {}

  /// clamp(round(value) + addend) in the low 16 bits. Huge values stay huge, so they clamp.
  ZEROPOINT_INLINE I32<Isa> round(F32<Isa> value, F32<Isa> addend) const {
    return (I32<Isa>)Isa::min(Isa::max((value + kRoundingOffset) + addend, min), max);
  }

  F32<Isa> min;
  F32<Isa> max;
};

/// Calls step(offset) for whole vectors that cover `count` elements, at least one vector's worth.
/// The last overlaps the one before it, so a tail runs the body's code and stays within bounds.
template <class Isa, class Step>
ZEROPOINT_INLINE void for_each_vector(std::size_t count, const Step& step) {
  const std::size_t last = count - Isa::kLanes;
  _Pragma("GCC unroll 4") for (std::size_t offset = 0; offset < last; offset += Isa::kLanes) {
    step(offset);
  }
  step(last);
}

/// A run shorter than one vector, filled up with copies of its first element.
template <class Isa, class T>
struct Padded {
  Padded(const T* source, std::size_t count) {
    for (std::size_t i = 0; i < Isa::kLanes; ++i) {
      data[i] = source[i < count ? i : 0];
    }
  }

  T data[Isa::kLanes];
};

/// Calls run(input, count, params, output) with at least one vector's worth, through padded copies
/// where `count` is less.
template <class Isa, class In, class Param, class Out, class Run>
ZEROPOINT_INLINE void with_whole_vector(const In* input, std::size_t count,
                                        const RunParams<Param>& params, Out* output, Run run) {
  if (count >= Isa::kLanes) {
    run(input, count, params, output);
  } else if (count > 0) {
    const std::size_t param_count = params.per_element ? count : 1;
    const Padded<Isa, In> padded(input, count);
    const Padded<Isa, Param> scales(params.scales, param_count);
    const Padded<Isa, Param> zero_points(params.zero_points, param_count);
    Out results[Isa::kLanes];
    run(padded.data, Isa::kLanes, RunParams<Param>{scales.data, zero_points.data, true}, results);
    std::memcpy(output, results, count * sizeof(Out));
  }
}

/// Calls step(offset, scales, zero_points) for each vector of a run.
template <class Isa, class Step>
ZEROPOINT_INLINE void for_each_vector(std::size_t count, RunParams<float> params, Step step) {
  if (params.per_element) {
    for_each_vector<Isa>(count, [&](std::size_t offset) {
      step(offset, load<Isa>(params.scales + offset), load<Isa>(params.zero_points + offset));
    });
  } else {
    const F32<Isa> scale = splat<Isa>(*params.scales);
    const F32<Isa> zero_point = splat<Isa>(*params.zero_points);
    for_each_vector<Isa>(count, [&](std::size_t offset) { step(offset, scale, zero_point); });
  }
}

}  // namespace zeropoint::vector
