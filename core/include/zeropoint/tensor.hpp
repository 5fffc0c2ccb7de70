#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace zeropoint {

/// The length of each axis. An empty shape is a single value.
using Shape = std::vector<std::size_t>;

/// The position of one element along each axis.
using Index = std::vector<std::size_t>;

/// Plain values in row-major order.
template <class T>
struct Tensor {
  Shape shape = {};
  std::vector<T> values = {};
};

/// The product of the lengths. Throws if it cannot be addressed.
std::size_t element_count(const Shape& shape);

/// The row-major position of one element. Throws if `index` is outside `shape`.
std::size_t flat_index(const Shape& shape, const Index& index);

/// The inverse of flat_index.
Index unflatten_index(const Shape& shape, std::size_t flat);

/// Writes a shape or an index as "[2, 3]".
std::string format_shape(const Shape& shape);

/// Rounds every value to the nearest float32.
Tensor<float> to_float32(const Tensor<double>& tensor);

}  // namespace zeropoint
