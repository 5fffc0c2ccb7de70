#pragma once

// The JSON library's text for single values, kept apart since its header is slow to compile.

#include <string>
#include <string_view>

namespace zeropoint::model::exports {

/// With its quotes.
std::string json_string(std::string_view text);

/// Digits that give this finite double back. It is many times faster than format_number.
std::string json_number(double number);

/// Replaces the bytes that are not UTF-8.
std::string valid_utf8(std::string_view text);

}  // namespace zeropoint::model::exports
