#pragma once

#include <span>
#include <string_view>

namespace zeropoint::io::zip {

/// OpenOptions::inflate. In a build without zlib, it throws.
void inflate_with_zlib(std::string_view deflated, std::span<char> inflated);

}  // namespace zeropoint::io::zip
