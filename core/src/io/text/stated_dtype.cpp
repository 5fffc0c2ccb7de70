#include "io/text/stated_dtype.hpp"

#include <array>
#include <utility>

#include "io/strings.hpp"

namespace zeropoint::io::text {
namespace {

using enum DType;

/// The q types are those of CMSIS.
constexpr std::array<std::pair<std::string_view, DType>, 15> kTypeNames = {{
    {"int8", int8},
    {"int8_t", int8},
    {"q7_t", int8},
    {"signed char", int8},
    {"uint8", uint8},
    {"uint8_t", uint8},
    {"unsigned char", uint8},
    {"int16", int16},
    {"int16_t", int16},
    {"q15_t", int16},
    {"uint16", uint16},
    {"uint16_t", uint16},
    {"int32", int32},
    {"int32_t", int32},
    {"q31_t", int32},
}};

bool has_word(std::string_view words, std::string_view word) {
  for (std::size_t at = words.find(word); at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_name_character(words[at - 1])) &&
        (end == words.size() || !is_name_character(words[end]))) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<DType> find_stated_dtype(std::string_view words) {
  for (const auto& [name, dtype] : kTypeNames) {
    if (has_word(words, name)) {
      return dtype;
    }
  }
  return std::nullopt;
}

double TwosComplement::read(double value, std::string_view text, std::optional<DType> dtype,
                            std::vector<std::string>& notes) {
  if (!dtype || !is_one_of(text.substr(0, 2), {"0x", "0X", "0b", "0B"})) {
    return value;
  }
  const Range range = range_of(*dtype);
  const double patterns = -2.0 * range.min;
  if (value <= range.max || value >= patterns) {
    return value;
  }
  if (noted_.insert(*dtype).second) {
    notes.push_back(concat("Read hexadecimal and binary numbers as the bits of ", *dtype,
                           ", so that those with the top bit set are negative."));
  }
  return value - patterns;
}

}  // namespace zeropoint::io::text
