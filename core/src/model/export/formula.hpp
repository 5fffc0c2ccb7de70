#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/constants.hpp>

namespace zeropoint::model::exports {

std::string_view name_of(RescaleForm form);

/// The way from an accumulator to an output, in the names of the exported arrays. `offset` is what
/// the rule's output codes exceed the file's by, and `prefix` starts the names of the constants.
std::vector<std::string> formula_of(const RescaleConstants& constants, std::int32_t offset,
                                    const std::string& prefix);

}  // namespace zeropoint::model::exports
