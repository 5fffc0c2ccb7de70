#include "ops/strides.hpp"

#include <utility>

#include "base/message.hpp"

namespace zeropoint::ops {

Strides::Strides(Shape own) : shape(std::move(own)), steps(shape.size()) {
  std::uint64_t step = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    steps[axis] = static_cast<std::int64_t>(step);
    step *= shape[axis];
  }
}

Strides Strides::broadcast_to(const Shape& target) const {
  Strides strides = *this;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    strides.steps[axis] = shape[axis] == 1 ? 0 : steps[axis];
  }
  strides.steps.insert(strides.steps.begin(), target.size() - shape.size(), 0);
  strides.shape = target;
  return strides;
}

std::size_t Strides::operator()(std::size_t flat) const {
  std::int64_t position = offset;
  for (std::size_t axis = shape.size(); axis-- > 0 && flat > 0;) {
    position += static_cast<std::int64_t>(flat % shape[axis]) * steps[axis];
    flat /= shape[axis];
  }
  return static_cast<std::size_t>(position);
}

Shape broadcast_shape(const Shape& a, const Shape& b) {
  Shape both = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::size_t& length = both[both.size() - shorter.size() + axis];
    if (length != shorter[axis] && length != 1 && shorter[axis] != 1) {
      fail("the shapes ", a, " and ", b, " do not broadcast");
    }
    length = length == 1 ? shorter[axis] : length;
  }
  return both;
}

}  // namespace zeropoint::ops
