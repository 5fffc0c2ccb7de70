#include "ops/axes.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"

namespace zeropoint::ops {

Shape permuted(const Shape& shape, const AxisOrder& order) {
  if (order.empty()) {
    return shape;
  }
  if (shape.size() != order.size()) {
    fail("the shape ", shape, " has ", shape.size(), " axes, where ", order.size(), " are needed");
  }
  Shape result;
  for (const std::size_t axis : order) {
    result.push_back(shape[axis]);
  }
  return result;
}

std::size_t source_position(const Shape& source, const AxisOrder& order, std::size_t flat) {
  if (order.empty()) {
    return flat;
  }
  std::array<std::size_t, 4> index{};
  for (std::size_t axis = order.size(); axis-- > 0;) {
    index[order[axis]] = flat % source[order[axis]];
    flat /= source[order[axis]];
  }
  std::size_t position = 0;
  for (std::size_t axis = 0; axis < source.size(); ++axis) {
    position = position * source[axis] + index[axis];
  }
  return position;
}

QuantizedTensor permuted(QuantizedTensor tensor, const AxisOrder& order) {
  if (order.empty()) {
    return tensor;
  }
  const Shape shape = permuted(tensor.shape(), order);
  ParamsOptions options = tensor.params().options();
  if (options.block_size > 0) {
    fail("the weight has a scale for each block of ", options.block_size,
         ", but an integer layer takes one for each output channel at most");
  }
  if (options.axis) {
    const auto found =
        std::find(order.begin(), order.end(), static_cast<std::size_t>(*options.axis));
    options.axis = static_cast<int>(found - order.begin());
  }
  QuantizedTensor result(Params(std::move(options)), shape);
  result.codes().visit([&]<class Code>(Code* target) {
    const auto* const source = static_cast<const Code*>(tensor.codes().data());
    for (std::size_t flat = 0; flat < result.size(); ++flat) {
      target[flat] = source[source_position(tensor.shape(), order, flat)];
    }
  });
  return result;
}

}  // namespace zeropoint::ops
