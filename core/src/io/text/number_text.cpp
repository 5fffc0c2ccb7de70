#include "io/text/number_text.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

#include "io/exact_integer.hpp"

namespace zeropoint::io::text {
namespace {

enum class Problem : std::uint8_t { none, not_a_number, inexact, too_large };

struct Reading {
  double value = 0;
  Problem problem = Problem::none;
};

std::string_view without_sign(std::string_view text) {
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

/// Drops the "f" of "0.5f" and the "UL" of "7UL". A bare "1f" is more likely hexadecimal.
std::string_view without_c_suffix(std::string_view text) {
  if (text.size() < 2 || !is_letter(text.back()) || is_letter(text.front())) {
    return text;
  }
  if (contains("fF", text.back())) {
    const bool is_hex = text[1] == 'x' || text[1] == 'X';
    const bool is_float = text.find_first_of(is_hex ? "pP" : ".-+") != std::string_view::npos;
    return is_float ? text.substr(0, text.size() - 1) : text;
  }
  for (const std::string_view suffix : {"ULL", "ull", "UL", "ul", "LL", "ll", "U", "u", "L"}) {
    if (text.ends_with(suffix)) {
      return text.substr(0, text.size() - suffix.size());
    }
  }
  return text;
}

Reading read_integer(std::string_view digits, int base) {
  const auto value = whole_text_as<std::uint64_t>(digits, base);
  if (!value) {
    return {.problem = Problem::not_a_number};
  }
  return {static_cast<double>(*value), fits_double(*value) ? Problem::none : Problem::inexact};
}

/// Reads what follows "0x": "7F", or "1.8p+1" as C's %a and Python's float.hex() write.
Reading read_hexadecimal(std::string_view text) {
  const std::size_t exponent_mark = text.find_first_of("pP");
  if (exponent_mark == std::string_view::npos) {
    return read_integer(text, 16);
  }
  const std::string_view exponent_text = text.substr(exponent_mark + 1);
  const auto magnitude = whole_text_as<std::uint16_t>(without_sign(exponent_text), 10);
  std::string digits(text.substr(0, exponent_mark));
  if (!magnitude || digits.size() > 32) {
    return {.problem = Problem::not_a_number};
  }
  int exponent = exponent_text.starts_with('-') ? -*magnitude : *magnitude;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= 4 * static_cast<int>(digits.size() - point);
  }
  Reading reading = read_integer(digits, 16);
  reading.value = std::ldexp(reading.value, exponent);
  return std::isinf(reading.value) ? Reading{.problem = Problem::too_large} : reading;
}

Reading read_decimal(std::string_view text, char decimal_mark) {
  // Digits beyond 64 bits can only be a float that was printed in full.
  if (const Reading integer = read_integer(text, 10); integer.problem != Problem::not_a_number) {
    return integer;
  }
  double value = 0;
  const char* const begin = text.data();
  const char* const end = begin + text.size();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto result = fast_float::from_chars_advanced(begin, end, value, options);
  if (result.ptr != end || result.ec == std::errc::invalid_argument) {
    return {.problem = Problem::not_a_number};
  }
  return {value, std::isinf(value) ? Problem::too_large : Problem::none};
}

Reading read_word(std::string_view text) {
  const std::string word = to_lower(text);
  if (is_one_of(word, {"inf", "infinity", "∞", "np.inf", "math.inf", "torch.inf"})) {
    return {.value = std::numeric_limits<double>::infinity()};
  }
  if (is_one_of(word, {"nan", "np.nan", "math.nan", "torch.nan"})) {
    return {.value = std::numeric_limits<double>::quiet_NaN()};
  }
  return {.problem = Problem::not_a_number};
}

Reading read_magnitude(std::string_view text, char decimal_mark) {
  if (text.empty() || (!is_digit(text.front()) && text.front() != decimal_mark)) {
    return read_word(text);
  }
  text = without_c_suffix(text);
  if (text.starts_with("0x") || text.starts_with("0X")) {
    return read_hexadecimal(text.substr(2));
  }
  if (text.starts_with("0b")) {
    return read_integer(text.substr(2), 2);
  }
  return read_decimal(text, decimal_mark);
}

/// A number, or one to the power of another. A minus sign applies to the whole.
std::optional<double> try_power(std::string_view text) {
  const std::size_t mark = std::min(text.find('^'), text.find("**"));
  const std::string_view base_text = trim(text.substr(0, mark));
  const std::optional<double> base = try_number(base_text);
  // "01/02" is a date.
  if (!base || has_leading_zero(base_text) || mark == std::string_view::npos) {
    return has_leading_zero(base_text) ? std::nullopt : base;
  }
  std::string_view power = trim(text.substr(mark + (text[mark] == '^' ? 1 : 2)));
  if (power.starts_with('(') && power.ends_with(')')) {
    power = power.substr(1, power.size() - 2);
  }
  const std::optional<double> exponent = try_number(power);
  // Whole powers are all that scales are written as, and std::pow's tables would add 6 KB to the
  // page.
  if (!exponent || *exponent != std::trunc(*exponent) || std::abs(*exponent) > 1000) {
    return std::nullopt;
  }
  double product = 1;
  for (auto left = static_cast<int>(std::abs(*exponent)); left > 0; --left) {
    product *= std::abs(*base);
  }
  return std::copysign(*exponent < 0 ? 1 / product : product, *base);
}

Reading read_signed(std::string_view text, char decimal_mark) {
  Reading reading = read_magnitude(without_sign(text), decimal_mark);
  if (text.starts_with('-')) {
    reading.value = -reading.value;
  }
  return reading;
}

}  // namespace

std::optional<double> try_number(std::string_view text, char decimal_mark) {
  const Reading reading = read_signed(text, decimal_mark);
  return reading.problem == Problem::none ? std::optional(reading.value) : std::nullopt;
}

double read_number(const Source& source, std::string_view text, char decimal_mark) {
  const Reading reading = read_signed(text, decimal_mark);
  if (reading.problem == Problem::none) {
    return reading.value;
  }
  if (reading.problem == Problem::inexact) {
    source.fail(text, quote(text) + " cannot be held exactly; a double has 53 significant bits");
  }
  if (reading.problem == Problem::too_large) {
    source.fail(text, quote(text) + " is too large; a double ends near 1.8e308");
  }
  if (is_elision(text)) {
    source.fail(text, quote(text) +
                          " stands for values that the printout left out; print the whole tensor, "
                          "as with tolist(), or save it as .npy");
  }
  source.fail(text, quote(text) + " is not a number; numbers look like 7, -0.5, 1e-3 or 0x7F");
}

std::optional<double> try_fraction(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  if (text.size() > kLongest || text.find_first_of("/^*") == std::string_view::npos ||
      contains(trim(text), '\n')) {
    return std::nullopt;
  }
  const std::size_t slash = text.find('/');
  const std::optional<double> above = try_power(text.substr(0, slash));
  const std::optional<double> below =
      slash == std::string_view::npos ? 1 : try_power(text.substr(slash + 1));
  return above && below && std::isfinite(*above / *below) ? std::optional(*above / *below)
                                                          : std::nullopt;
}

bool starts_like_number(std::string_view text) {
  text = without_sign(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
  }
  return !text.empty() && is_digit(text.front());
}

bool has_leading_zero(std::string_view text) {
  text = without_sign(text);
  return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
}

bool is_elision(std::string_view text) { return is_one_of(text, {"...", "..", "…", "⋮", "⋯"}); }

}  // namespace zeropoint::io::text
