#pragma once

// Images in either order of axes, and a window over them, as a node's attributes describe it.

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "ops/operator.hpp"
#include "ops/shapes.hpp"

namespace zeropoint::ops {

using Sides = std::array<std::size_t, 2>;

inline constexpr AttributeInfo kLayout = {
    "layout", AttributeKind::text,
    "An image's axes: nhwc, or nchw, which also takes [batch, channels, length]"};
inline constexpr AttributeInfo kStride = {"stride", AttributeKind::integers,
                                          "One number, or height,width"};
inline constexpr AttributeInfo kDilation = {"dilation", AttributeKind::integers,
                                            "One number, or height,width"};
inline constexpr AttributeInfo kPadding = {"padding", AttributeKind::text,
                                           "valid (default), same or same_lower"};
inline constexpr AttributeInfo kExplicitPadding = {
    "explicit_padding", AttributeKind::integers,
    "In its place: one number, height,width or top,left,bottom,right"};
inline constexpr AttributeInfo kSize = {"size", AttributeKind::integers,
                                        "The height,width to resize or to pool to"};

/// An element of an image.
struct Pixel {
  std::size_t batch;
  std::size_t channel;
  std::size_t y;
  std::size_t x;
};

/// A tensor's shape as that of images. A *line* has no axis for its height, which is 1.
struct Image {
  /// Throws unless the shape fits the attributes `layout` and `spatial_axes`.
  Image(const Setup& setup, const Shape& shape);
  explicit Image(const Setup& setup) : Image(setup, setup.input().shape) {}

  /// In the order of a Window: [batch, channels, height, width].
  Shape planes() const { return {batch, channels, sides[0], sides[1]}; }
  /// The shape of such a tensor with other lengths.
  Shape shape_with(std::size_t other_channels, Sides other_sides) const;

  Pixel pixel(std::size_t flat) const;
  std::size_t flat(const Pixel& pixel) const {
    const std::size_t position = pixel.y * sides[1] + pixel.x;
    return is_channels_last ? (pixel.batch * area() + position) * channels + pixel.channel
                            : (pixel.batch * channels + pixel.channel) * area() + position;
  }
  std::size_t area() const { return sides[0] * sides[1]; }

  bool is_channels_last;
  bool is_line;
  std::size_t batch;
  std::size_t channels;
  Sides sides;
};

/// Height and width, from an attribute of one positive number or two, or else from an operand.
Sides sides_of(const Setup& setup, std::string_view name, std::optional<Sides> fallback,
               std::size_t operand = SIZE_MAX);

/// A Computation::doubt, where the engine would crop the image for its "same" padding.
std::string_view padding_doubt(const Setup& setup, const Image& image, Sides kernel,
                               const ConvGeometry& geometry);

/// The attributes stride, dilation and padding, for this kernel over this image.
ConvGeometry geometry_over(const Setup& setup, const Image& image, Sides kernel,
                           Sides usual_stride = {1, 1});

}  // namespace zeropoint::ops
