#include "kernels/dispatch.hpp"
#include "kernels/neon/isa.hpp"
#include "kernels/vector/column_tiles.hpp"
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

constexpr GemmMethod kGemm = vector::column_method<WideningDot>();

}  // namespace

const ElementwiseKernels kNeonElementwise = vector::kElementwise<Neon>;
const Kernel kNeonKernel = {"neon", &kNeonElementwise, &kGemm};

}  // namespace zeropoint::kernels
