#pragma once

#include <cstdint>
#include <cstring>

// With ZEROPOINT_EMULATE_X86, SIMDe stands in for every instruction beyond AVX2, so that the same
// kernel source is tested on a CPU that lacks them.

#ifdef ZEROPOINT_EMULATE_X86
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#define ZEROPOINT_AVX_VNNI_DOT simde_mm256_dpbusd_epi32
#else
#include <immintrin.h>
#define ZEROPOINT_AVX_VNNI_DOT _mm256_dpbusd_avx_epi32
#endif

#ifdef ZEROPOINT_EMULATE_X86

// The few that SIMDe 0.8 lacks.
namespace zeropoint::kernels {
namespace {

template <class From, class To, class Result, class Source>
Result convert_lanes(Source source) {
  constexpr std::size_t kLanes = sizeof(Source) / sizeof(From);
  From from[kLanes];
  To to[kLanes];
  std::memcpy(from, &source, sizeof(from));
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    to[lane] = static_cast<To>(from[lane]);
  }
  Result result;
  std::memcpy(&result, to, sizeof(to));
  return result;
}

[[maybe_unused]] __m512i load_masked_bytes(std::uint64_t mask, const void* source) {
  std::uint8_t bytes[64];
  for (int i = 0; i < 64; ++i) {
    bytes[i] = (mask >> i & 1) != 0 ? static_cast<const std::uint8_t*>(source)[i] : 0;
  }
  return simde_mm512_loadu_si512(bytes);
}

}  // namespace
}  // namespace zeropoint::kernels

// NOLINTBEGIN(bugprone-reserved-identifier): the names are Intel's
#define _mm512_cvtepu8_epi16 convert_lanes<std::uint8_t, std::int16_t, __m512i>
#define _mm512_cvtepu8_epi32 convert_lanes<std::uint8_t, std::int32_t, __m512i>
#define _mm512_cvtepi8_epi32 convert_lanes<std::int8_t, std::int32_t, __m512i>
#define _mm512_cvtepi32_epi8 convert_lanes<std::int32_t, std::int8_t, __m128i>
#define _mm512_cvtepi32_epi16 convert_lanes<std::int32_t, std::int16_t, __m256i>
#define _mm512_cvtps_pd convert_lanes<float, double, __m512d>
#define _mm512_maskz_loadu_epi8 load_masked_bytes
#define _mm512_stream_si512 simde_mm512_storeu_si512
// NOLINTEND(bugprone-reserved-identifier)

#endif
