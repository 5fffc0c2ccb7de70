#pragma once

#include "kernels/vector/dequantize.hpp"
#include "kernels/vector/extremes.hpp"
#include "kernels/vector/quantize.hpp"
#include "kernels/vector/store_tile.hpp"
#include "kernels/vector/transpose.hpp"

namespace zeropoint::kernels::vector {

template <class Isa>
constexpr ElementwiseKernels kElementwise = {
    quantize<Isa>,      dequantize<Isa>, dequantize_wide<Isa>, extremes<Isa>,
    extremes_each<Isa>, store_tile<Isa>, transpose<Isa>,
};

}  // namespace zeropoint::kernels::vector
