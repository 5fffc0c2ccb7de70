#pragma once

// Computations of two operands that broadcast.

#include <functional>
#include <optional>

#include "ops/formula.hpp"

namespace zeropoint::ops {

struct PairFormula {
  std::function<double(double, double, Steps*)> element;
  /// The same for a kernel, where one gives it.
  std::optional<kernels::CodePair> constants = {};
};

/// For `double formula(double a, double b, std::size_t flat, Steps*)`.
template <class Formula>
Computation by_placed_pair(const Setup& setup, const Formula& formula) {
  const Strides a = Strides(setup.input(0).shape).broadcast_to(setup.output.shape);
  const Strides b = Strides(setup.input(1).shape).broadcast_to(setup.output.shape);
  const bool is_a_whole = setup.input(0).size() == setup.output.size();
  const bool is_b_whole = setup.input(1).size() == setup.output.size();
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function
  return by_element(setup, [=](Inputs inputs, std::size_t flat, Steps* steps) {
    return formula(inputs[0][is_a_whole ? flat : a(flat)], inputs[1][is_b_whole ? flat : b(flat)],
                   flat, steps);
  });
}

Computation by_pair(const Setup& setup, const PairFormula& formula, bool swaps_operands = false);

/// Constants for operands that count from their zero points, and for this output.
kernels::CodePair code_pair(const Setup& setup, kernels::CodePairKind kind,
                            const OutputGrid& output);

/// These replace the runs, if there is a kernel and the operands suit it.
void combine_in_vectors(const Setup& setup, const kernels::CodePair& constants,
                        Computation& computation, bool swaps_operands = false);
void combine_in_vectors(const Setup& setup, kernels::Arithmetic operation, Computation& computation,
                        std::array<std::size_t, 2> operands = {0, 1});

}  // namespace zeropoint::ops
