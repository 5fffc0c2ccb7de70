#pragma once

// Between a framework's order of axes and this library's.

#include <cstddef>
#include <vector>
#include <zeropoint/context.hpp>
#include <zeropoint/quantized_tensor.hpp>

namespace zeropoint::ops {

/// For each axis of the result, the axis of the source that it is. Empty means no change.
using AxisOrder = std::vector<std::size_t>;

inline AxisOrder to_channels_first() { return {0, 3, 1, 2}; }
inline AxisOrder to_channels_last() { return {0, 2, 3, 1}; }

Shape permuted(const Shape& shape, const AxisOrder& order);

/// The shape in memory: with axis 1 last, if that is asked for.
Shape stored_shape(Shape shape, bool is_channels_last);

/// Where the result's element at a row-major position is in a source of this shape.
std::size_t source_position(const Shape& source, const AxisOrder& order, std::size_t flat);

template <class T>
Tensor<T> permuted(const Tensor<T>& tensor, const AxisOrder& order) {
  Tensor<T> result{permuted(tensor.shape, order), std::vector<T>(tensor.values.size())};
  for (std::size_t flat = 0; flat < result.values.size(); ++flat) {
    result.values[flat] = tensor.values[source_position(tensor.shape, order, flat)];
  }
  return result;
}

/// A batch of images, in either order of axes.
struct Planes {
  /// Whether both orders are the same in memory.
  bool has_one_order() const { return channels <= 1 || area <= 1; }

  std::size_t size_bytes() const { return batch * channels * area * element_bytes; }

  std::size_t batch;
  std::size_t channels;
  std::size_t area;
  /// 1, 2 or 4.
  std::size_t element_bytes;
};

/// Of a tensor whose axis 1 is its channels.
Planes planes_of(const Shape& shape, std::size_t element_bytes);

/// Copies images with their channels moved last, or else first.
void move_channels(Context& context, const Planes& planes, bool to_last, const void* source,
                   void* target);

/// The channel axis moves with the codes.
QuantizedTensor permuted(QuantizedTensor tensor, const AxisOrder& order);

}  // namespace zeropoint::ops
