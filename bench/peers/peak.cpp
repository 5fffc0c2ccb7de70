#include <cstddef>

// Each kernel's instructions on registers alone: what the CPU could do if memory cost nothing.
// They are assembly so that no compiler can fold the repeated work away. Each function runs two
// sets of twelve independent steps a round, and returns the operations that it did (two for each
// product).

#define TWELVE(step) ".irp sum,0,1,2,3,4,5,6,7,8,9,10,11\n" step "\n.endr\n"

#define PAIRS(r)                                                                           \
  TWELVE("vpmaddubsw %%" r "12, %%" r "13, %%" r "15; vpmaddwd %%" r "14, %%" r "15, %%" r \
         "15;"                                                                             \
         "vpaddd %%" r "15, %%" r "\\sum, %%" r "\\sum")

#define WIDENED(r) \
  TWELVE("vpmaddwd %%" r "12, %%" r "13, %%" r "15; vpaddd %%" r "15, %%" r "\\sum, %%" r "\\sum")

#define DOT(prefix, r) TWELVE(prefix "vpdpbusd %%" r "12, %%" r "13, %%" r "\\sum")

#define PEAK(name, instructions, products)                                                       \
  extern "C" double name(std::size_t rounds) {                                                   \
    for (std::size_t round = 0; round < rounds; ++round) {                                       \
      asm volatile(instructions instructions ::                                                  \
                       : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", \
                         "xmm9", "xmm10", "xmm11", "xmm15");                                     \
    }                                                                                            \
    asm volatile("vzeroupper");                                                                  \
    return 2.0 * 24 * (products) * static_cast<double>(rounds);                                  \
  }

PEAK(avx512_vnni, DOT("", "zmm"), 64)
PEAK(avx_vnni, DOT("%{vex%} ", "ymm"), 32)
PEAK(avx512bw, PAIRS("zmm"), 64)
PEAK(avx2, PAIRS("ymm"), 32)
PEAK(relaxed_simd, PAIRS("xmm"), 16)
PEAK(simd128, WIDENED("xmm"), 8)
