#pragma once

#include "kernels/vector/lanes.hpp"
#include "kernels/x86_intrinsics.hpp"

namespace zeropoint::kernels {
namespace {

struct Avx2 : vector::Lanes<32> {
  static F32 min(F32 a, F32 b) { return _mm256_min_ps(a, b); }
  static F32 max(F32 a, F32 b) { return _mm256_max_ps(a, b); }
  static F32 fma(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a, b, c); }

  static __m128i load_64(const void* p) { return _mm_loadl_epi64(static_cast<const __m128i*>(p)); }
  static __m128i load_128(const void* p) { return _mm_loadu_si128(static_cast<const __m128i*>(p)); }

  static I32 widen(const std::uint8_t* p) { return (I32)_mm256_cvtepu8_epi32(load_64(p)); }
  static I32 widen(const std::int8_t* p) { return (I32)_mm256_cvtepi8_epi32(load_64(p)); }
  static I32 widen(const std::uint16_t* p) { return (I32)_mm256_cvtepu16_epi32(load_128(p)); }
  static I32 widen(const std::int16_t* p) { return (I32)_mm256_cvtepi16_epi32(load_128(p)); }

  static __m128i low_bytes(I32 lanes) {
    const __m256i in_halves = _mm256_shuffle_epi8((__m256i)lanes, _mm256_set1_epi32(0x0C080400));
    return _mm256_castsi256_si128(
        _mm256_permutevar8x32_epi32(in_halves, _mm256_set1_epi64x(4LL << 32)));
  }

  static void narrow_to_bytes(void* target, I32 lanes) {
    _mm_storel_epi64(static_cast<__m128i*>(target), low_bytes(lanes));
  }

  static I16 widen_bytes(const std::uint8_t* p) { return (I16)_mm256_cvtepu8_epi16(load_128(p)); }
  static I16 widen_bytes(const std::int8_t* p) { return (I16)_mm256_cvtepi8_epi16(load_128(p)); }

  static I32 round_below(F32 x) { return (I32)_mm256_cvtps_epi32(x); }

  static U8 join_bytes(I32 a, I32 b, I32 c, I32 d, I16 add) {
    const auto halves = [add](I32 first, I32 second) {
      return _mm256_adds_epi16(_mm256_packs_epi32((__m256i)first, (__m256i)second), (__m256i)add);
    };
    return (U8)_mm256_permutevar8x32_epi32(_mm256_packus_epi16(halves(a, b), halves(c, d)),
                                           _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }

  static Halves pair_sums(I16 a, I16 b, I32 low, I32 high) {
    // GCC would load each of them twice, and loads are what a depthwise tile runs out of.
    asm("" : "+x"(a), "+x"(b));
    return {(I32)_mm256_madd_epi16(_mm256_unpacklo_epi16((__m256i)a, (__m256i)b), (__m256i)low),
            (I32)_mm256_madd_epi16(_mm256_unpackhi_epi16((__m256i)a, (__m256i)b), (__m256i)high)};
  }

  static U8 pick(const std::uint8_t* table, U8 indices) {
    return (U8)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_128(table)),
                                   _mm256_adds_epu8((__m256i)indices, _mm256_set1_epi8(0x70)));
  }

  static HalfF64 to_doubles(const float* p) { return _mm256_cvtps_pd(_mm_loadu_ps(p)); }
  static HalfF64 multiply_add(HalfF64 a, HalfF64 b, HalfF64 c) { return _mm256_fmadd_pd(a, b, c); }

  static constexpr bool kCanStream = true;
  static void finish_streaming() { _mm_sfence(); }

  template <std::size_t Bytes>
  static void stream(void* target, I32 lanes) {
    if constexpr (Bytes == 1) {
      _mm_stream_si64(static_cast<long long*>(target), _mm_cvtsi128_si64(low_bytes(lanes)));
    } else {
      _mm256_stream_si256(static_cast<__m256i*>(target), (__m256i)lanes);
    }
  }

  static void narrow_to_halves(void* target, I32 lanes) {
    const __m256i in_halves =
        _mm256_shuffle_epi8((__m256i)lanes, _mm256_set1_epi64x(0x0D0C090805040100));
    const __m256i joined = _mm256_permute4x64_epi64(in_halves, 0b1000);
    _mm_storeu_si128(static_cast<__m128i*>(target), _mm256_castsi256_si128(joined));
  }

  static I32 multiply_high(I32 a, I32 b, I32 nudge) {
    const auto odd = [](I32 lanes) { return _mm256_srli_epi64((__m256i)lanes, 32); };
    const __m256i even_nudge = _mm256_blend_epi32((__m256i)nudge, _mm256_setzero_si256(), 0xAA);
    const __m256i evens = _mm256_add_epi64(_mm256_mul_epi32((__m256i)a, (__m256i)b), even_nudge);
    const __m256i odds = _mm256_add_epi64(_mm256_mul_epi32(odd(a), odd(b)), odd(nudge));
    return (I32)_mm256_blend_epi32(_mm256_srli_epi64(evens, 31), _mm256_slli_epi64(odds, 1), 0xAA);
  }

  static I32 load_first(const void* source, std::size_t bytes) {
    I32 lanes = {};
    std::memcpy(&lanes, source, bytes);
    return lanes;
  }

  ZEROPOINT_INLINE static void transpose(I32 (&square)[kLanes]) {
    __m256i pairs[kLanes];
    ZEROPOINT_UNROLL
    for (std::size_t i = 0; i < kLanes; i += 2) {
      pairs[i] = _mm256_unpacklo_epi32((__m256i)square[i], (__m256i)square[i + 1]);
      pairs[i + 1] = _mm256_unpackhi_epi32((__m256i)square[i], (__m256i)square[i + 1]);
    }
    __m256i fours[kLanes];
    ZEROPOINT_UNROLL
    for (std::size_t i = 0; i < kLanes; i += 2) {
      const std::size_t first = i / 4 * 4 + i % 4 / 2;
      fours[i] = _mm256_unpacklo_epi64(pairs[first], pairs[first + 2]);
      fours[i + 1] = _mm256_unpackhi_epi64(pairs[first], pairs[first + 2]);
    }
    ZEROPOINT_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      square[i] = (I32)_mm256_permute2x128_si256(fours[i], fours[i + 4], 0x20);
      square[i + 4] = (I32)_mm256_permute2x128_si256(fours[i], fours[i + 4], 0x31);
    }
  }
};

}  // namespace
}  // namespace zeropoint::kernels
