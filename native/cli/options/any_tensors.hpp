#pragma once

#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/any_tensor.hpp>
#include <zeropoint/graph.hpp>

#include "invocation.hpp"

namespace zeropoint::cli {

/// The named tensors of an archive, or else one tensor in the type that its source states. `dtype`
/// is that of the codes that are expected, which decides what 0xFF means.
std::vector<AnyTensor> read_any_tensors(Arguments& arguments, std::string_view name,
                                        const std::string& word, std::string_view dtype);

/// The dtype of the value at a position of the graph's inputs or outputs.
std::string_view dtype_at(const Graph& graph, const std::vector<std::string>& names,
                          std::size_t position);

/// The tensors of every word of an argument, for a graph's inputs.
std::vector<AnyTensor> read_model_inputs(Arguments& arguments, std::string_view name,
                                         const Graph& graph);

}  // namespace zeropoint::cli
