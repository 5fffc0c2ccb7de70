#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace zeropoint::cli {

/// Makes sure that a model saved as `output` finds the data files that lie beside `input`, and
/// returns what the user should know of it. No existing file is ever replaced.
std::vector<std::string> carry_external_data(const std::vector<std::string>& names,
                                             const std::filesystem::path& input,
                                             const std::filesystem::path& output);

}  // namespace zeropoint::cli
