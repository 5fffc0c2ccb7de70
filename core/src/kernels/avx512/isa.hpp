#pragma once

// GCC 12 takes the deliberately undefined vectors of its own AVX-512 headers for mistakes.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include "kernels/vector/lanes.hpp"
#include "kernels/x86_intrinsics.hpp"

namespace zeropoint::kernels {
namespace {

struct Avx512 : vector::Lanes<64> {
  static F32 min(F32 a, F32 b) { return _mm512_min_ps(a, b); }
  static F32 max(F32 a, F32 b) { return _mm512_max_ps(a, b); }
  static F32 fma(F32 a, F32 b, F32 c) { return _mm512_fmadd_ps(a, b, c); }

  static __m128i load_128(const void* p) { return _mm_loadu_si128(static_cast<const __m128i*>(p)); }
  static __m256i load_256(const void* p) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(p));
  }

  static I32 widen(const std::uint8_t* p) { return (I32)_mm512_cvtepu8_epi32(load_128(p)); }
  static I32 widen(const std::int8_t* p) { return (I32)_mm512_cvtepi8_epi32(load_128(p)); }
  static I32 widen(const std::uint16_t* p) { return (I32)_mm512_cvtepu16_epi32(load_256(p)); }
  static I32 widen(const std::int16_t* p) { return (I32)_mm512_cvtepi16_epi32(load_256(p)); }

  static void narrow_to_bytes(void* target, I32 lanes) {
    _mm_storeu_si128(static_cast<__m128i*>(target), _mm512_cvtepi32_epi8((__m512i)lanes));
  }

  static I16 widen_bytes(const std::uint8_t* p) { return (I16)_mm512_cvtepu8_epi16(load_256(p)); }
  static I16 widen_bytes(const std::int8_t* p) { return (I16)_mm512_cvtepi8_epi16(load_256(p)); }

  static I32 round_below(F32 x) { return (I32)_mm512_cvtps_epi32(x); }

  static U8 join_bytes(I32 a, I32 b, I32 c, I32 d, I16 add) {
    const auto halves = [add](I32 first, I32 second) {
      return _mm512_adds_epi16(_mm512_packs_epi32((__m512i)first, (__m512i)second), (__m512i)add);
    };
    const I32 order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    return (U8)_mm512_permutexvar_epi32((__m512i)order,
                                        _mm512_packus_epi16(halves(a, b), halves(c, d)));
  }

  static Halves pair_sums(I16 a, I16 b, I32 low, I32 high) {
    return {(I32)_mm512_madd_epi16(_mm512_unpacklo_epi16((__m512i)a, (__m512i)b), (__m512i)low),
            (I32)_mm512_madd_epi16(_mm512_unpackhi_epi16((__m512i)a, (__m512i)b), (__m512i)high)};
  }

  static U8 pick(const std::uint8_t* table, U8 indices) {
    return (U8)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(load_128(table)),
                                   _mm512_adds_epu8((__m512i)indices, _mm512_set1_epi8(0x70)));
  }

  static HalfF64 to_doubles(const float* p) { return _mm512_cvtps_pd(_mm256_loadu_ps(p)); }
  static HalfF64 multiply_add(HalfF64 a, HalfF64 b, HalfF64 c) { return _mm512_fmadd_pd(a, b, c); }

  static constexpr bool kCanStream = true;
  static void finish_streaming() { _mm_sfence(); }

  template <std::size_t Bytes>
  static void stream(void* target, I32 lanes) {
    if constexpr (Bytes == 1) {
      _mm_stream_si128(static_cast<__m128i*>(target), _mm512_cvtepi32_epi8((__m512i)lanes));
    } else {
      _mm512_stream_si512(static_cast<__m512i*>(target), (__m512i)lanes);
    }
  }

  static void narrow_to_halves(void* target, I32 lanes) {
    _mm256_storeu_si256(static_cast<__m256i*>(target), _mm512_cvtepi32_epi16((__m512i)lanes));
  }

  static I32 multiply_high(I32 a, I32 b, I32 nudge) {
    const auto odd = [](I32 lanes) { return _mm512_srli_epi64((__m512i)lanes, 32); };
    const __m512i even_nudge = _mm512_maskz_mov_epi32(0x5555, (__m512i)nudge);
    const __m512i evens = _mm512_add_epi64(_mm512_mul_epi32((__m512i)a, (__m512i)b), even_nudge);
    const __m512i odds = _mm512_add_epi64(_mm512_mul_epi32(odd(a), odd(b)), odd(nudge));
    return (I32)_mm512_mask_blend_epi32(0xAAAA, _mm512_srli_epi64(evens, 31),
                                        _mm512_slli_epi64(odds, 1));
  }

  /// A masked load does not touch the bytes that it leaves out. `bytes` is below 64.
  static I32 load_first(const void* source, std::size_t bytes) {
    return (I32)_mm512_maskz_loadu_epi8((std::uint64_t{1} << bytes) - 1, source);
  }

  /// Four perfect shuffles of the rows transpose a 16 × 16 square.
  ZEROPOINT_INLINE static void transpose(I32 (&square)[kLanes]) {
    const I32 low = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    const I32 high = low + 8;
    ZEROPOINT_UNROLL
    for (int pass = 0; pass < 4; ++pass) {
      I32 shuffled[kLanes];
      ZEROPOINT_UNROLL
      for (std::size_t i = 0; i < kLanes / 2; ++i) {
        const auto upper = (__m512i)square[i];
        const auto lower = (__m512i)square[i + kLanes / 2];
        shuffled[2 * i] = (I32)_mm512_permutex2var_epi32(upper, (__m512i)low, lower);
        shuffled[2 * i + 1] = (I32)_mm512_permutex2var_epi32(upper, (__m512i)high, lower);
      }
      ZEROPOINT_UNROLL
      for (std::size_t i = 0; i < kLanes; ++i) {
        square[i] = shuffled[i];
      }
    }
  }
};

}  // namespace
}  // namespace zeropoint::kernels
