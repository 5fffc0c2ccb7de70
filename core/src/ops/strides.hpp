#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/operator.hpp"

namespace zeropoint::ops {

/// Maps a position in one shape to a position in another tensor, as NumPy's strides do.
struct Strides {
  /// The identity on a tensor of this shape.
  explicit Strides(Shape own);
  /// Repeats the tensor along the axes on which `target` is longer.
  Strides broadcast_to(const Shape& target) const;

  std::size_t operator()(std::size_t flat) const;

  Shape shape;
  Integers steps;
  std::int64_t offset = 0;
};

/// The shape that two tensors broadcast to.
Shape broadcast_shape(const Shape& a, const Shape& b);

}  // namespace zeropoint::ops
