#pragma once

// Between a framework's order of axes and this library's.

#include <cstddef>
#include <vector>
#include <zeropoint/quantized_tensor.hpp>

namespace zeropoint::ops {

/// For each axis of the result, the axis of the source that it is. Empty means no change.
using AxisOrder = std::vector<std::size_t>;

inline AxisOrder to_channels_first() { return {0, 3, 1, 2}; }
inline AxisOrder to_channels_last() { return {0, 2, 3, 1}; }

Shape permuted(const Shape& shape, const AxisOrder& order);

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

/// The channel axis moves with the codes.
QuantizedTensor permuted(QuantizedTensor tensor, const AxisOrder& order);

}  // namespace zeropoint::ops
