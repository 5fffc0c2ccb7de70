#pragma once

#include <zeropoint/explain.hpp>

#include "affine/choose_params.hpp"
#include "gemm/reference_sum.hpp"
#include "ops/rescale_plan.hpp"

// The two halves of an output's story. The last step of the first holds the accumulator.

namespace zeropoint::explain {

/// What comes before both in a dynamic layer: how its input's parameters were chosen.
Steps dynamic_choice_steps(const affine::DynamicChoice& chosen);

Trace trace_sum(const gemm::SumOperands& operands, bool saturate_pairs);

/// Gives the terms the inputs of one row of a matrix.
void take_inputs_from_row(Trace& trace, std::size_t row);

/// `output` is null where the result stays a float.
Steps rescale_steps(std::int32_t accumulator, const ops::LayerConstants& layer,
                    const kernels::Rescale& rescale, std::size_t column, const Params* output,
                    bool relu, const Rule& rule);

}  // namespace zeropoint::explain
