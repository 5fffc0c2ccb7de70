#include "numbers/encoding.hpp"

#include <cmath>
#include <utility>

#include "base/message.hpp"

namespace zeropoint::numbers {

double Element::value_of(std::uint64_t pattern) const {
  switch (kind) {
    case Kind::natural: return static_cast<double>(pattern);
    case Kind::integer:
      return static_cast<double>(static_cast<std::int64_t>(pattern << (64 - bits)) >> (64 - bits));
    case Kind::small_float: return format->value_of(static_cast<std::uint32_t>(pattern));
    case Kind::table: return table[pattern];
    default:
      return bits == 64 ? __builtin_bit_cast(double, pattern)
                        : __builtin_bit_cast(float, static_cast<std::uint32_t>(pattern));
  }
}

std::int32_t Element::code_of(std::uint64_t pattern) const {
  return kind == Kind::integer ? static_cast<std::int32_t>(value_of(pattern))
                               : static_cast<std::int32_t>(pattern);
}

Range Element::codes() const {
  const std::int32_t least = kind == Kind::integer ? -(1 << (bits - 1)) : 0;
  return {least, least + (1 << bits) - 1};
}

std::vector<float> Element::levels() const {
  std::vector<float> all(std::size_t{1} << bits);
  for (std::size_t pattern = 0; pattern < all.size(); ++pattern) {
    all[pattern] = static_cast<float>(value_of(pattern));
  }
  return all;
}

Locate in_order(unsigned bits, std::uint64_t first_byte) {
  return [=](std::size_t index) {
    return Place{{8 * first_byte + std::uint64_t{index} * bits, bits}};
  };
}

Encoding::Encoding(Shape lengths, Tiles tiles, Element element, std::size_t part, Locate locate)
    : shape(std::move(lengths)), groups(std::move(tiles)) {
  stored(kCode, element, part, std::move(locate), 1);
}

std::size_t Encoding::constant(const Role& role, double value) {
  terms.push_back({.role = &role, .operation = Operation::constant, .constant = value});
  return terms.size() - 1;
}

std::size_t Encoding::stored(const Role& role, Element element, std::size_t part, Locate locate,
                             std::size_t run) {
  terms.push_back({.role = &role,
                   .operation = Operation::stored,
                   .element = element,
                   .part = part,
                   .locate = std::move(locate),
                   .run = run});
  return terms.size() - 1;
}

std::size_t Encoding::stored_by_group(const Role& role, Element element, std::size_t part,
                                      Locate locate) {
  return stored(
      role, element, part,
      [tiles = groups, by_group = std::move(locate)](std::size_t flat) {
        return by_group(tiles.group_of(flat));
      },
      groups.run());
}

std::size_t Encoding::compute(const Role& role, std::size_t left, Operation operation,
                              std::size_t right, const SmallFloat* narrowed_to) {
  terms.push_back({.role = &role,
                   .operation = operation,
                   .left = left,
                   .right = right,
                   .narrowed_to = narrowed_to});
  return terms.size() - 1;
}

std::size_t Encoding::scale_codes(const Role& role, const SmallFloat* narrowed_to) {
  const std::optional<std::size_t> zero_point = find(kZeroPoint);
  const std::size_t centred =
      zero_point ? compute(kCentred, 0, Operation::subtract, *zero_point) : 0;
  return compute(role, centred, Operation::multiply, find(kScale).value_or(0), narrowed_to);
}

std::optional<std::size_t> Encoding::find(const Role& role) const {
  for (std::size_t position = terms.size(); position-- > 0;) {
    if (terms[position].role->id == role.id) {
      return position;
    }
  }
  return std::nullopt;
}

double apply(const Term& term, double left, double right) {
  // A double has so many more digits that rounding its result gives that of float32 arithmetic.
  const double exact = term.operation == Operation::add        ? left + right
                       : term.operation == Operation::subtract ? left - right
                       : term.operation == Operation::multiply ? left * right
                       : term.operation == Operation::divide   ? left / right
                                                               : std::fmod(left, right);
  const auto result = static_cast<float>(exact);
  return term.narrowed_to != nullptr ? rounded_to(result, *term.narrowed_to) : result;
}

std::uint64_t pattern_of(const Element& element, std::int64_t code) {
  const Range range = element.codes();
  if (code < range.min || code > range.max) {
    fail("the code ", code, " is not valid: these go from ", range);
  }
  return static_cast<std::uint64_t>(code) & ((1U << element.bits) - 1);
}

std::uint64_t with_bit_flipped(const Element& element, std::uint64_t pattern, int bit) {
  if (static_cast<unsigned>(bit) >= element.bits) {
    fail("bit ", bit, " is not valid: those of these codes are 0 to ", element.bits - 1);
  }
  return pattern ^ 1U << static_cast<unsigned>(bit);
}

std::string pattern_text(const Element& element, std::uint64_t pattern) {
  const SmallFloat* const format = element.format;
  std::string text;
  for (auto bit = static_cast<int>(element.bits); bit-- > 0;) {
    text += (pattern >> bit & 1U) != 0 ? '1' : '0';
    if (format != nullptr && !format->is_power() &&
        (bit == format->mantissa_bits || bit + 1 == format->bits())) {
      text += ' ';
    }
  }
  return text;
}

}  // namespace zeropoint::numbers
