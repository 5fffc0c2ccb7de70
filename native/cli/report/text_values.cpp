#include "report/text_values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <zeropoint/numbers.hpp>

namespace zeropoint::cli {

std::string format_parameter(double value) {
  if (value == std::floor(value) || std::abs(value) > std::numeric_limits<float>::max()) {
    return format_number(value);
  }
  const auto narrow = static_cast<float>(value);
  return static_cast<double>(narrow) == value ? format_number(narrow) : format_number(value);
}

std::string format_span(std::span<const double> values) {
  if (values.empty()) {
    return "none";
  }
  const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
  return format_parameter(*least) +
         (*least == *greatest ? "" : " to " + format_parameter(*greatest));
}

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  // U+200E, U+200F, U+202A to U+202E and U+2066 to U+2069 can turn the rest of a line round.
  constexpr std::string_view kDirectionMarks =
      "\xE2\x80\x8E\xE2\x80\x8F\xE2\x80\xAA\xE2\x80\xAB\xE2\x80\xAC\xE2\x80\xAD\xE2\x80\xAE"
      "\xE2\x81\xA6\xE2\x81\xA7\xE2\x81\xA8\xE2\x81\xA9";
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const std::size_t mark = kDirectionMarks.find(text.substr(i, 3));
        text[i] == '\xE2' && i + 2 < text.size() && mark != std::string_view::npos) {
      const auto part = [&](std::size_t at) {
        return static_cast<unsigned char>(text[i + at]) & 0x3FU;
      };
      const unsigned low = (part(1) << 6U) | part(2);
      shown += {'\\', 'u', '2', '0', digits[low >> 4U], digits[low & 0xFU]};
      i += 2;
      continue;
    }
    // UTF-8 writes the second set of control characters as C2 80 to C2 9F.
    const bool is_high_control = text[i] == '\xC2' && i + 1 < text.size() &&
                                 (static_cast<unsigned char>(text[i + 1]) & 0xE0U) == 0x80U;
    i += is_high_control ? 1 : 0;
    const auto byte = static_cast<unsigned char>(text[i]);
    if (is_high_control || byte < ' ' || byte == 0x7F) {
      shown += {'\\', 'x', digits[byte >> 4U], digits[byte & 0xFU]};
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    shown += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return shown + printable(text);
}

}  // namespace zeropoint::cli
