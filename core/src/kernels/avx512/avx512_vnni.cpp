#include "kernels/avx512/isa.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/vector/column_tiles.hpp"

namespace zeropoint::kernels {
namespace {

using I32 = Avx512::I32;

struct VnniDot : vector::DotShape<Avx512, std::uint8_t, 6, 4> {
  ZEROPOINT_INLINE static I32 add(I32 sums, I32 activations, I32 weights) {
    return (I32)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)activations, (__m512i)weights);
  }
};

constexpr GemmMethod kGemm = vector::column_method<VnniDot>();

}  // namespace

const Kernel kAvx512VnniKernel = {"avx512-vnni", &kAvx512Elementwise, &kGemm, &kAvx512Layers};

}  // namespace zeropoint::kernels
