// MX and NVFP4: blocks of small floats, whose shared scale is a small float too.

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/float_bits.hpp"
#include "base/message.hpp"
#include "numbers/format.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint::numbers {
namespace {

constexpr CastRule kSaturating = {Overflow::saturate};
constexpr std::uint32_t kNanScale = 255;

struct Power {
  int exponent;
  /// In terms of the largest magnitude {0}, the top exponent {1} and the largest level {2}.
  const char* formula;
  const char* reason;
};

Power choose_power(float largest, const SmallFloat& element, PowerRule rule) {
  const std::uint32_t bits = bits_of_float(largest);
  const int below = exponent_of(largest) - element.top_exponent();
  switch (rule) {
    case PowerRule::floor:
      return {below, "floor(log2({0})) − {1}",
              "The largest value lands in the format's top power of two, where it may be clamped."};
    case PowerRule::ceil:
      return {below + ((bits & 0x7FFFFFU) != 0 ? 1 : 0), "ceil(log2({0})) − {1}",
              "Nothing is clamped, but the format's top values go unused."};
    case PowerRule::even:
      return {static_cast<int>((bits + (1U << (22 - element.mantissa_bits))) >> 23U) - 127 -
                  element.top_exponent(),
              "floor(log2(rounded({0}))) − {1}",
              "The largest value is first rounded to the format's mantissa."};
    default: {
      // The logarithm is a float32, so just above a power of two it is still whole.
      const auto logarithm = static_cast<float>(std::log2(double{largest / element.largest()}));
      return {static_cast<int>(std::clamp(std::ceil(logarithm), -127.0F, 127.0F)),
              "ceil(log2({0} / {2}))", "This is the least power of two that clamps nothing."};
    }
  }
}

void quantize_mx(Block& block) {
  const SmallFloat& element = *block.format.code.format;
  const bool is_rceil = block.recipe.power == PowerRule::rceil;
  const float largest = largest_magnitude(block.values, block.steps);
  const bool has_nan = std::isnan(largest);
  const Power power = choose_power(has_nan ? 0 : largest, element, block.recipe.power);
  const int exponent = std::max(power.exponent, -kE8M0.bias);
  block.scale = has_nan ? kNanScale : static_cast<std::uint32_t>(exponent + kE8M0.bias);
  // At the least scale, torchao divides by another number than it later multiplies by.
  const float divisor = has_nan            ? HUGE_VALF
                        : block.scale != 0 ? static_cast<float>(power_of_two(exponent))
                        : is_rceil         ? 1
                                           : FLT_MIN;
  if (Steps* const told = block.steps) {
    const Quantity chosen = steps::integer("k", exponent);
    if (!has_nan) {
      told->push_back(steps::make_step(
          "exponent", "Choose the exponent", block.scale == 0 ? "" : power.formula,
          {told->back().result, steps::integer("e_max", element.top_exponent()),
           steps::float32("v_max", element.largest())},
          chosen, block.scale == 0 ? "This is the least that its byte can hold." : power.reason));
    }
    told->push_back(steps::make_step(
        "scale", "The scale", has_nan ? "" : "2^({0})", {chosen},
        steps::float32("s", kE8M0.value_of(block.scale)),
        has_nan ? "The block has a NaN, so its scale is the byte 255 and all of it is NaN."
                : concat("It is stored as the byte k + 127, which is ", block.scale, ".")));
  }
  for (std::size_t at = 0; at < block.values.size(); ++at) {
    block.patterns[at] =
        cast_quotient(block.values[at], divisor, element, kSaturating, block.steps_at(at));
  }
}

void quantize_nvfp4(Block& block) {
  constexpr float kLeastScale = 0x1p-6F;
  const auto tensor_scale = static_cast<float>(block.tensor.tensor_scale.value_or(1));
  const float largest = largest_magnitude(block.values, block.steps);
  const float wanted =
      std::clamp(largest / kE2M1.largest() / tensor_scale, kLeastScale, kE4M3.largest());
  block.scale = cast(wanted, kE4M3).code;
  const auto own = static_cast<float>(kE4M3.value_of(block.scale));
  if (Steps* const told = block.steps) {
    const Quantity t = steps::float32("t", tensor_scale);
    told->push_back(steps::make_step(
        "block_scale", "The block's scale", "float8(clamp({0} / 6 / {1}, 2^-6, 448))",
        {told->back().result, t}, steps::float32("d", own),
        "It is a float8_e4m3fn, and so fits the block more closely than a power of two would."));
    told->push_back(steps::make_step("scale", "The scale", "{0} × {1}", {t, told->back().result},
                                     steps::float32("s", tensor_scale * own),
                                     "The tensor's scale brings every block's within float8."));
  }
  const float reciprocal = 1 / tensor_scale / own;
  for (std::size_t at = 0; at < block.values.size(); ++at) {
    const float value = block.values[at];
    Steps* const told = block.steps_at(at);
    if (!block.recipe.inverts_first) {
      block.patterns[at] = cast_quotient(value, tensor_scale * own, kE2M1, kSaturating, told);
    } else if (told == nullptr) {
      block.patterns[at] = cast(value * reciprocal, kE2M1).code;
    } else {
      const Quantity product = steps::float32("w", value * reciprocal);
      told->push_back(steps::make_step(
          "divide", "Divide by the scale", "{0} × (1 / {1} / {2})",
          {steps::float32("x", value), steps::float32("t", tensor_scale), steps::float32("d", own)},
          product, "The reciprocal is rounded first, which can move a value across a tie."));
      block.patterns[at] = cast_value(product, kE2M1, kSaturating, told);
    }
  }
}

Encoding lay_out_microscaled(const Format& format, const EncodedTensor& tensor) {
  Encoding encoding =
      codes_of(format, tensor.shape, Tiles::along_rows(tensor.shape, format.block_size));
  const Locate scales = in_order(8, format.code_bytes(element_count(tensor.shape)));
  if (format.tensor_scale_divisor == 0) {
    encoding.stored_by_group(kScale, Element::of(kE8M0), 0, scales);
  } else {
    const std::size_t own = encoding.stored_by_group(kBlockScale, Element::of(kE4M3), 0, scales);
    encoding.compute(kScale, encoding.constant(kTensorScale, tensor.tensor_scale.value_or(1)),
                     Operation::multiply, own);
  }
  encoding.scale_codes();
  return encoding;
}

}  // namespace

Format mx_format(std::string_view name, std::string_view title, const SmallFloat& element,
                 std::span<const Recipe> recipes) {
  Format format = float_format(element, title, recipes);
  format.name = name;
  format.block_size = 32;
  format.block_bytes = 1;
  format.lay_out = lay_out_microscaled;
  format.quantize = quantize_mx;
  return format;
}

Format nvfp4_format(std::span<const Recipe> recipes) {
  Format format = mx_format("nvfp4", "FP4 with a float8 scale for each 16", kE2M1, recipes);
  format.block_size = 16;
  format.quantize = quantize_nvfp4;
  format.tensor_scale_divisor = kE4M3.largest() * kE2M1.largest();
  format.takes_any_value = false;
  return format;
}

}  // namespace zeropoint::numbers
