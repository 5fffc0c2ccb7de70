// NF4 and bitsandbytes' FP4: a code picks one of 16 levels from −1 to 1, which a block's largest
// magnitude scales.

#include <algorithm>
#include <array>
#include <numeric>

#include "base/float_bits.hpp"
#include "base/message.hpp"
#include "numbers/format.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint::numbers {
namespace {

constexpr std::size_t kLevelCount = 16;
using Levels = std::array<float, kLevelCount>;

/// Quantiles of the normal distribution.
constexpr Levels kNf4Levels = {-1.0F,        -0.6961928F,  -0.52507305F,  -0.3949175F,
                               -0.28444138F, -0.18477343F, -0.091050036F, 0.0F,
                               0.0795803F,   0.1609302F,   0.2461123F,    0.33791524F,
                               0.44070983F,  0.562617F,    0.72295684F,   1.0F};

/// These are not float4_e2m1fn's, and the negative half starts with +0.
constexpr Levels kFp4Levels = [] {
  constexpr std::array kTwelfths = {0.0F, 0.0625F, 8.0F, 12.0F, 4.0F, 6.0F, 2.0F, 3.0F};
  Levels levels{};
  for (std::size_t code = 0; code < kTwelfths.size(); ++code) {
    levels[code] = kTwelfths[code] / 12;
    levels[code + 8] = 0 - levels[code];
  }
  return levels;
}();

void quantize_to_levels(Block& block) {
  constexpr float kLeastScale = 1e-38F;
  const float* const levels = block.format.code.table;
  std::array<std::uint32_t, kLevelCount> rising{};
  std::iota(rising.begin(), rising.end(), 0);
  std::sort(rising.begin(), rising.end(), [&](std::uint32_t a, std::uint32_t b) {
    return levels[a] != levels[b] ? levels[a] < levels[b] : a < b;
  });
  std::array<float, kLevelCount - 1> midpoints{};
  for (std::size_t rank = 0; rank < midpoints.size(); ++rank) {
    midpoints[rank] = (levels[rising[rank]] + levels[rising[rank + 1]]) / 2;
  }

  // On a CPU, a short last block has arithmetic of its own.
  const bool is_short = block.values.size() < block.tensor.block_size;
  const float largest = largest_magnitude(block.values, block.steps);
  const float divisor = std::max(largest, kLeastScale);
  block.scale = bits_of_float(is_short ? divisor : largest);
  if (Steps* const told = block.steps) {
    told->push_back(steps::make_step("scale", "The scale", "{0}", {told->back().result},
                                     steps::float32("s", is_short ? divisor : largest),
                                     "It is stored as a float32, which the library calls absmax."));
  }
  for (std::size_t at = 0; at < block.values.size(); ++at) {
    const float value = block.values[at];
    const float scaled = is_short ? value / divisor : value * (1 / divisor);
    const auto* const above = std::lower_bound(midpoints.data(), &midpoints.back() + 1, scaled);
    block.patterns[at] = rising[static_cast<std::size_t>(above - midpoints.data())];
    if (Steps* const told = block.steps_at(at)) {
      told->push_back(steps::make_step(
          "divide", "Divide by the scale", is_short ? "{0} / {1}" : "{0} × (1 / {1})",
          {steps::float32("x", value), steps::float32("s", divisor)}, steps::float32("w", scaled),
          "The block now lies within −1 and 1."));
      const bool is_tie = above <= &midpoints.back() && *above == scaled;
      told->push_back(
          steps::make_step("level", "The nearest level", "nearest({0})", {told->back().result},
                           steps::float32("v", levels[block.patterns[at]]),
                           concat(is_tie ? "It is halfway between two, and takes the lower. " : "",
                                  "That is entry ", block.patterns[at], " of the table.")));
      told->back().event = is_tie ? "tie" : "";
    }
  }
}

Encoding lay_out_levels(const Format& format, const EncodedTensor& tensor) {
  const std::size_t count = element_count(tensor.shape);
  Encoding encoding = codes_of(format, tensor.shape, Tiles({count}, {tensor.block_size}));
  encoding.stored_by_group(kScale, Element::float32(), 0, in_order(32, format.code_bytes(count)));
  encoding.scale_codes();
  return encoding;
}

Format format_of_levels(std::string_view name, std::string_view title, const Levels& levels,
                        std::span<const Recipe> recipes) {
  return {.name = name,
          .title = title,
          .code = Element::in_table(4, levels.data()),
          .stored_bits = 4,
          .block_size = 64,
          .block_bytes = 4,
          .lay_out = lay_out_levels,
          .quantize = quantize_to_levels,
          .recipes = recipes,
          .has_free_blocks = true};
}

}  // namespace

Place high_nibble_first(std::size_t flat) { return {{std::uint64_t{flat ^ 1U} * 4, 4}}; }

Format nf4_format(std::span<const Recipe> recipes) {
  return format_of_levels("nf4", "16 levels that suit normally distributed weights", kNf4Levels,
                          recipes);
}

Format bnb_fp4_format(std::span<const Recipe> recipes) {
  return format_of_levels("bnb_fp4", "bitsandbytes' FP4, which has levels of its own", kFp4Levels,
                          recipes);
}

}  // namespace zeropoint::numbers
