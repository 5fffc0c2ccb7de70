#pragma once

// Small tools for UTF-8 text, none of which depends on the locale.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"

namespace zeropoint::io {

/// The most axes that a tensor may have, which also bounds the depth of recursion.
inline constexpr std::size_t max_rank = 32;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n'; }
inline bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
inline bool contains(std::string_view text, char c) {
  return text.find(c) != std::string_view::npos;
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

/// Whether `text` is one digit or more, and nothing else.
bool is_digits(std::string_view text);

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::vector<std::string_view> split_lines(std::string_view text);

/// Unset unless all of `text` is digits of an integer that fits.
template <class Integer>
std::optional<Integer> whole_text_as(std::string_view text, int base = 10) {
  Integer value = 0;
  const char* const begin = text.data();
  const char* const end = begin + text.size();
  const auto result = std::from_chars(begin, end, value, base);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

/// Valid UTF-8, in which each byte that was not has become `replacement(byte)`.
std::string mend_utf8(std::string_view text, std::string (*replacement)(unsigned char));

/// Writes each byte that is not UTF-8 as "\xNN".
std::string as_utf8(std::string_view text);

/// Quotes a value for a message, shortened to one line of modest length.
std::string quote(std::string_view text);

/// The whole of a text, which knows the line and column of any view into it.
class Source {
 public:
  explicit Source(std::string_view text) : text_(text) {}

  std::string_view text() const { return text_; }

  /// Counts from 1. It takes time in proportion to the text, so it is for messages only.
  std::size_t line_of(std::string_view part) const;

  /// Throws an Error that starts with the line and column of `part`.
  [[noreturn]] void fail(std::string_view part, const std::string& problem) const;

 private:
  std::string_view before(std::string_view part) const;

  std::string_view text_;
};

}  // namespace zeropoint::io
