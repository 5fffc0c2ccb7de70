#pragma once

// The steps and the slips of one element that a task computes.

#include "explain/slips.hpp"
#include "ops/operator.hpp"

namespace zeropoint::explain {

/// `flat` and the trace's positions have the graph's order of axes.
Trace trace_of(Context& context, const ops::Computation& computation, ops::Inputs inputs,
               std::size_t flat);

/// What each mistake makes of each output, where it applies. `inputs` must outlive the result.
std::function<std::optional<Slipped>(SlipKind, std::size_t)> slips_of(
    const ops::Computation& computation, ops::Inputs inputs, const ops::Operand& output);

}  // namespace zeropoint::explain
