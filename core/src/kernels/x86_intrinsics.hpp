#pragma once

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
