#pragma once

// A *format* is a row of the table in formats.cpp. It *lays out* a tensor, which gives the encoding
// of its bytes, and unless it is only decoded it *quantizes* one block at a time under a rule.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <zeropoint/number_formats.hpp>

#include "numbers/encoding.hpp"

namespace zeropoint::numbers {

/// How MX chooses a block's power of two.
enum class PowerRule : std::uint8_t { floor, ceil, even, rceil };

/// The choices on which libraries differ.
struct Recipe {
  std::string_view name;
  std::string_view title;
  CastRule cast = {};
  PowerRule power = PowerRule::floor;
  /// It multiplies by the scale's reciprocal.
  bool inverts_first = false;
  /// In a block of zeros, the extreme value is +0 and not the first of them.
  bool has_unsigned_zero = false;
  /// The format that it writes, where that is not the one that it is listed under.
  std::string_view writes = {};
};

struct Format;

/// One block on its way to codes.
struct Block {
  const Format& format;
  const Recipe& recipe;
  /// The tensor's block size and scale.
  const EncodedTensor& tensor;
  std::span<const float> values;
  /// One for each value.
  std::span<std::uint32_t> patterns;
  /// The bits of the block's stored terms, in their order.
  std::uint32_t scale = 0;
  std::uint32_t offset = 0;

  /// Set if the steps of the value at `told` are wanted.
  Steps* steps = nullptr;
  std::size_t told = 0;

  Steps* steps_at(std::size_t position) const { return position == told ? steps : nullptr; }
};

struct Format {
  std::string_view name;
  std::string_view title;
  Element code;
  /// The bits that a code takes up among the others. 0 where the blocks hold both.
  unsigned stored_bits = 0;
  std::size_t block_size = 0;
  /// What a block takes beside its codes' stored bits.
  std::size_t block_bytes = 0;
  Encoding (*lay_out)(const Format&, const EncodedTensor&) = nullptr;
  void (*quantize)(Block&) = nullptr;
  std::span<const Recipe> recipes = {};
  /// Blocks run through the flattened tensor, have a length of choice, and the last may be short.
  bool has_free_blocks = false;
  /// It has a scale for the whole tensor, which is its largest magnitude over this.
  float tensor_scale_divisor = 0;
  /// NaN and infinities have a meaning.
  bool takes_any_value = false;

  std::uint64_t code_bytes(std::size_t count) const {
    return (std::uint64_t{count} * stored_bits + 7) / 8;
  }
};

std::span<const Format> all_formats();
const Format& format_named(std::string_view name);

// The families, each in a file of its own.
Format float_format(const SmallFloat& element, std::string_view title,
                    std::span<const Recipe> recipes);
Format mx_format(std::string_view name, std::string_view title, const SmallFloat& element,
                 std::span<const Recipe> recipes);
Format nvfp4_format(std::span<const Recipe> recipes);
Format nf4_format(std::span<const Recipe> recipes);
Format bnb_fp4_format(std::span<const Recipe> recipes);

/// The codes of a format that keeps them apart from its scales, as they lie in `part`.
Encoding codes_of(const Format& format, const Shape& shape, Tiles groups, std::size_t part = 0);

/// Two to a byte, the first in the higher bits.
Place high_nibble_first(std::size_t flat);

// Each of these adds its steps, if `steps` is set.

/// The largest magnitude, or NaN if there is one.
float largest_magnitude(std::span<const float> values, Steps* steps);
std::uint32_t cast_value(const Quantity& value, const SmallFloat& format, CastRule rule,
                         Steps* steps);
/// Casts x over `divisor`.
std::uint32_t cast_quotient(float value, float divisor, const SmallFloat& format, CastRule rule,
                            Steps* steps);
void add_bits_step(const Element& element, std::uint32_t pattern, Steps* steps);

}  // namespace zeropoint::numbers
