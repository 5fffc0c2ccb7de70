#include "kernels/avx2/isa.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/vector/column_tiles.hpp"

namespace zeropoint::kernels {
namespace {

using I32 = Avx2::I32;

struct VnniDot : vector::DotShape<Avx2, std::uint8_t, 6, 2> {
  ZEROPOINT_INLINE static I32 add(I32 sums, I32 activations, I32 weights) {
    return (I32)ZEROPOINT_AVX_VNNI_DOT((__m256i)sums, (__m256i)activations, (__m256i)weights);
  }
};

constexpr GemmMethod kGemm = vector::column_method<VnniDot>();

}  // namespace

const Kernel kAvxVnniKernel = {"avx-vnni", &kAvx2Elementwise, &kGemm, &kAvx2Layers};

}  // namespace zeropoint::kernels
