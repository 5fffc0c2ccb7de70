#include "io/strings.hpp"

#include <utf8/checked.h>

#include <zeropoint/error.hpp>

namespace zeropoint::io {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

}  // namespace

bool is_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  return text;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') {
      c = static_cast<char>(c - 'A' + 'a');
    }
  }
  return lower;
}

std::string mend_utf8(std::string_view text, std::string (*replacement)(unsigned char)) {
  std::string mended;
  for (auto rest = text.begin();; ++rest) {
    const auto invalid = utf8::find_invalid(rest, text.end());
    mended.append(rest, invalid);
    if (invalid == text.end()) {
      return mended;
    }
    mended += replacement(static_cast<unsigned char>(*invalid));
    rest = invalid;
  }
}

std::string as_utf8(std::string_view text) {
  return mend_utf8(text, [](unsigned char byte) {
    constexpr std::string_view digits = "0123456789abcdef";
    return std::string{'\\', 'x', digits[byte >> 4U], digits[byte & 0xFU]};
  });
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 48;
  std::size_t length = std::min({text.size(), text.find('\n'), longest});
  while (length > 0 && length < text.size() && !starts_character(text[length])) {
    --length;
  }
  return '"' + std::string(text.substr(0, length)) + (length < text.size() ? "…\"" : "\"");
}

std::string_view Source::before(std::string_view part) const {
  return text_.substr(0, static_cast<std::size_t>(part.data() - text_.data()));
}

std::size_t Source::line_of(std::string_view part) const {
  const std::string_view passed = before(part);
  return 1 + static_cast<std::size_t>(std::count(passed.begin(), passed.end(), '\n'));
}

void Source::fail(std::string_view part, const std::string& problem) const {
  std::string_view line = before(part);
  if (const std::size_t newline = line.rfind('\n'); newline != std::string_view::npos) {
    line.remove_prefix(newline + 1);
  }
  const auto column = 1 + std::count_if(line.begin(), line.end(), starts_character);
  throw Error("line " + std::to_string(line_of(part)) + ", column " + std::to_string(column) +
              ": " + problem);
}

}  // namespace zeropoint::io
