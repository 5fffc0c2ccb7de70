// Small floats as formats, and the steps of a cast, which the block formats share.

#include <cmath>

#include "base/message.hpp"
#include "numbers/format.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint::numbers {
namespace {

Step overflow_step(const Quantity& value, const Cast& done, const SmallFloat& format) {
  const double result = format.value_of(done.code);
  const std::string beyond =
      std::isinf(value.value)
          ? std::string("Infinity is")
          : concat("Rounding gives ", static_cast<float>(done.rounded * done.spacing),
                   ", which is");
  Step step =
      steps::make_step("overflow", "Overflow", "", {}, steps::float32("v", result),
                       std::isfinite(result) ? "The cast saturates, so the largest value is stored."
                       : std::isinf(result)  ? "The cast does not saturate, so it gives infinity."
                                             : "The cast does not saturate, and gives NaN.");
  step.event = std::isnan(result) ? "nan" : "clamped";
  step.note = concat(beyond, " beyond the largest value, ", format.largest(), ".");
  if (std::isnan(result) && format.specials != Specials::ieee) {
    step.note += concat(" ", format.name, " has no infinity.");
  }
  return step;
}

void add_cast_steps(const Quantity& value, const Cast& done, const SmallFloat& format, Steps& all) {
  using steps::make_step;
  if (std::isnan(value.value)) {
    all.push_back(make_step(
        "overflow", "No number", "", {}, steps::float32("v", format.value_of(done.code)),
        format.specials == Specials::none ? concat(format.name, " has no NaN, so a zero stands in.")
                                          : "NaN stays NaN."));
    all.back().event = "nan";
    return;
  }
  if (std::isfinite(value.value)) {
    const Quantity spacing = steps::real("u", done.spacing);
    const auto power = static_cast<float>(power_of_two(done.exponent));
    all.push_back(
        make_step("spacing", "Find the spacing", concat("2^({0} − ", format.mantissa_bits, ")"),
                  {steps::integer("E", done.exponent)}, spacing,
                  std::fabs(value.value) < power
                      ? concat("Below ", power, " the values are subnormal, and come no closer.")
                      : concat("From ", power, " to twice that there are ",
                               1 << format.mantissa_bits, " evenly spaced values.")));
    all.push_back(make_step("count", "Count the spacings", "{0} / {1}", {value, spacing},
                            steps::real("n", std::copysign(done.steps, value.value)),
                            "The spacing is a power of two, so this is exact."));
    all.push_back(steps::round_step(Quantity(all.back().result),
                                    std::copysign(done.rounded, value.value), Ties::to_even));
    if (!done.overflows) {
      all.push_back(make_step("level", "The nearest value", "{0} × {1}",
                              {all.back().result, spacing},
                              steps::float32("v", format.value_of(done.code)),
                              concat("This is a value of ", format.name, ".")));
      return;
    }
  }
  if (done.overflows) {
    all.push_back(overflow_step(value, done, format));
  }
}

Encoding lay_out_floats(const Format& format, const EncodedTensor& tensor) {
  Encoding encoding = codes_of(format, tensor.shape, {});
  if (tensor.tensor_scale) {
    encoding.constant(kScale, *tensor.tensor_scale);
    encoding.scale_codes();
  }
  return encoding;
}

void quantize_floats(Block& block) {
  const SmallFloat& format = *block.format.code.format;
  const std::optional<double>& scale = block.tensor.tensor_scale;
  for (std::size_t at = 0; at < block.values.size(); ++at) {
    const float value = block.values[at];
    Steps* const told = block.steps_at(at);
    block.patterns[at] =
        scale ? cast_quotient(value, static_cast<float>(*scale), format, block.recipe.cast, told)
        : told != nullptr ? cast_value(steps::float32("x", value), format, block.recipe.cast, told)
                          : cast(value, format, block.recipe.cast).code;
  }
}

}  // namespace

Format float_format(const SmallFloat& element, std::string_view title,
                    std::span<const Recipe> recipes) {
  const auto bits = static_cast<unsigned>(element.bits());
  return {.name = element.name,
          .title = title,
          .code = Element::of(element),
          .stored_bits = bits == 6 ? 8 : bits,
          .lay_out = lay_out_floats,
          .quantize = recipes.empty() ? nullptr : quantize_floats,
          .recipes = recipes,
          .takes_any_value = true};
}

Encoding codes_of(const Format& format, const Shape& shape, Tiles groups, std::size_t part) {
  const auto in_bytes = [step = format.stored_bits, bits = format.code.bits](std::size_t flat) {
    return Place{{std::uint64_t{flat} * step, bits}};
  };
  return {shape, std::move(groups), format.code, part,
          format.has_free_blocks ? Locate(high_nibble_first) : Locate(in_bytes)};
}

float largest_magnitude(std::span<const float> values, Steps* steps) {
  float largest = 0;
  for (const float value : values) {
    largest = std::isnan(value) || std::fabs(value) > largest ? std::fabs(value) : largest;
  }
  if (steps != nullptr) {
    steps->push_back(steps::make_step(
        "max", "The largest magnitude", "", {}, steps::float32("a", largest),
        concat("Of the block's ", count_of(values.size(), "value"), ", this one sets the scale.")));
  }
  return largest;
}

std::uint32_t cast_value(const Quantity& value, const SmallFloat& format, CastRule rule,
                         Steps* steps) {
  const Cast done = cast(static_cast<float>(value.value), format, rule);
  if (steps != nullptr) {
    add_cast_steps(value, done, format, *steps);
  }
  return done.code;
}

std::uint32_t cast_quotient(float value, float divisor, const SmallFloat& format, CastRule rule,
                            Steps* steps) {
  if (steps == nullptr) {
    return cast(value / divisor, format, rule).code;
  }
  const Quantity quotient = steps::float32("w", value / divisor);
  steps->push_back(steps::make_step("divide", "Divide by the scale", "{0} / {1}",
                                    {steps::float32("x", value), steps::float32("s", divisor)},
                                    quotient,
                                    concat("This is what is cast to ", format.name, ".")));
  return cast_value(quotient, format, rule, steps);
}

void add_bits_step(const Element& element, std::uint32_t pattern, Steps* steps) {
  if (steps == nullptr) {
    return;
  }
  const Quantity code = steps::integer("q", element.code_of(pattern));
  steps->push_back(steps::make_step(
      "bits", "The bits", "{0}", {code},
      {"bits", code.value, Precision::integer, pattern_text(element, pattern)},
      element.format != nullptr
          ? concat("The sign, the exponent and the mantissa make the code ", code.text, ".")
          : concat("The code ", code.text, " takes ", element.bits, " bits.")));
}

}  // namespace zeropoint::numbers
