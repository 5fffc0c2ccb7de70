#include "kernels/dispatch.hpp"
#include "kernels/simd128/isa.hpp"
#include "kernels/vector/column_tiles.hpp"
#include "kernels/vector/row_tiles.hpp"

// Relaxed SIMD's byte product is specified only for a second operand below 128. On x86 it is
// vpmaddubsw, which takes any unsigned byte there, so the split pairs of AVX2 work here too.
// An engine without relaxed SIMD refuses a whole module that has it, so only a second one links
// this.

namespace zeropoint::kernels {

// A second copy would only make the download larger.
template <>
void vector::store_tile<Simd128>(const Tile& tile, const Destination& destination) {
  kSimd128Elementwise.store_tile(tile, destination);
}

namespace {

using I32 = Simd128::I32;

struct PairDot : vector::DotShape<Simd128, std::uint8_t, 4, 2> {
  static constexpr bool kSplitsPairs = true;

  ZEROPOINT_INLINE I32 add(I32 sums, I32 activations, I32 weights) const {
    const v128_t pairs = wasm_i16x8_relaxed_dot_i8x16_i7x16(weights, activations);
    return wasm_i32x4_add(sums, wasm_i32x4_dot_i16x8(pairs, ones));
  }

  I32 ones = Simd128::constant(0x00010001);
};

constexpr std::size_t kManyRows = 3;
constexpr GemmMethod kSplitting =
    vector::column_method<PairDot>(&kSimd128Widening, &vector::kRowPath<PairDot, 2>, kManyRows);
constexpr Kernel kKernel = {"relaxed-simd", &kSimd128Elementwise, &kSplitting, &kSimd128Layers};

}  // namespace

const Kernel* relaxed_simd_kernel() {
  // The specification has an engine keep to one reading, so one probe settles it: 255 × −128.
  const I32 probe = PairDot().add(I32{}, Simd128::constant(0xFF), Simd128::constant(0x80));
  return probe[0] == -32640 ? &kKernel : nullptr;
}

}  // namespace zeropoint::kernels
