#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/strings.hpp"

namespace zeropoint::io::text {

/// In "0,5, 1,5" some commas may be decimal marks and others separators. Refuses `numbers` if all
/// of them pair up so, and adds a note if some do.
void check_split_decimals(const Source& source, std::string_view numbers,
                          std::vector<std::string>& notes);

}  // namespace zeropoint::io::text
