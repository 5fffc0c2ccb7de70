#include "ops/axes.hpp"

#include <algorithm>
#include <array>

#include "base/context_state.hpp"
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

Shape stored_shape(Shape shape, bool is_channels_last) {
  if (is_channels_last && shape.size() > 2) {
    std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  }
  return shape;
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

Planes planes_of(const Shape& shape, std::size_t element_bytes) {
  if (shape.size() < 3) {
    return {1, 1, element_count(shape), element_bytes};
  }
  return {shape[0], shape[1], element_count(Shape(shape.begin() + 2, shape.end())), element_bytes};
}

void move_channels(Context& context, const Planes& planes, bool to_last, const void* source,
                   void* target) {
  const std::size_t bytes = planes.element_bytes;
  const std::size_t pixel = planes.channels * bytes;
  const std::size_t plane = planes.area * bytes;
  if (planes.has_one_order()) {
    std::copy_n(static_cast<const char*>(source), planes.size_bytes(), static_cast<char*>(target));
    return;
  }
  share_out(
      context, planes.batch * planes.area, static_cast<double>(pixel) / 4,
      [&](std::size_t begin, std::size_t end, Scratch&) {
        while (begin < end) {
          const std::size_t first = begin % planes.area;
          const std::size_t count = std::min(end - begin, planes.area - first);
          const std::size_t in_planes = (begin - first) * pixel + first * bytes;
          const auto* const from =
              static_cast<const std::uint8_t*>(source) + (to_last ? in_planes : begin * pixel);
          auto* const to =
              static_cast<std::uint8_t*>(target) + (to_last ? begin * pixel : in_planes);
          state_of(context).kernel.elementwise->transpose(
              to_last
                  ? kernels::Transposition{from, plane, planes.channels, count, bytes, to, pixel}
                  : kernels::Transposition{from, pixel, count, planes.channels, bytes, to, plane});
          begin += count;
        }
      });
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
