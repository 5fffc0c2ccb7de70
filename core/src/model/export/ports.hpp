#pragma once

#include "model/export/arrays.hpp"
#include "model/export/chain_run.hpp"
#include "ops/port.hpp"

namespace zeropoint::model::exports {

/// What a port does for one task: one formula, or for a concat one for each operand. Throws, with
/// the reason, if there is none.
std::vector<ops::Port> ports_of(Context& context, const ChainRun& chain, const runtime::Task& task,
                                std::optional<int> multiplier_bits);

/// A tensor as an array of an export.
Array array_of(std::string suffix, const AnyTensor& tensor, std::string about);

/// The chain's vectors, with each operator's constants. `layer` picks one, with its inputs.
Groups chain_groups(Context& context, const ChainRun& chain, const ExportOptions& options,
                    std::vector<std::string>& notes);

}  // namespace zeropoint::model::exports
