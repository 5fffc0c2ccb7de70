#pragma once

// A window over images of [batch, height, width, channels], as a node's attributes describe it.

#include <array>

#include "ops/operator.hpp"
#include "ops/shapes.hpp"

namespace zeropoint::ops {

using Sides = std::array<std::size_t, 2>;

inline constexpr AttributeInfo kStride = {"stride", AttributeKind::integers,
                                          "One number, or height,width"};
inline constexpr AttributeInfo kPadding = {"padding", AttributeKind::text,
                                           "valid (default) or same"};

/// The shape of an image in the order of a Window: [batch, channels, height, width].
Shape channels_first(const Shape& image);

/// Height and width, from an attribute of one positive number or two, or else from an operand.
Sides sides_of(const Setup& setup, std::string_view name, std::optional<Sides> fallback,
               std::size_t operand = SIZE_MAX);

/// The attributes stride, dilation and padding, for this kernel over this image.
ConvGeometry geometry_over(const Setup& setup, const Shape& image, Sides kernel,
                           Sides usual_stride = {1, 1});

/// An element of an image, by the parts of its row-major position.
struct Pixel {
  Pixel(std::size_t flat, const Shape& image)
      : channel(flat % image[3]),
        position(flat / image[3] % (image[1] * image[2])),
        batch(flat / image[3] / (image[1] * image[2])) {}

  std::size_t channel;
  /// Row-major among height and width.
  std::size_t position;
  std::size_t batch;
};

}  // namespace zeropoint::ops
