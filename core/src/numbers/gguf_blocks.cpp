#include "numbers/gguf_blocks.hpp"

namespace zeropoint::numbers::gguf {
namespace {

// clang-format off
constexpr Role kSubScale = {"sub_scale", "S", "The sub-block's scale", "It is a small integer, in units of d."};
constexpr Role kSignedSubScale = {"signed_sub_scale", "S_0", "Give it its sign", "It is stored with a bias."};
constexpr Role kBlockMinimum = {"block_minimum", "d_min", "The scale of the minimums", "All sub-blocks share it."};
constexpr Role kSubMinimum = {"sub_minimum", "M", "The sub-block's minimum", "It is a small integer, in units of the scale of the minimums."};
// clang-format on

/// Turns a place within a block, by position in the block, into one in the tensor.
template <class Within>
Locate in_blocks(const Layout& layout, Within within) {
  return [&layout, within](std::size_t flat) {
    Place place = within(static_cast<unsigned>(flat % layout.values));
    const std::uint64_t start = std::uint64_t{flat / layout.values} * layout.bytes * 8;
    place.low.first += start;
    place.high.first += start;
    return place;
  };
}

}  // namespace

Encoding encoding_of(const Layout& layout, const Shape& shape) {
  const bool has_sub_blocks = layout.sub_block_size > 0;
  Encoding encoding(
      shape, Tiles::along_rows(shape, has_sub_blocks ? layout.sub_block_size : layout.values),
      layout.code, 0,
      in_blocks(layout, [&layout](unsigned at) { return Place{layout.low(at), layout.high(at)}; }));
  const auto of_block = [&](const Role& role, unsigned byte) {
    const Place place = {{std::uint64_t{8} * byte, layout.scale.bits}};
    return encoding.stored(role, layout.scale, 0,
                           in_blocks(layout, [place](unsigned /*at*/) { return place; }),
                           layout.values);
  };
  const auto of_sub_block = [&](const Role& role, const SubField& field) {
    const auto within = [&layout, &field](unsigned at) {
      return field.locate(at / layout.sub_block_size);
    };
    const std::size_t stored =
        encoding.stored(role, field.element, 0, in_blocks(layout, within), layout.sub_block_size);
    return field.bias == 0 ? stored
                           : encoding.compute(kSignedSubScale, stored, Operation::subtract,
                                              encoding.constant(kFixed, field.bias));
  };

  const std::size_t scale = of_block(has_sub_blocks ? kBlockScale : kScale, layout.scale_at);
  if (has_sub_blocks) {
    encoding.compute(kScale, scale, Operation::multiply, of_sub_block(kSubScale, layout.sub_scale));
  }
  if (layout.zero_point != 0) {
    encoding.constant(kZeroPoint, layout.zero_point);
  }
  if (layout.minimum_at < 0) {
    encoding.scale_codes();
    return encoding;
  }
  const std::size_t product = encoding.scale_codes(kScaled);
  std::size_t offset =
      of_block(has_sub_blocks ? kBlockMinimum : kOffset, static_cast<unsigned>(layout.minimum_at));
  if (has_sub_blocks) {
    offset = encoding.compute(kOffset, offset, Operation::multiply,
                              of_sub_block(kSubMinimum, layout.sub_minimum));
  }
  encoding.compute(kValue, product, has_sub_blocks ? Operation::subtract : Operation::add, offset);
  return encoding;
}

}  // namespace zeropoint::numbers::gguf
