#include "steps/step_builder.hpp"

#include <cmath>
#include <iterator>

#include "affine/modes.hpp"
#include "base/message.hpp"
#include "kernels/scalar/reference.hpp"

namespace zeropoint::steps {
namespace {

/// Whether a negative number can follow this text without brackets.
bool opens_expression(std::string_view text) {
  return text.empty() || text.ends_with('(') || text.ends_with(", ");
}

}  // namespace

Quantity integer(std::string_view symbol, double value) {
  return {std::string(symbol), value + 0.0, Precision::integer, format_number(value)};
}

Quantity float32(std::string_view symbol, double value) {
  const auto narrow = static_cast<float>(value);
  return {std::string(symbol), narrow, Precision::float32, format_number(narrow)};
}

Quantity float64(std::string_view symbol, double value) {
  return {std::string(symbol), value, Precision::float64, format_number(value)};
}

Quantity real(std::string_view symbol, double value) {
  return static_cast<float>(value) == value ? float32(symbol, value) : float64(symbol, value);
}

Step make_step(std::string_view id, std::string_view title, std::string_view pattern,
               std::vector<Quantity> operands, Quantity result, std::string explanation) {
  Step step;
  step.id = id;
  step.title = title;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '{') {
      step.formula += pattern[i];
      step.worked += pattern[i];
      continue;
    }
    const Quantity& operand = operands.at(pattern[i + 1] - '0');
    const bool needs_brackets = operand.text.starts_with('-') && !opens_expression(step.worked);
    step.formula += operand.symbol;
    step.worked += needs_brackets ? "(" + operand.text + ")" : operand.text;
    i += 2;
  }
  step.operands = std::move(operands);
  step.result = std::move(result);
  step.explanation = std::move(explanation);
  return step;
}

Step round_step(const Quantity& value, double rounded, Ties ties) {
  Step step = make_step("round", "Round", "round({0})", {value}, integer("r", rounded),
                        value.value == rounded
                            ? concat(value.text, " is whole already, so nothing is lost here.")
                            : concat("The nearest whole number to ", value.text, " is ", rounded,
                                     "; the rest is lost."));
  const double past_half = std::fabs(std::fabs(value.value - rounded) - 0.5);
  const double few_ulps = std::fabs(value.value) * 0x1p-22;
  if (past_half == 0) {
    const bool to_even = ties == Ties::to_even;
    const double other =
        kernels::reference::round(value.value, to_even ? Ties::away_from_zero : Ties::to_even);
    step.event = "tie";
    step.explanation =
        concat(value.text, " is exactly halfway, and ties go ",
               to_even ? "to the even neighbour: " : "away from zero: ", rounded, ".");
    if (other != rounded) {
      step.note =
          concat("A rule that sends ties ", to_even ? "away from zero" : "to the even neighbour",
                 " gives ", other, ".");
    }
  } else if (past_half <= few_ulps && few_ulps < 0.25) {
    step.event = "near-tie";
    step.note =
        "This is within a float32 rounding error of a tie, so a rule that orders the "
        "arithmetic differently may land on the other side.";
  }
  return step;
}

Step shift_step(const Quantity& value, const Quantity& zero_point, Quantity shifted) {
  const bool is_early = value.precision != Precision::integer;
  return make_step(
      "shift", "Add the zero point", "{0} + {1}", {value, zero_point}, std::move(shifted),
      concat("Real zero is stored as ", zero_point.text, ", so everything moves by that much",
             is_early ? ", here before rounding." : "."));
}

Step clamp_step(const Quantity& value, Range range, std::int32_t code) {
  const bool fits = value.value == code;
  Step step =
      make_step("clamp", "Clamp", "clamp({0}, {1}, {2})",
                {value, integer("lo", range.min), integer("hi", range.max)}, integer("q", code),
                fits ? concat(value.text, " lies within ", range, ", so it is the code.")
                     : concat(value.text, " lies outside ", range,
                              ", so the nearest end is stored: ", code, "."));
  step.event = fits ? "" : "clamped";
  return step;
}

Quantity zero_point_of(const Params& params, std::size_t group) {
  const double zero_point = params.zero_points()[group];
  return params.has_float_zero_point() ? float32("z", zero_point) : integer("z", zero_point);
}

Step dequantize_step(std::int32_t code, const Params& params, const Rule& rule, std::size_t group) {
  const Dequantizing kind = affine::dequantize_kind(params, rule);
  const double scale = affine::dequantize_scale(params.scales()[group], kind);
  const Quantity value =
      float32("y", kernels::reference::dequantize(
                       code, scale, affine::dequantize_zero_point(params, group), kind)
                       .value);
  Step step = make_step("dequantize", "Dequantize", "({0} − {1}) × {2}",
                        {integer("q", code), zero_point_of(params, group), real("s", scale)}, value,
                        concat("The code ", code, " stands for ", value.text,
                               ", which is what printing a quantized tensor shows."));
  if (kind == Dequantizing::double_product) {
    step.note = concat("Per channel, ", rule.title, " multiplies in double precision.");
  }
  return step;
}

void append_steps(Steps& steps, Steps more) {
  steps.insert(steps.end(), std::make_move_iterator(more.begin()),
               std::make_move_iterator(more.end()));
}

}  // namespace zeropoint::steps
