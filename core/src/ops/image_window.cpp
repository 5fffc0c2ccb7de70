#include "ops/image_window.hpp"

#include <algorithm>

#include "base/message.hpp"

namespace zeropoint::ops {
namespace {

std::array<std::size_t, 4> explicit_padding(const Integers& given, const Image& image) {
  if ((given.size() != 1 && given.size() != 2 && given.size() != 4) ||
      std::any_of(given.begin(), given.end(),
                  [](std::int64_t side) { return side < 0 || side > INT16_MAX; })) {
    fail("its explicit_padding must be one number, two or four, from 0 to ", INT16_MAX);
  }
  std::array<std::size_t, 4> padding{};
  for (std::size_t side = image.is_line ? 1 : 0; side < 4; side += image.is_line ? 2 : 1) {
    padding[side] = static_cast<std::size_t>(given[side % given.size()]);
  }
  return padding;
}

}  // namespace

Image::Image(const Setup& setup, const Shape& shape) : is_line(shape.size() == 3) {
  const std::string layout = setup.text("layout", "nhwc");
  if (layout != "nhwc" && layout != "nchw") {
    fail("its layout is \"", layout, "\", but it must be nhwc or nchw");
  }
  is_channels_last = layout == "nhwc";
  const bool wants_line = setup.integer("spatial_axes", is_line && !is_channels_last ? 1 : 2) == 1;
  if (shape.size() != (wants_line ? 3U : 4U) || (is_line && is_channels_last)) {
    fail("it has the shape ", shape, ", but it needs ",
         is_channels_last ? "four axes: [batch, height, width, channels]"
         : wants_line     ? "three axes: [batch, channels, length]"
                          : "four axes: [batch, channels, height, width]");
  }
  batch = shape[0];
  channels = shape[is_channels_last ? 3 : 1];
  sides =
      is_channels_last ? Sides{shape[1], shape[2]} : Sides{is_line ? 1 : shape[2], shape.back()};
}

Shape Image::shape_with(std::size_t other_channels, Sides other_sides) const {
  const auto [height, width] = other_sides;
  return is_channels_last ? Shape{batch, height, width, other_channels}
         : is_line        ? Shape{batch, other_channels, width}
                          : Shape{batch, other_channels, height, width};
}

Pixel Image::pixel(std::size_t flat) const {
  const std::size_t position = (is_channels_last ? flat / channels : flat) % area();
  return {flat / area() / channels, (is_channels_last ? flat : flat / area()) % channels,
          position / sides[1], position % sides[1]};
}

Sides sides_of(const Setup& setup, std::string_view name, std::optional<Sides> fallback,
               std::size_t operand) {
  if (fallback && !setup.find_integers(name, operand)) {
    return *fallback;
  }
  const Integers given = setup.integers(name, operand);
  const auto is_valid = [](std::int64_t side) { return side >= 1 && side <= INT16_MAX; };
  if (given.empty() || given.size() > 2 || !is_valid(given.front()) || !is_valid(given.back())) {
    fail("its ", name, " must be one number or two, from 1 to ", INT16_MAX);
  }
  return {Image(setup).is_line ? 1 : static_cast<std::size_t>(given.front()),
          static_cast<std::size_t>(given.back())};
}

std::string_view padding_doubt(const Setup& setup, const Image& image, Sides kernel,
                               const ConvGeometry& geometry) {
  return setup.rules.pads_negatively && setup.text("padding", "valid") != "valid" &&
                 unreached_by_same_padding(geometry, kernel, image.planes()) > 1
             ? "the stride is longer than the window, and the engine lets the padding go negative"
             : "";
}

ConvGeometry geometry_over(const Setup& setup, const Image& image, Sides kernel,
                           Sides usual_stride) {
  ConvGeometry geometry{.stride = sides_of(setup, "stride", usual_stride),
                        .dilation = sides_of(setup, "dilation", Sides{1, 1})};
  const std::string padding = setup.text("padding", "valid");
  if (const std::optional<Integers> given = setup.find_integers("explicit_padding")) {
    if (padding != "valid") {
      fail("it has both a padding and an explicit_padding: give one of them");
    }
    geometry.padding = explicit_padding(*given, image);
  } else if (padding == "same" || padding == "same_lower") {
    geometry.padding = same_padding(padding == "same", geometry, kernel, image.planes());
  } else if (padding != "valid") {
    fail("its padding is \"", padding, "\", but it must be valid, same or same_lower");
  }
  return geometry;
}

}  // namespace zeropoint::ops
