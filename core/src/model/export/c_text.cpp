#include "model/export/c_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

namespace zeropoint::model::exports {
namespace {

std::string float_literal(double number, bool is_double) {
  if (!std::isfinite(number)) {
    return std::isnan(number) ? "NAN" : number < 0 ? "-INFINITY" : "INFINITY";
  }
  std::array<char, 32> digits{};
  const int length = std::snprintf(digits.data(), digits.size(), "%a", number);
  std::string literal(digits.data(), static_cast<std::size_t>(length));
  std::replace(literal.begin(), literal.end(), ',', '.');  // the locale's decimal mark
  return is_double ? literal : literal + 'f';
}

}  // namespace

std::string c_type(io::ElementType type) {
  if (io::traits_of(type).kind == 'f') {
    return type == io::ElementType::float64 ? "double" : "float";
  }
  return concat(io::traits_of(type).kind == 'i' ? "int" : "uint", 8 * width_of(type), "_t");
}

std::string literal_of(const Array& array, const Elements& elements, std::size_t flat) {
  if (io::traits_of(array.type).kind == 'f') {
    return float_literal(elements.number(flat), array.type == io::ElementType::float64);
  }
  // C has no negative literals, and the lowest integers have no positive counterpart.
  const auto number = static_cast<std::int64_t>(elements.bits(flat));
  if (array.type == io::ElementType::int32 && number == INT32_MIN) {
    return "INT32_MIN";
  }
  if (array.type == io::ElementType::int64 && number == INT64_MIN) {
    return "INT64_MIN";
  }
  const bool is_wide_unsigned = io::traits_of(array.type).kind == 'u' && width_of(array.type) >= 4;
  return elements.text(flat) + (is_wide_unsigned ? "u" : "");
}

void write_initializer(TextOutput& output, const Array& array, const Elements& elements) {
  const std::size_t per_line = io::traits_of(array.type).kind == 'f' ? 4
                               : width_of(array.type) == 1           ? 16
                                                                     : 8;
  output.write("{");
  for (std::size_t flat = 0; flat < elements.size(); ++flat) {
    output.write(flat % per_line == 0 ? "\n  " : " ", literal_of(array, elements, flat), ",");
  }
  output.write("\n};\n");
}

}  // namespace zeropoint::model::exports
