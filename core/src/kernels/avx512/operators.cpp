#include "kernels/vector/operators.hpp"

#include "kernels/avx512/isa.hpp"
#include "kernels/dispatch.hpp"

namespace zeropoint::kernels {

const OperatorKernels kAvx512Operators = vector::kOperators<Avx512>;

}  // namespace zeropoint::kernels
