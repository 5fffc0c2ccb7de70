#include "kernels/vector/operators.hpp"

#include "kernels/avx2/isa.hpp"
#include "kernels/dispatch.hpp"

namespace zeropoint::kernels {

const OperatorKernels kAvx2Operators = vector::kOperators<Avx2>;

}  // namespace zeropoint::kernels
