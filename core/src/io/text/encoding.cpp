#include "io/text/encoding.hpp"

#include <utf8/checked.h>
#include <utf8/unchecked.h>

#include <cstddef>
#include <iterator>
#include <zeropoint/error.hpp>

#include "io/strings.hpp"

namespace zeropoint::io::text {
namespace {

std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  if (bytes.size() % 2 != 0) {
    throw Error("the UTF-16 text ends in the middle of a character; the file is cut short");
  }
  std::u16string units;
  for (; !bytes.empty(); bytes.remove_prefix(2)) {
    const auto byte = [&](bool is_second) { return static_cast<unsigned char>(bytes[is_second]); };
    const auto unit = static_cast<char16_t>(byte(!is_big_endian) << 8U | byte(is_big_endian));
    // No number has a surrogate in it, and a lone one in a label must not cost the file.
    units += unit >= 0xD800 && unit <= 0xDFFF ? u'\uFFFD' : unit;
  }
  return utf8::utf16to8(units);
}

std::string to_utf8(std::string_view bytes) {
  // Without a byte-order mark, the zero half of a first ASCII character gives UTF-16 away.
  const bool has_one_zero = bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0);
  if (has_one_zero || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return from_utf16(bytes, has_one_zero ? bytes[0] == 0 : bytes[0] == '\xFE');
  }
  // Older spreadsheets write Latin-1, where each byte is its own code point.
  return mend_utf8(bytes,
                   [](unsigned char byte) { return utf8::utf32to8(std::u32string(1, byte)); });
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
      utf8::unchecked::append(character, std::back_inserter(text));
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
  const std::string decoded = to_utf8(bytes);
  std::string text;
  text.reserve(decoded.size());
  char32_t previous = 0;
  for (auto next = decoded.begin(); next != decoded.end();) {
    const char32_t character = utf8::unchecked::next(next);
    if (character != U'\n' || previous != U'\r') {
      append_plain(text, character);
    }
    previous = character;
  }
  return with_plain_spaces(text);
}

}  // namespace zeropoint::io::text
