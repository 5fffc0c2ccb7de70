#include "kernels/dispatch.hpp"
#include "kernels/simd128/isa.hpp"
#include "kernels/vector/column_tiles.hpp"
#include "kernels/vector/depthwise.hpp"
#include "kernels/vector/elementwise.hpp"
#include "kernels/vector/winograd.hpp"

namespace zeropoint::kernels {
namespace {

using I32 = Simd128::I32;

/// Eight sums, the operands and a product: with more, V8 runs out of registers on x86.
struct WideningDot : vector::DotShape<Simd128, std::int16_t, 4, 2> {
  ZEROPOINT_INLINE static I32 load_weights(const std::int8_t* weights) {
    return wasm_i16x8_load8x8(weights);
  }

  ZEROPOINT_INLINE static I32 products(I32 activations, I32 weights) {
    return wasm_i32x4_dot_i16x8(activations, weights);
  }

  ZEROPOINT_INLINE static I32 add(I32 sums, I32 activations, I32 weights) {
    return wasm_i32x4_add(sums, products(activations, weights));
  }
};

constexpr GemmMethod kSaturating = vector::column_method<vector::ClippingDot<WideningDot>>();

}  // namespace

const ElementwiseKernels kSimd128Elementwise = vector::kElementwise<Simd128>;
constexpr GemmMethod kSimd128Widening = vector::widening_method<WideningDot>();
constexpr LayerKernels kSimd128Layers = vector::layer_kernels<Simd128>(&kSaturating);
const Kernel kSimd128Kernel = {"simd128", &kSimd128Elementwise, &kSimd128Widening, &kSimd128Layers};

}  // namespace zeropoint::kernels
