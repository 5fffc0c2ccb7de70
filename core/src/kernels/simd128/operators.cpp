#include "kernels/vector/operators.hpp"

#include "kernels/dispatch.hpp"
#include "kernels/simd128/isa.hpp"

namespace zeropoint::kernels {

const OperatorKernels kSimd128Operators = vector::kOperators<Simd128>;

}  // namespace zeropoint::kernels
