#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <zeropoint/numbers.hpp>

// std::to_chars would do this, but Emscripten 3.1 lacks it for floating point, and the text has to
// be the same in every build.

namespace zeropoint {
namespace {

/// The number 0.DIGITS × 10^point.
struct Decimal {
  std::string digits;
  int point = 0;
};

Decimal round_to_digits(double magnitude, int count) {
  std::array<char, 800> printed{};
  std::snprintf(printed.data(), printed.size(), "%.*e", count - 1, magnitude);
  Decimal decimal;
  const char* cursor = printed.data();
  // Keeping digits alone drops the decimal mark of any locale.
  for (; *cursor != 'e'; ++cursor) {
    if (*cursor >= '0' && *cursor <= '9') {
      decimal.digits += *cursor;
    }
  }
  decimal.point = static_cast<int>(std::strtol(cursor + 1, nullptr, 10)) + 1;
  decimal.digits.erase(decimal.digits.find_last_not_of('0') + 1);
  return decimal;
}

/// Where the digits and the power of ten are both exact doubles, one operation rounds them rightly.
std::optional<double> nearest_double(const std::string& digits, int exponent) {
  if (digits.size() > 15 || std::abs(exponent) > 22) {
    return std::nullopt;
  }
  double whole = 0;
  for (const char digit : digits) {
    whole = whole * 10 + (digit - '0');
  }
  double power = 1;
  for (int i = 0; i < std::abs(exponent); ++i) {
    power *= 10;
  }
  return exponent < 0 ? whole / power : whole * power;
}

/// Whether a double is so near the midpoint of two floats that rounding it again could go wrong.
bool is_float_tie(double value) {
  return static_cast<float>(std::nextafter(value, 0.0)) !=
         static_cast<float>(std::nextafter(value, 2 * value));
}

template <class T>
T read_back(const Decimal& decimal) {
  const int exponent = decimal.point - static_cast<int>(decimal.digits.size());
  // strtod works in software quadruple precision in wasm, and a page formats hundreds of numbers.
  const std::optional<double> nearest = nearest_double(decimal.digits, exponent);
  if (nearest && (std::is_same_v<T, double> || !is_float_tie(*nearest))) {
    return static_cast<T>(*nearest);
  }
  const std::string text = decimal.digits + "e" + std::to_string(exponent);
  if constexpr (std::is_same_v<T, float>) {
    return std::strtof(text.c_str(), nullptr);
  } else {
    return std::strtod(text.c_str(), nullptr);
  }
}

std::string positional(const Decimal& decimal) {
  if (decimal.point <= 0) {
    return "0." + std::string(-decimal.point, '0') + decimal.digits;
  }
  const auto point = static_cast<std::size_t>(decimal.point);
  if (decimal.digits.size() <= point) {
    return decimal.digits + std::string(point - decimal.digits.size(), '0');
  }
  return decimal.digits.substr(0, point) + "." + decimal.digits.substr(point);
}

std::string scientific(const Decimal& decimal) {
  const int exponent = decimal.point - 1;
  return positional({decimal.digits, 1}) + (exponent < 0 ? "e" : "e+") + std::to_string(exponent);
}

template <class Magnitude>
std::string with_sign(double value, Magnitude format_magnitude) {
  if (std::isnan(value)) {
    return "nan";
  }
  if (value == 0) {
    return "0";
  }
  const std::string sign = value < 0 ? "-" : "";
  return sign + (std::isinf(value) ? "inf" : format_magnitude(std::fabs(value)));
}

template <class T>
std::string shortest(double magnitude) {
  // Whole numbers are often codes, which must not have their last digits replaced by zeros.
  if (magnitude < 1e15 && magnitude == std::floor(magnitude)) {
    return std::to_string(static_cast<long long>(magnitude));
  }
  // If fewer than digits10 digits identify a normal number, that many give the same, and zeros.
  using Limits = std::numeric_limits<T>;
  const int fewest = magnitude < Limits::min() ? 1 : Limits::digits10;
  Decimal decimal;
  for (int count = fewest; count <= Limits::max_digits10; ++count) {
    decimal = round_to_digits(magnitude, count);
    if (read_back<T>(decimal) == magnitude) {
      break;
    }
  }
  return decimal.point > -6 && decimal.point <= 15 ? positional(decimal) : scientific(decimal);
}

}  // namespace

std::string format_number(float value) { return with_sign(value, shortest<float>); }

std::string format_number(double value) { return with_sign(value, shortest<double>); }

std::string format_exact(double value) {
  constexpr int kMostDigitsOfADouble = 767;
  return with_sign(value, [](double magnitude) {
    return positional(round_to_digits(magnitude, kMostDigitsOfADouble));
  });
}

}  // namespace zeropoint
