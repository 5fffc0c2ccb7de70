#pragma once

#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/any_tensor.hpp>

#include "invocation.hpp"

namespace zeropoint::cli {

/// The named tensors of an archive, or else one tensor in the type that its source states. `dtype`
/// is that of the codes that are expected, which decides what 0xFF means.
std::vector<AnyTensor> read_any_tensors(Arguments& arguments, std::string_view name,
                                        const std::string& word, std::string_view dtype);

}  // namespace zeropoint::cli
