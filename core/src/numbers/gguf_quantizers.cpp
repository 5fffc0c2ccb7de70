// How ggml chooses a block's scale and codes. The codes come from the float32 scale, which only
// afterwards is rounded to the float16 that is stored.

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "numbers/gguf_blocks.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint::numbers::gguf {
namespace {

using steps::float32;
using steps::make_step;

/// Where this would be infinite, ggml's codes are undefined, and the stored scale is 0 anyway.
float finite_or_zero(float reciprocal) { return std::isfinite(reciprocal) ? reciprocal : 0; }

/// The steps to the stored scale. `pattern` and `operands` say how the exact one came about.
void tell_scale(Steps& told, const std::string& pattern, std::vector<Quantity> operands,
                float scale, std::uint32_t stored, const char* reason) {
  told.push_back(make_step("exact_scale", "Choose the scale", pattern, std::move(operands),
                           float32("d", scale), reason));
  told.push_back(make_step("scale", "Store the scale", "float16({0})", {told.back().result},
                           float32("s", kFloat16.value_of(stored)),
                           "The codes are chosen with d, and read back with this."));
  if (std::isinf(told.back().result.value)) {
    told.back().event = "clamped";
    told.back().note = "It is too large for a float16, so the block is lost.";
  }
}

/// The steps of `value` on its way to `count` steps of the scale.
void tell_count(Steps& told, const char* pattern, float value, float scale, float origin,
                float count) {
  told.push_back(make_step("divide", "Divide by the scale", pattern,
                           {float32("x", value), float32("d", scale), float32("m", origin)},
                           float32("w", count),
                           scale == 0 ? "The scale is 0, and so its reciprocal is taken to be 0."
                                      : "This counts the steps of the scale."));
}

/// Adds `shift`, which ends in a half, and drops the fraction.
std::uint32_t truncate(const Block& block, float count, float shift, Steps* told) {
  const Range range = block.format.code.codes();
  const float whole = std::trunc(count + shift);
  // A block that spans more than float32 has counts that are NaN.
  const auto code =
      static_cast<std::int32_t>(whole > 0 ? std::min(whole, static_cast<float>(range.max)) : 0);
  if (told != nullptr) {
    told->push_back(make_step("round", "Round", concat("trunc({0} + ", shift, ")"),
                              {told->back().result}, steps::integer("r", whole),
                              shift > 1 ? "This adds the zero point, and rounds with ties going up."
                                        : "This rounds, with ties going up."));
    told->back().event = count - std::floor(count) == 0.5F ? "tie" : "";
    told->push_back(steps::clamp_step(Quantity(told->back().result), range, code));
  }
  return static_cast<std::uint32_t>(code);
}

}  // namespace

void quantize_around_zero(Block& block) {
  const auto half = static_cast<float>(1U << (block.format.code.bits - 1));
  float extreme = block.recipe.has_unsigned_zero ? 0 : block.values.front();
  for (const float value : block.values) {
    extreme = std::fabs(value) > std::fabs(extreme) ? value : extreme;
  }
  const float scale = extreme / -half;
  block.scale = cast(scale, kFloat16).code;
  if (Steps* const told = block.steps) {
    told->push_back(make_step("max", "The extreme value", "", {}, float32("a", extreme),
                              "It is the first of the largest magnitude, with its sign."));
    tell_scale(*told, concat("{0} / −", half), {float32("a", extreme)}, scale, block.scale,
               "The codes reach one step further below the zero point than above it, so the scale "
               "takes the sign that puts the extreme value there.");
  }
  const float reciprocal = finite_or_zero(1 / scale);
  for (std::size_t at = 0; at < block.values.size(); ++at) {
    const float count = block.values[at] * reciprocal;
    if (Steps* const told = block.steps_at(at)) {
      tell_count(*told, "{0} × (1 / {1})", block.values[at], scale, 0, count);
    }
    block.patterns[at] = truncate(block, count, half + 0.5F, block.steps_at(at));
  }
}

void quantize_from_minimum(Block& block) {
  const std::int32_t top = block.format.code.codes().max;
  const float least = *std::min_element(block.values.begin(), block.values.end());
  const float greatest = *std::max_element(block.values.begin(), block.values.end());
  const float scale = (greatest - least) / static_cast<float>(top);
  block.scale = cast(scale, kFloat16).code;
  block.offset = cast(least, kFloat16).code;
  if (Steps* const told = block.steps) {
    const std::vector ends = {float32("m", least), float32("max", greatest)};
    told->push_back(make_step("min", "The least value", "", {}, ends[0],
                              "It gets the code 0, and is stored as a float16."));
    told->push_back(make_step("max", "The greatest value", "", {}, ends[1],
                              concat("It gets the code ", top, ".")));
    tell_scale(*told, concat("({1} − {0}) / ", top), ends, scale, block.scale,
               "The grid spans just the block, and need not hold zero.");
  }
  const float reciprocal = finite_or_zero(1 / scale);
  for (std::size_t at = 0; at < block.values.size(); ++at) {
    const float count = (block.values[at] - least) * reciprocal;
    if (Steps* const told = block.steps_at(at)) {
      tell_count(*told, "({0} − {2}) × (1 / {1})", block.values[at], scale, least, count);
    }
    block.patterns[at] = truncate(block, count, 0.5F, block.steps_at(at));
  }
}

void quantize_to_bytes(Block& block) {
  const float largest = largest_magnitude(block.values, block.steps);
  const float scale = largest / INT8_MAX;
  block.scale = cast(scale, kFloat16).code;
  if (Steps* const told = block.steps) {
    tell_scale(*told, "{0} / 127", {float32("a", largest)}, scale, block.scale,
               "The largest magnitude gets the code 127 or −127.");
  }
  const float reciprocal = finite_or_zero(1 / scale);
  for (std::size_t at = 0; at < block.values.size(); ++at) {
    const float count = block.values[at] * reciprocal;
    const float rounded = std::round(count);
    block.patterns[at] = static_cast<std::uint8_t>(static_cast<std::int32_t>(rounded));
    if (Steps* const told = block.steps_at(at)) {
      tell_count(*told, "{0} × (1 / {1})", block.values[at], scale, 0, count);
      told->push_back(
          steps::round_step(Quantity(told->back().result), rounded, Ties::away_from_zero));
    }
  }
}

void quantize_mxfp4(Block& block) {
  const float largest = largest_magnitude(block.values, block.steps);
  // The logarithm is a float32, so just below a power of two it is already whole.
  const auto logarithm = static_cast<float>(std::log2(double{largest}));
  const auto exponent = static_cast<int>(std::max(std::floor(logarithm) - 2, -127.0F));
  block.scale = static_cast<std::uint32_t>(exponent + kFinitePower.bias);
  const auto scale = static_cast<float>(power_of_two(exponent));
  if (Steps* const told = block.steps) {
    told->push_back(make_step("exponent", "Choose the exponent",
                              block.scale == 0 ? "" : "floor(log2({0})) − 2", {told->back().result},
                              steps::integer("k", exponent),
                              "The largest value lands from 4 to 8, where it may be clamped."));
    told->push_back(
        make_step("scale", "The scale", "2^({0})", {told->back().result}, float32("s", scale),
                  concat("It is stored as the byte k + 127, which is ", block.scale, ".")));
  }
  for (std::size_t at = 0; at < block.values.size(); ++at) {
    const auto distance = [&](float level) { return std::fabs(level * scale - block.values[at]); };
    const auto nearest =
        std::min_element(kMxfp4Levels.begin(), kMxfp4Levels.end(),
                         [&](float a, float b) { return distance(a) < distance(b); });
    block.patterns[at] = static_cast<std::uint32_t>(nearest - kMxfp4Levels.begin());
    if (Steps* const told = block.steps_at(at)) {
      const bool is_tie = std::any_of(nearest, kMxfp4Levels.end(), [&](float level) {
        return level != *nearest && distance(level) == distance(*nearest);
      });
      told->push_back(make_step(
          "level", "The nearest level", "nearest({0} / {1})",
          {float32("x", block.values[at]), float32("s", scale)}, float32("v", *nearest),
          is_tie ? "It is halfway between two. ggml takes the one nearer zero, where torchao takes "
                   "the one with an even code."
                 : "The levels are those of float4_e2m1fn."));
      told->back().event = is_tie ? "tie" : "";
    }
  }
}

}  // namespace zeropoint::numbers::gguf
