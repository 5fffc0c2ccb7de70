#pragma once

#include <string>
#include <string_view>

namespace zeropoint::js {

inline std::string camel_case(std::string_view snake_case) {
  std::string name;
  bool starts_word = false;
  for (const char letter : snake_case) {
    if (letter != '_') {
      name += starts_word && letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    starts_word = letter == '_';
  }
  return name;
}

}  // namespace zeropoint::js
