#pragma once

#include "kernels/vector/code_pairs.hpp"
#include "kernels/vector/float_product.hpp"
#include "kernels/vector/floats.hpp"
#include "kernels/vector/pools.hpp"
#include "kernels/vector/small_floats.hpp"
#include "kernels/vector/tables.hpp"

namespace zeropoint::kernels::vector {

template <class Isa>
constexpr OperatorKernels kOperators = {
    combine_codes<Isa>, combine_floats<Isa>,  look_up<Isa>,       max_codes<Isa>,
    sum_codes<Isa>,     sum_reals<Isa>,       apply_curve<Isa>,   softmax<Isa>,
    Isa::kLanes,        multiply_floats<Isa>, cast_to_bytes<Isa>,
};

}  // namespace zeropoint::kernels::vector
