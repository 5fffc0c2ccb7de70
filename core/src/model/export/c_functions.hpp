#pragma once

#include <set>
#include <string>
#include <string_view>

namespace zeropoint::model::exports {

/// The body of a port's function. It has `op` for the constants, `in`, `other` and `out` for the
/// tensors, and the placeholders $in, $out and $sum for their types and that of a sum.
std::string c_body(std::string_view kind, const std::set<std::string>& switches);

/// The definitions of the small functions that `code` calls, and of no others.
std::string c_helpers(const std::string& code);

}  // namespace zeropoint::model::exports
