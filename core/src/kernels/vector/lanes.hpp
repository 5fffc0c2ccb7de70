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
//   round_below(x)                to an int32, ties to even, saturating downwards, where kCanRound
//   join_bytes(a, b, c, d[, add]) four vectors, plus an I16, saturated to uint8 and in one
//   widen_bytes(const T*)         an I16 from as many bytes
//   pair_sums(a, b, low, high)    a × w0 + b × w1 in 32 bits, in DepthwiseBlock's order of channels

//   pick(table, indices)          bytes from 16 of a table, and 0 for an index beyond them
//   to_doubles(const float*)      a HalfF64
//   multiply_add(a, b, c)         for a HalfF64, fused or not: it is used on exact products alone
//   stream, finish_streaming      stores around the caches, where kCanStream
//
// Every function here is a template on a type of internal linkage; kernel.hpp says why.

#define ZEROPOINT_INLINE [[gnu::always_inline]] inline
#define ZEROPOINT_INLINE_LAMBDA __attribute__((always_inline))
#define ZEROPOINT_UNROLL _Pragma("GCC unroll 16")

namespace zeropoint::kernels::vector {

template <std::size_t Bytes>
struct Lanes {
  static constexpr std::size_t kLanes = Bytes / 4;
  static constexpr bool kCanStream = false;
  static constexpr bool kCanPrefetch = true;
  static constexpr bool kCanRound = true;
  // GCC drops the attribute from a `using` that depends on a template parameter.
  typedef float F32 __attribute__((vector_size(Bytes)));
  typedef std::int32_t I32 __attribute__((vector_size(Bytes)));
  typedef std::uint32_t U32 __attribute__((vector_size(Bytes)));
  typedef std::int16_t I16 __attribute__((vector_size(Bytes)));
  typedef std::uint8_t U8 __attribute__((vector_size(Bytes)));
  /// Half as many lanes, so that doubles fill one register.
  typedef float HalfF32 __attribute__((vector_size(Bytes / 2)));
  typedef double HalfF64 __attribute__((vector_size(Bytes)));
  typedef std::uint64_t HalfU64 __attribute__((vector_size(Bytes)));
  typedef double F64 __attribute__((vector_size(2 * Bytes)));

  struct Halves {
    I32 low;
    I32 high;
  };

  /// A vector that a loop will use again and again.
  ZEROPOINT_INLINE static I32 constant(std::int32_t bits) { return bits + I32{}; }
};

template <class Isa>
using F32 = typename Isa::F32;
template <class Isa>
using I32 = typename Isa::I32;
template <class Isa>
using U32 = typename Isa::U32;
template <class Isa>
using I16 = typename Isa::I16;
template <class Isa>
using U8 = typename Isa::U8;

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

template <class Isa>
ZEROPOINT_INLINE void store_halves(void* first, void* second, U8<Isa> bytes) {
  if constexpr (Isa::kLanes == 4) {
    typedef std::uint64_t Words __attribute__((vector_size(16)));
    store<Isa>(first, ((Words)bytes)[0]);
    store<Isa>(second, ((Words)bytes)[1]);
  } else {
    typedef std::int32_t Half __attribute__((vector_size(2 * Isa::kLanes)));
    Half halves[2];
    std::memcpy(halves, &bytes, sizeof(bytes));
    store<Isa>(first, halves[0]);
    store<Isa>(second, halves[1]);
  }
}

/// Picks lanes by number, from those of `a` and then those of `b`.
template <class Isa, std::size_t... Lane, class Vector>
ZEROPOINT_INLINE Vector shuffled(Vector a, Vector b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Lane...);
#else
  return __builtin_shuffle(a, b, Vector{Lane...});
#endif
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

template <class Isa, class Vector>
ZEROPOINT_INLINE Vector lesser(Vector a, Vector b) {
#ifdef __clang__
  return __builtin_elementwise_min(a, b);
#else
  return a < b ? a : b;
#endif
}

template <class Isa, class Vector>
ZEROPOINT_INLINE Vector greater(Vector a, Vector b) {
#ifdef __clang__
  return __builtin_elementwise_max(a, b);
#else
  return a > b ? a : b;
#endif
}

template <class Isa>
ZEROPOINT_INLINE I32<Isa> clamp_int(I32<Isa> lanes, I32<Isa> min, I32<Isa> max) {
  return lesser<Isa>(greater<Isa>(lanes, min), max);
}

template <class Isa>
ZEROPOINT_INLINE std::size_t smaller(std::size_t a, std::size_t b) {
  return a < b ? a : b;
}

/// Adding 1.5 × 2^23 rounds a small float to a whole number, ties to even, and leaves that number
/// in the low bits. It replaces a rounding and a conversion, which is slow in wasm.
constexpr float kRoundingOffset = 12582912.0F;
constexpr std::int32_t kRoundingOffsetBits = 0x4B400000;

/// The range of codes up to 16 bits wide, moved by kRoundingOffset.
template <class Isa>
struct OffsetRange {
  OffsetRange(std::int32_t lowest, std::int32_t highest)
      : offset((F32<Isa>)Isa::constant(kRoundingOffsetBits)),
        min(splat<Isa>(kRoundingOffset + static_cast<float>(lowest))),
        max(splat<Isa>(kRoundingOffset + static_cast<float>(highest))) {}

  /// clamp(round(value) + addend) in the low 16 bits. Huge values stay huge, so they clamp.
  ZEROPOINT_INLINE I32<Isa> round(F32<Isa> value, F32<Isa> addend) const {
    return (I32<Isa>)Isa::min(Isa::max((value + offset) + addend, min), max);
  }

  F32<Isa> offset;
  F32<Isa> min;
  F32<Isa> max;
};

}  // namespace zeropoint::kernels::vector
