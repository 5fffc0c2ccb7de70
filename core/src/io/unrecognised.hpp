#pragma once

// Says what a file is, where it is no model that can be read.

#include <string_view>

namespace zeropoint::io {

/// How the few lines start that Git LFS leaves in place of a file.
inline constexpr std::string_view git_lfs_signature = "version https://git-lfs";

/// Names an empty file, a Git LFS pointer, and other formats that people mistake for ours.

[[noreturn]] void refuse_unrecognised(std::string_view file);

}  // namespace zeropoint::io
