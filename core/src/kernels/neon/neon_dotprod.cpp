#include "kernels/dispatch.hpp"
#include "kernels/neon/isa.hpp"
#include "kernels/vector/column_tiles.hpp"

namespace zeropoint::kernels {
namespace {

using I32 = Neon::I32;

struct SignedDot : vector::DotShape<Neon, std::int8_t, 5, 4> {
  ZEROPOINT_INLINE static I32 add(I32 sums, I32 activations, I32 weights) {
    return vdotq_s32(sums, (int8x16_t)activations, (int8x16_t)weights);
  }
};

constexpr GemmMethod kGemm = vector::column_method<SignedDot>();

}  // namespace

const Kernel kNeonDotprodKernel = {"neon-dotprod", &kNeonElementwise, &kGemm, &kNeonLayers};

}  // namespace zeropoint::kernels
