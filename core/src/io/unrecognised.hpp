#pragma once

// Says what a file is, where it is no model that can be read.

#include <string_view>

namespace zeropoint::io {

/// Throws for an empty file, a Git LFS pointer, and other formats that people mistake for ours.
void refuse_known_strangers(std::string_view file);

[[noreturn]] void refuse_unrecognised(std::string_view file);

}  // namespace zeropoint::io
