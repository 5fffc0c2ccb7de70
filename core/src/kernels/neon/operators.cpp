#include "kernels/vector/operators.hpp"

#include "kernels/dispatch.hpp"
#include "kernels/neon/isa.hpp"

namespace zeropoint::kernels {

const OperatorKernels kNeonOperators = vector::kOperators<Neon>;

}  // namespace zeropoint::kernels
