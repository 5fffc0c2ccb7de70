#include "kernels/avx2/isa.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/vector/column_tiles.hpp"
#include "kernels/vector/depthwise.hpp"
#include "kernels/vector/elementwise.hpp"
#include "kernels/vector/row_tiles.hpp"
#include "kernels/vector/winograd.hpp"

namespace zeropoint::kernels {
namespace {

using I32 = Avx2::I32;

/// Three instructions for 32 products, exact once unsafe pairs are split.
struct PairDot : vector::DotShape<Avx2, std::uint8_t, 4, 2> {
  static constexpr bool kSplitsPairs = true;

  ZEROPOINT_INLINE static I32 add(I32 sums, I32 activations, I32 weights) {
    const __m256i pairs = _mm256_maddubs_epi16((__m256i)activations, (__m256i)weights);
    return (I32)_mm256_add_epi32((__m256i)sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
};

/// Two instructions for 16 products, exact for any weights.
struct WideningDot : vector::DotShape<Avx2, std::int16_t, 6, 2> {
  ZEROPOINT_INLINE static I32 load_weights(const std::int8_t* weights) {
    return (I32)_mm256_cvtepi8_epi16(Avx2::load_128(weights));
  }

  ZEROPOINT_INLINE static I32 add(I32 sums, I32 activations, I32 weights) {
    const __m256i products = _mm256_madd_epi16((__m256i)activations, (__m256i)weights);
    return (I32)_mm256_add_epi32((__m256i)sums, products);
  }
};

/// Without the splitting, the instruction saturates just as it does in the engines.
struct SaturatingDot : PairDot {
  static constexpr bool kSplitsPairs = false;
};

constexpr std::size_t kManyRows = 5;
constexpr GemmMethod kWidening = vector::widening_method<WideningDot>();
constexpr GemmMethod kSplitting =
    vector::column_method<PairDot>(&kWidening, &vector::kRowPath<PairDot, 2>, kManyRows);
constexpr GemmMethod kSaturating = vector::column_method<SaturatingDot>();

}  // namespace

const ElementwiseKernels kAvx2Elementwise = vector::kElementwise<Avx2>;
constexpr LayerKernels kAvx2Layers = vector::layer_kernels<Avx2>(&kSaturating);
const Kernel kAvx2Kernel = {"avx2", &kAvx2Elementwise, &kSplitting, &kAvx2Layers};

}  // namespace zeropoint::kernels
