#include "kernels/avx512/isa.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/vector/column_tiles.hpp"
#include "kernels/vector/depthwise.hpp"
#include "kernels/vector/elementwise.hpp"
#include "kernels/vector/row_tiles.hpp"
#include "kernels/vector/winograd.hpp"

namespace zeropoint::kernels {
namespace {

using I32 = Avx512::I32;

/// Three instructions for 64 products, exact once unsafe pairs are split.
struct PairDot : vector::DotShape<Avx512, std::uint8_t, 4, 1> {
  static constexpr bool kSplitsPairs = true;

  ZEROPOINT_INLINE static I32 add(I32 sums, I32 activations, I32 weights) {
    const __m512i pairs = _mm512_maddubs_epi16((__m512i)activations, (__m512i)weights);
    return (I32)_mm512_add_epi32((__m512i)sums, _mm512_madd_epi16(pairs, _mm512_set1_epi16(1)));
  }
};

/// Two instructions for 32 products, exact for any weights.
struct WideningDot : vector::DotShape<Avx512, std::int16_t, 8, 2> {
  ZEROPOINT_INLINE static I32 load_weights(const std::int8_t* weights) {
    return (I32)_mm512_cvtepi8_epi16(Avx512::load_256(weights));
  }

  ZEROPOINT_INLINE static I32 add(I32 sums, I32 activations, I32 weights) {
    const __m512i products = _mm512_madd_epi16((__m512i)activations, (__m512i)weights);
    return (I32)_mm512_add_epi32((__m512i)sums, products);
  }
};

/// Without the splitting, the instruction saturates just as it does in the engines.
struct SaturatingDot : PairDot {
  static constexpr bool kSplitsPairs = false;
  static constexpr std::size_t kVectors = 2;
};

constexpr std::size_t kManyRows = 7;
constexpr GemmMethod kWidening = vector::widening_method<WideningDot>();
constexpr GemmMethod kSplitting =
    vector::column_method<PairDot>(&kWidening, &vector::kRowPath<PairDot, 4>, kManyRows);
constexpr GemmMethod kSaturating = vector::column_method<SaturatingDot>();

}  // namespace

const ElementwiseKernels kAvx512Elementwise = vector::kElementwise<Avx512>;
constexpr LayerKernels kAvx512Layers = vector::layer_kernels<Avx512>(&kSaturating);
const Kernel kAvx512BwKernel = {"avx512bw", &kAvx512Elementwise, &kSplitting, &kAvx512Layers};

}  // namespace zeropoint::kernels
