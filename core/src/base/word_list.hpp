#pragma once

#include <string>
#include <string_view>

#include "base/message.hpp"

namespace zeropoint::inline base {

/// Whether `word` is one of `words`, which have a space between them.
inline bool is_listed(std::string_view word, std::string_view words) {
  return concat(" ", words, " ").find(concat(" ", word, " ")) != std::string::npos;
}

}  // namespace zeropoint::inline base
