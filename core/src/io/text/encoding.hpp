#pragma once

#include <string>
#include <string_view>

namespace zeropoint::io::text {

/// Turns UTF-8, UTF-16 or Latin-1 into UTF-8 with "\n" line ends, and typographic digits, signs,
/// spaces and quotes into plain ones. Throws if the bytes are not text.
std::string decode_text(std::string_view bytes);

}  // namespace zeropoint::io::text
