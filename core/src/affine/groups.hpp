#pragma once

// *Affine quantization* holds a real x as the integer *code* q = clamp(round(x / s) + z), for a
// *scale* s and a *zero point* z. The values that share an s and a z are a *group*: the whole
// tensor, a channel or a block. An *observer* chooses them from data, which is *calibration*.

#include <cstddef>
#include <optional>
#include <zeropoint/tensor.hpp>

namespace zeropoint::affine {

/// How a tensor falls into groups that share a scale, seen as [outer][length][inner] around the
/// axis.
struct Groups {
  /// Throws for an axis that the shape does not have.
  Groups(const Shape& shape, std::optional<int> axis, std::size_t block_size);

  std::size_t size() const { return outer * length * inner; }
  std::size_t count() const;
  std::size_t group_of(std::size_t flat) const;

  /// The end of the run of neighbours that share the group of `flat`.
  std::size_t run_end(std::size_t flat) const;

  std::size_t outer = 1;
  std::size_t length = 1;
  std::size_t inner = 1;
  std::size_t block = 0;
};

/// Counts a negative axis from the end. Throws for one that the shape does not have.
std::size_t resolve_axis(int axis, const Shape& shape);

/// Blocks run along the last axis unless told otherwise.
inline std::optional<int> axis_or_default(std::optional<int> axis, std::size_t block_size) {
  return block_size > 0 ? axis.value_or(-1) : axis;
}

}  // namespace zeropoint::affine
