#pragma once

// GGUF's blocks, each of which holds its scales beside its codes. One description of a layout gives
// both its encoding and a fast loop.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "numbers/format.hpp"

namespace zeropoint::numbers::gguf {

/// Fields of `width` bits from byte `start` on. Neighbours lie in neighbouring bytes, and after
/// `run` of them the next ones take the next higher bits of the same bytes.
struct Striped {
  unsigned start = 0;
  unsigned width = 0;
  unsigned run = 1;

  constexpr Bits operator()(unsigned index) const {
    if (width == 0) {
      return {};
    }
    const unsigned stripes = 8 / width;
    const unsigned byte = start + run * (index / (run * stripes)) + index % run;
    return {8 * byte + width * (index / run % stripes), width};
  }
};

/// A number for each sub-block, which the block's own float16 multiplies.
struct SubField {
  Element element = {};
  Place (*locate)(unsigned sub_block) = nullptr;
  /// What is stored for 0.
  int bias = 0;
};

struct Layout {
  unsigned values;
  unsigned bytes;
  Element code;
  Striped low;
  Striped high = {};
  int zero_point = 0;
  unsigned scale_at = 0;
  Element scale = Element::of(kFloat16);
  /// The byte of a float16 that is added; or, with sub-blocks, whose multiple is subtracted.
  int minimum_at = -1;
  unsigned sub_block_size = 0;
  SubField sub_scale = {};
  SubField sub_minimum = {};
};

inline constexpr std::array<float, 16> kNonLinearLevels = {
    -127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
/// Those of float4_e2m1fn, but with no −0.
inline constexpr std::array<float, 16> kMxfp4Levels = {0, 0.5F,  1,  1.5F,  2,  3,  4,  6,
                                                       0, -0.5F, -1, -1.5F, -2, -3, -4, -6};
/// float8_e8m0fnu, but with no NaN.
inline constexpr SmallFloat kFinitePower = {"float8_e8m0fnu", 8, 0, 127, Specials::none};

template <unsigned Start, unsigned Width, unsigned FirstBit = 0>
constexpr Place one_to_a_byte(unsigned sub_block) {
  return {{8 * (Start + sub_block) + FirstBit, Width}};
}

/// Q4_K and Q5_K fit eight scales and eight minimums of 6 bits into 12 bytes. The first four of
/// each have a byte of their own, whose spare bits are the top of the last four.
template <unsigned Start, unsigned Nibble>
constexpr Place in_twelve_bytes(unsigned number) {
  const std::uint64_t sub_block = number;
  if (sub_block < 4) {
    return {{8 * (Start + sub_block), 6}};
  }
  return {{8 * (8 + sub_block) + std::uint64_t{4} * Nibble, 4},
          {8 * (Start + sub_block - 4) + 6, 2}};
}

constexpr Place q3_scale(unsigned sub_block) {
  return {Striped{96, 4, 8}(sub_block), Striped{104, 2, 4}(sub_block)};
}

// clang-format off
inline constexpr Layout kQ4_0 = {.values = 32, .bytes = 18, .code = Element::natural(4), .low = {2, 4, 16}, .zero_point = 8};
inline constexpr Layout kQ4_1 = {.values = 32, .bytes = 20, .code = Element::natural(4), .low = {4, 4, 16}, .minimum_at = 2};
inline constexpr Layout kQ5_0 = {.values = 32, .bytes = 22, .code = Element::natural(5), .low = {6, 4, 16}, .high = {2, 1, 1}, .zero_point = 16};
inline constexpr Layout kQ5_1 = {.values = 32, .bytes = 24, .code = Element::natural(5), .low = {8, 4, 16}, .high = {4, 1, 1}, .minimum_at = 2};
inline constexpr Layout kQ8_0 = {.values = 32, .bytes = 34, .code = Element::integer(8), .low = {2, 8, 32}};
inline constexpr Layout kIq4Nl = {.values = 32, .bytes = 18, .code = Element::in_table(4, kNonLinearLevels.data()), .low = {2, 4, 16}};
inline constexpr Layout kMxfp4 = {.values = 32, .bytes = 17, .code = Element::in_table(4, kMxfp4Levels.data()), .low = {1, 4, 16}, .scale = Element::of(kFinitePower)};
inline constexpr Layout kQ2_K = {
    .values = 256, .bytes = 84, .code = Element::natural(2), .low = {16, 2, 32}, .scale_at = 80, .minimum_at = 82, .sub_block_size = 16,
    .sub_scale = {Element::natural(4), one_to_a_byte<0, 4>}, .sub_minimum = {Element::natural(4), one_to_a_byte<0, 4, 4>}};
inline constexpr Layout kQ3_K = {
    .values = 256, .bytes = 110, .code = Element::natural(3), .low = {32, 2, 32}, .high = {0, 1, 32}, .zero_point = 4, .scale_at = 108, .sub_block_size = 16,
    .sub_scale = {Element::natural(6), q3_scale, 32}};
inline constexpr Layout kQ4_K = {
    .values = 256, .bytes = 144, .code = Element::natural(4), .low = {16, 4, 32}, .minimum_at = 2, .sub_block_size = 32,
    .sub_scale = {Element::natural(6), in_twelve_bytes<4, 0>}, .sub_minimum = {Element::natural(6), in_twelve_bytes<8, 1>}};
inline constexpr Layout kQ5_K = {
    .values = 256, .bytes = 176, .code = Element::natural(5), .low = {48, 4, 32}, .high = {16, 1, 32}, .minimum_at = 2, .sub_block_size = 32,
    .sub_scale = kQ4_K.sub_scale, .sub_minimum = kQ4_K.sub_minimum};
inline constexpr Layout kQ6_K = {
    .values = 256, .bytes = 210, .code = Element::natural(6), .low = {0, 4, 64}, .high = {128, 2, 32}, .zero_point = 32, .scale_at = 208, .sub_block_size = 16,
    .sub_scale = {Element::integer(8), one_to_a_byte<192, 8>}};
// clang-format on

Encoding encoding_of(const Layout& layout, const Shape& shape);

void quantize_around_zero(Block& block);
void quantize_from_minimum(Block& block);
void quantize_to_bytes(Block& block);
void quantize_mxfp4(Block& block);

/// Adds the fields to `codes`, moved up by `Shift`.
template <Striped Field, unsigned Count, unsigned Shift>
void gather(const std::uint8_t* block, std::uint8_t* codes) {
  constexpr unsigned kStripes = 8 / Field.width;
  constexpr unsigned kMask = (1U << Field.width) - 1;
#pragma GCC unroll 32
  for (unsigned first = 0; first < Count; first += Field.run) {
    const std::size_t stripe = first / Field.run;
    const std::uint8_t* const bytes = block + Field.start + stripe / kStripes * Field.run;
    for (unsigned at = 0; at < Field.run; ++at) {
      const auto field = static_cast<std::uint8_t>(
          (bytes[at] >> (stripe % kStripes * Field.width) & kMask) << Shift);
      codes[first + at] = Shift == 0 ? field : codes[first + at] | field;
    }
  }
}

inline float half_at(const std::uint8_t* bytes) {
  const std::uint32_t bits = bytes[0] | static_cast<std::uint32_t>(bytes[1]) << 8U;
  const std::uint32_t size = bits & 0x7FFFU;
  if (size < 0x400 || size >= 0x7C00) {
    return static_cast<float>(kFloat16.value_of(bits));
  }
  return __builtin_bit_cast(float, (bits ^ size) << 16U | (size + ((127 - 15) << 10U)) << 13U);
}

inline float sub_value(const SubField& field, const std::uint8_t* block, unsigned sub_block) {
  const auto [low, high] = field.locate(sub_block);
  const auto read = [&](Bits bits) {
    return block[bits.first / 8] >> (bits.first % 8) & ((1 << bits.count) - 1);
  };
  const int stored = read(low) | read(high) << low.count;
  const bool is_negative = field.element.kind == Element::Kind::integer && stored > INT8_MAX;
  return static_cast<float>(stored - field.bias - (is_negative ? 256 : 0));
}

template <const Layout& kLayout>
void decode_blocks(const std::uint8_t* block, std::size_t count, float* values) {
  constexpr bool kHasSubBlocks = kLayout.sub_block_size > 0;
  constexpr bool kHasMinimum = kLayout.minimum_at >= 0;
  constexpr unsigned kGroup = kHasSubBlocks ? kLayout.sub_block_size : kLayout.values;
  for (; count > 0; --count, block += kLayout.bytes) {
    std::uint8_t codes[kLayout.values];
    gather<kLayout.low, kLayout.values, 0>(block, codes);
    if constexpr (kLayout.high.width > 0) {
      gather<kLayout.high, kLayout.values, kLayout.low.width>(block, codes);
    }
    const float block_scale = half_at(block + kLayout.scale_at);
    const float minimum = kHasMinimum ? half_at(block + kLayout.minimum_at) : 0;
#pragma GCC unroll 16
    for (unsigned group = 0; group < kLayout.values / kGroup; ++group) {
      float scale = block_scale;
      float offset = minimum;
      if constexpr (kHasSubBlocks) {
        scale *= sub_value(kLayout.sub_scale, block, group);
        offset *= kHasMinimum ? -sub_value(kLayout.sub_minimum, block, group) : 0;
      }
#pragma GCC unroll 1
      for (unsigned at = 0; at < kGroup; ++at) {
        const std::uint8_t code = codes[group * kGroup + at];
        float level = static_cast<float>(static_cast<std::int8_t>(code - kLayout.zero_point));
        if constexpr (kLayout.code.kind == Element::Kind::table) {
          level = kLayout.code.table[code];
        }
        values[at] = kHasMinimum ? level * scale + offset : level * scale;
      }
      values += kGroup;
    }
  }
}

template <const Layout& kLayout>
Format format_of(std::string_view name, std::string_view title, void (*quantize)(Block&) = nullptr,
                 std::span<const Recipe> recipes = {}) {
  const auto lay_out = [](const Format& /*format*/, const EncodedTensor& tensor) {
    Encoding encoding = encoding_of(kLayout, tensor.shape);
    if constexpr (kLayout.scale.bits == 16) {
      encoding.blocks = {kLayout.values, kLayout.bytes, decode_blocks<kLayout>};
    }
    return encoding;
  };
  return {.name = name,
          .title = title,
          .code = kLayout.code,
          .block_size = kLayout.values,
          .block_bytes = kLayout.bytes,
          .lay_out = lay_out,
          .quantize = quantize,
          .recipes = recipes};
}

}  // namespace zeropoint::numbers::gguf
