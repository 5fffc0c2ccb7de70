#include <algorithm>
#include <cstdint>
#include <zeropoint/tensor.hpp>

#include "base/message.hpp"

namespace zeropoint {

std::size_t element_count(const Shape& shape) {
  // Leaves room to count the bytes of the widest element.
  constexpr std::size_t kLimit = SIZE_MAX / sizeof(double);
  std::size_t count = 1;
  bool is_empty = false;
  for (const std::size_t length : shape) {
    if (length == 0) {
      is_empty = true;
    } else if (count > kLimit / length) {
      fail("the shape ", shape, " is too large: a tensor has at most ", kLimit, " elements");
    } else {
      count *= length;
    }
  }
  return is_empty ? 0 : count;
}

std::size_t flat_index(const Shape& shape, const Index& index) {
  if (index.size() != shape.size()) {
    fail("the index ", index, " does not fit the shape ", shape, ": it needs one number per axis");
  }
  std::size_t flat = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (index[axis] >= shape[axis]) {
      fail("the index ", index, " is outside the shape ", shape, ": indices start at 0");
    }
    flat = flat * shape[axis] + index[axis];
  }
  return flat;
}

Index unflatten_index(const Shape& shape, std::size_t flat) {
  check_position(flat, shape);
  std::vector<std::size_t> index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    index[axis] = flat % shape[axis];
    flat /= shape[axis];
  }
  return index;
}

std::string format_shape(const Shape& shape) {
  return "[" + join(shape, [](std::size_t length) { return std::to_string(length); }) + "]";
}

Tensor<float> to_float32(const Tensor<double>& tensor) {
  Tensor<float> result{tensor.shape, std::vector<float>(tensor.values.size())};
  std::transform(tensor.values.begin(), tensor.values.end(), result.values.begin(),
                 [](double value) { return static_cast<float>(value); });
  return result;
}

}  // namespace zeropoint
