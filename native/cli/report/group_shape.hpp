#pragma once

#include <cstddef>
#include <zeropoint/params.hpp>

namespace zeropoint::cli {

/// How the scales of `params` are laid out for a tensor of a shape that they fit: as one number,
/// as a list of channels, or like the tensor with one entry for each block.
inline Shape group_shape(const Params& params, Shape shape) {
  if (params.is_per_tensor()) {
    return {};
  }
  const std::size_t block = params.block_size();
  if (block == 0 || shape.empty()) {
    return {params.scales().size()};
  }
  const int axis = params.axis().value_or(-1);
  const int rank = static_cast<int>(shape.size());
  std::size_t& length = shape.at(static_cast<std::size_t>(axis < 0 ? axis + rank : axis));
  length = (length + block - 1) / block;
  return element_count(shape) == params.scales().size() ? shape : Shape{params.scales().size()};
}

}  // namespace zeropoint::cli
