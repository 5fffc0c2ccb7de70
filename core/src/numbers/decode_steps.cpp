// Follows an encoding's terms for one value, and puts each into words.

#include <cmath>

#include "base/message.hpp"
#include "numbers/encoding.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint::numbers {
namespace {

using steps::make_step;

/// "bits 4 to 7 of byte 2".
std::string place_text(const BitRun& run) {
  const int end = run.first_bit + run.count;
  const std::size_t last = run.byte + static_cast<std::size_t>((end - 1) / 8);
  std::string bytes =
      last == run.byte ? concat("byte ", run.byte)
                       : concat("bytes ", run.byte, last == run.byte + 1 ? " and " : " to ", last);
  if (run.first_bit == 0 && run.count % 8 == 0) {
    return bytes;
  }
  return run.count == 1 ? concat("bit ", run.first_bit, " of ", bytes)
                        : concat("bits ", run.first_bit, " to ", end - 1, " of ", bytes);
}

std::string where_it_lies(const StoredField& field) {
  return concat("It lies in ", place_text(field.bits.front()),
                field.tensor.empty() ? "" : " of " + field.tensor,
                field.bits.size() > 1 ? ", with its top in " + place_text(field.bits.back()) : "",
                ": ", field.pattern, ".");
}

Step small_float_step(const SmallFloat& format, std::uint32_t code, const Quantity& level) {
  const std::uint32_t size = code & (format.sign_bit() - 1);
  const std::uint32_t exponent = size >> format.mantissa_bits;
  const std::uint32_t one = 1U << format.mantissa_bits;
  if (!std::isfinite(level.value)) {
    Step step = make_step("level", "Read it as a float", "", {}, level,
                          concat("In ", format.name, " this code is kept for ",
                                 std::isnan(level.value) ? "NaN" : "infinity", "."));
    step.event = std::isnan(level.value) ? "nan" : "";
    return step;
  }
  const Quantity field = steps::integer("e", exponent);
  if (format.is_power()) {
    return make_step("level", "Read it as a float", concat("2^({0} − ", format.bias, ")"), {field},
                     level, "All of its bits are an exponent.");
  }
  const char* const sign = size == code ? "" : "−";
  const Quantity mantissa = steps::integer("f", size % one);
  if (exponent == 0) {
    return make_step("level", "Read it as a float",
                     concat(sign, "{0} / ", one, " × 2^(1 − ", format.bias, ")"), {mantissa}, level,
                     "The exponent's bits are 0, so it is subnormal, and has no leading 1.");
  }
  return make_step("level", "Read it as a float",
                   concat(sign, "(1 + {0} / ", one, ") × 2^({1} − ", format.bias, ")"),
                   {mantissa, field}, level,
                   "After the sign come the exponent e and the mantissa f.");
}

class Explanation {
 public:
  Explanation(const Encoding& encoding, Parts& parts, std::size_t flat)
      : parts_(parts), flat_(flat) {
    for (const Term& term : encoding.terms) {
      if (term.operation == Operation::stored) {
        read(term);
      } else if (term.operation == Operation::constant) {
        state(term);
      } else {
        compute(term);
      }
    }
    decoding.value = static_cast<float>(results_.back().value);
    if (decoding.steps.back().id != kValue.id) {
      decoding.steps.push_back(make_step(kValue.id, kValue.title, "{0}", {results_.back()},
                                         steps::float32(kValue.symbol, decoding.value),
                                         "There is no scale, so that is the value."));
    }
  }

  Decoding decoding;

 private:
  void read(const Term& term) {
    const Role& role = *term.role;
    const Element& element = term.element;
    const Place place = term.locate(flat_);
    const std::uint64_t pattern = parts_.read(term.part, place);
    StoredField field{.id = std::string(role.id),
                      .tensor = parts_.name(term.part),
                      .pattern = pattern_text(element, pattern),
                      .value = element.value_of(pattern)};
    for (const Bits& bits : {place.low, place.high}) {
      if (bits.count > 0) {
        field.bits.push_back({static_cast<std::size_t>(bits.first / 8),
                              static_cast<int>(bits.first % 8), static_cast<int>(bits.count)});
      }
    }
    const bool is_code = results_.empty();
    const Quantity number = is_code              ? steps::integer("q", element.code_of(pattern))
                            : element.is_whole() ? steps::integer(role.symbol, field.value)
                                                 : steps::real(role.symbol, field.value);
    decoding.steps.push_back(
        make_step(role.id, role.title, "", {}, number, std::string(role.sentence)));
    decoding.steps.back().note = where_it_lies(field);
    results_.push_back(number);
    if (is_code) {
      decoding.code = element.code_of(pattern);
      read_level(element, static_cast<std::uint32_t>(pattern));
    }
    decoding.fields.push_back(std::move(field));
  }

  void read_level(const Element& element, std::uint32_t code) {
    if (element.is_whole()) {
      return;
    }
    const Quantity level = steps::float32("v", element.value_of(code));
    decoding.steps.push_back(element.format != nullptr
                                 ? small_float_step(*element.format, code, level)
                                 : make_step("level", "Look it up", "table({0})", {results_.back()},
                                             level,
                                             concat("The code picks one of ", 1U << element.bits,
                                                    " levels, which are not evenly spaced.")));
    results_.back() = level;
  }

  void state(const Term& term) {
    const Role& role = *term.role;
    Quantity number = std::trunc(term.constant) == term.constant && role.id != kTensorScale.id
                          ? steps::integer(role.symbol, term.constant)
                          : steps::real(role.symbol, term.constant);
    if (role.id == kFixed.id) {
      number.symbol = number.text;
    } else {
      decoding.steps.push_back(
          make_step(role.id, role.title, "", {}, number, std::string(role.sentence)));
    }
    results_.push_back(std::move(number));
  }

  void compute(const Term& term) {
    const Role& role = *term.role;
    const Quantity left = results_[term.left];
    const Quantity right = results_[term.right];
    const double value = apply(term, left.value, right.value);
    const bool is_whole = left.precision == Precision::integer &&
                          right.precision == Precision::integer &&
                          term.operation != Operation::divide && role.id != kValue.id;
    const char* const pattern = term.operation == Operation::add        ? "{0} + {1}"
                                : term.operation == Operation::subtract ? "{0} − {1}"
                                : term.operation == Operation::multiply ? "{0} × {1}"
                                : term.operation == Operation::divide   ? "{0} / {1}"
                                                                        : "mod({0}, {1})";
    results_.push_back((is_whole ? steps::integer : steps::float32)(role.symbol, value));
    Step step = make_step(
        role.id, role.title,
        term.narrowed_to != nullptr ? concat(term.narrowed_to->name, "(", pattern, ")") : pattern,
        {left, right}, results_.back(), std::string(role.sentence));
    if (term.narrowed_to != nullptr) {
      step.note = concat("Its library rounds the result to ", term.narrowed_to->name, ".");
    }
    decoding.steps.push_back(std::move(step));
  }

  Parts& parts_;
  std::size_t flat_;
  /// One for each term so far.
  std::vector<Quantity> results_;
};

}  // namespace

Decoding explain(const Encoding& encoding, Parts& parts, std::size_t flat) {
  check_position(flat, encoding.shape);
  return Explanation(encoding, parts, flat).decoding;
}

}  // namespace zeropoint::numbers
