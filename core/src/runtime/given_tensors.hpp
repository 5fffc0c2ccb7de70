#pragma once

// What a user gives, inputs and dumps alike, brought into the graph's own types and shapes.

#include <span>
#include <string>
#include <vector>

#include "ops/operator.hpp"
#include "runtime/engines.hpp"
#include "runtime/program.hpp"

namespace zeropoint::runtime {

/// The type and the parameters of a value that is no constant, with the shape that the file
/// records.
ops::Operand operand_of(const GraphValue& value);

/// `given` in the type and the shape of `wanted`, whose axes in `free_axes` may have any length.
/// Real values become codes under the engine's rule, with a note. `what` is for messages.
AnyTensor fit_tensor(Context& context, const AnyTensor& given, const ops::Operand& wanted,
                     std::span<const std::size_t> free_axes, const Engine& engine,
                     const std::string& what, std::vector<std::string>& notes);

/// One for each of the graph's inputs.
std::vector<AnyTensor> fit_inputs(Context& context, const Program& program, const Engine& engine,
                                  std::span<const AnyTensor> given,
                                  std::vector<std::string>& notes);

/// The inputs of one run if the graph takes the tensors as they are, and else of a run for each
/// sample along their first axis. Throws for a NaN or an infinity.
std::vector<std::vector<AnyTensor>> fit_samples(Context& context, const Program& program,
                                                const Engine& engine,
                                                std::span<const AnyTensor> given,
                                                std::vector<std::string>& notes);

/// A copy of some of them, along the first axis.
AnyTensor samples_of(const AnyTensor& batch, std::size_t first, std::size_t count);

bool is_finite(const Context& context, const AnyTensor& tensor);

}  // namespace zeropoint::runtime
