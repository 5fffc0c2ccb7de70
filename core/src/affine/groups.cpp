#include "affine/groups.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/sizes.hpp"

namespace zeropoint::affine {

std::size_t resolve_axis(int axis, const Shape& shape) {
  const auto rank = static_cast<int>(shape.size());
  if (rank == 0) {
    fail("axis ", axis, " does not exist: a single value has no axes");
  }
  if (axis < -rank || axis >= rank) {
    fail("axis ", axis, " does not exist: a tensor of shape ", shape, " has axes 0 to ", rank - 1,
         " (or ", -rank, " to -1 from the end)");
  }
  return axis < 0 ? axis + rank : axis;
}

Groups::Groups(const Shape& shape, std::optional<int> axis, std::size_t block_size)
    : block(block_size) {
  const std::size_t elements = element_count(shape);
  if (!axis) {
    inner = elements;
    return;
  }
  const std::size_t resolved = resolve_axis(*axis, shape);
  length = shape[resolved];
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other != resolved) {
      (other < resolved ? outer : inner) *= shape[other];
    }
  }
}

std::size_t Groups::count() const {
  return block == 0 ? length : outer * divide_up(length, block) * inner;
}

std::size_t Groups::group_of(std::size_t flat) const {
  const std::size_t along = flat / inner % length;
  if (block == 0) {
    return along;
  }
  const std::size_t slice = flat / inner / length;
  return (slice * divide_up(length, block) + along / block) * inner + flat % inner;
}

std::size_t Groups::run_end(std::size_t flat) const {
  if (block == 0) {
    return (flat / inner + 1) * inner;
  }
  if (inner > 1) {
    return flat + 1;
  }
  const std::size_t along = flat % length;
  return flat + std::min(block - along % block, length - along);
}

}  // namespace zeropoint::affine
