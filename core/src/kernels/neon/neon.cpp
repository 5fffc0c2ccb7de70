#include "kernels/dispatch.hpp"
#include "kernels/neon/isa.hpp"
#include "kernels/vector/column_tiles.hpp"
#include "kernels/vector/depthwise.hpp"
#include "kernels/vector/elementwise.hpp"

namespace zeropoint::kernels {
namespace {

using I32 = Neon::I32;

/// Each product gets its own 16-bit lane, where even −128 × −128 fits; pairs are added in 32 bits.
struct WideningDot : vector::DotShape<Neon, std::int8_t, 5, 4> {
  static constexpr std::size_t kGroup = 2;

  ZEROPOINT_INLINE static int8x8_t load_weights(const std::int8_t* weights) {
    return vld1_s8(weights);
  }

  ZEROPOINT_INLINE static int8x8_t broadcast(const void* group) {
    std::int16_t bits = 0;
    std::memcpy(&bits, group, sizeof(bits));
    return vreinterpret_s8_s16(vdup_n_s16(bits));
  }

  ZEROPOINT_INLINE static I32 add(I32 sums, int8x8_t activations, int8x8_t weights) {
    return vpadalq_s16(sums, vmull_s8(activations, weights));
  }
};

/// Saturation is defined on unsigned activations, which NEON multiplies only once they are widened.
struct UnsignedDot : vector::DotShape<Neon, std::int16_t, 4, 2> {
  ZEROPOINT_INLINE static I32 load_weights(const std::int8_t* weights) {
    return (I32)Neon::widen_bytes(weights);
  }

  ZEROPOINT_INLINE static I32 products(I32 activations, I32 weights) {
    const auto a = (int16x8_t)activations;
    const auto w = (int16x8_t)weights;
    return vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(w)), vmull_high_s16(a, w));
  }
};

constexpr GemmMethod kGemm = vector::column_method<WideningDot>();
constexpr GemmMethod kSaturating = vector::column_method<vector::ClippingDot<UnsignedDot>>();

}  // namespace

const ElementwiseKernels kNeonElementwise = vector::kElementwise<Neon>;
constexpr LayerKernels kNeonLayers = vector::layer_kernels<Neon>(&kSaturating);
const Kernel kNeonKernel = {"neon", &kNeonElementwise, &kGemm, &kNeonLayers};

}  // namespace zeropoint::kernels
