#include "io/text/encoding.hpp"

#include <cstddef>
#include <cstdint>
#include <zeropoint/error.hpp>

#include "io/strings.hpp"

namespace zeropoint::io::text {
namespace {

enum class Encoding : std::uint8_t { utf8, utf16_little, utf16_big };

constexpr char32_t replacement_character = 0xFFFD;

Encoding detect_encoding(std::string_view bytes) {
  if (bytes.size() < 2) {
    return Encoding::utf8;
  }
  // Without a byte-order mark, the zero half of a first ASCII character gives UTF-16 away.
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) {
    return Encoding::utf16_little;
  }
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) {
    return Encoding::utf16_big;
  }
  return Encoding::utf8;
}

char32_t byte_at(std::string_view bytes, std::size_t index) {
  return static_cast<unsigned char>(bytes[index]);
}

char32_t take_utf16(std::string_view& bytes, Encoding encoding) {
  if (bytes.size() < 2) {
    throw Error("the UTF-16 text ends in the middle of a character; the file is cut short");
  }
  const std::size_t high = encoding == Encoding::utf16_big ? 0 : 1;
  const char32_t unit = byte_at(bytes, high) << 8U | byte_at(bytes, 1 - high);
  bytes.remove_prefix(2);
  // No part of a number lies beyond the basic plane, so surrogates need not be paired.
  return unit >= 0xD800 && unit <= 0xDFFF ? replacement_character : unit;
}

std::size_t utf8_length(char32_t lead) {
  if (lead < 0xC2 || lead > 0xF4) {
    return 1;
  }
  if (lead < 0xE0) {
    return 2;
  }
  return lead < 0xF0 ? 3 : 4;
}

/// A byte that starts no valid sequence is taken as Latin-1, as older spreadsheets write.
char32_t take_utf8(std::string_view& bytes) {
  const char32_t lead = byte_at(bytes, 0);
  const std::size_t length = utf8_length(lead);
  char32_t character = lead & (0x7FU >> length);
  bool valid = length > 1 && length <= bytes.size();
  for (std::size_t index = 1; valid && index < length; ++index) {
    valid = (byte_at(bytes, index) & 0xC0U) == 0x80U;
    character = character << 6U | (byte_at(bytes, index) & 0x3FU);
  }
  bytes.remove_prefix(valid ? length : 1);
  if (!valid) {
    return lead;
  }
  const bool in_basic_plane = character < 0xD800 || (character > 0xDFFF && character <= 0xFFFF);
  return in_basic_plane ? character : replacement_character;
}

void append_utf8(std::string& text, char32_t character) {
  if (character < 0x80) {
    text += static_cast<char>(character);
    return;
  }
  if (character < 0x800) {
    text += static_cast<char>(0xC0U | character >> 6U);
  } else {
    text += static_cast<char>(0xE0U | character >> 12U);
    text += static_cast<char>(0x80U | (character >> 6U & 0x3FU));
  }
  text += static_cast<char>(0x80U | (character & 0x3FU));
}

void append_plain(std::string& text, char32_t character) {
  if (character >= U'\uFF01' && character <= U'\uFF5E') {  // full-width forms of ASCII
    character -= U'\uFF01' - U'!';
  }
  switch (character) {
    case U'\uFEFF':  // byte-order mark
    case U'\u200B':  // zero-width space
    case U'\u200E':  // left-to-right mark
    case U'\x1A':    // DOS end of file
      break;
    case U'\u2212':  // minus sign
    case U'\u2013':  // en dash
    case U'\u2011':  // non-breaking hyphen
      text += '-';
      break;
    case U'\u201C':
    case U'\u201D': text += '"'; break;
    case U'\u2009':  // thin space
    case U'\u202F':  // narrow no-break space
    case U'\u00A0': text += "\u00A0"; break;
    case U'\u3000':  // ideographic space
    case U'\f': text += ' '; break;
    case U'\r': text += '\n'; break;
    default:
      if (character < U' ' && character != U'\t' && character != U'\n') {
        throw Error("the data is neither text nor a .npy file: it holds the control character " +
                    std::to_string(static_cast<unsigned>(character)));
      }
      append_utf8(text, character);
  }
}

/// A no-break space inside "1 000" stays, so that it is not read as two numbers.
std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t found = text.find(no_break_space); found != std::string_view::npos;
       found = text.find(no_break_space)) {
    plain += text.substr(0, found);
    text.remove_prefix(found + no_break_space.size());
    const bool groups_digits = !plain.empty() && is_digit(plain.back()) && text.size() >= 3 &&
                               is_digits(text.substr(0, 3));
    plain += groups_digits ? no_break_space : " ";
  }
  plain += text;
  return plain;
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  const Encoding encoding = detect_encoding(bytes);
  std::string text;
  text.reserve(bytes.size());
  char32_t previous = 0;
  while (!bytes.empty()) {
    const char32_t character =
        encoding == Encoding::utf8 ? take_utf8(bytes) : take_utf16(bytes, encoding);
    if (character != U'\n' || previous != U'\r') {
      append_plain(text, character);
    }
    previous = character;
  }
  return with_plain_spaces(text);
}

}  // namespace zeropoint::io::text
