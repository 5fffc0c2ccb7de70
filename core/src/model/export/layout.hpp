#pragma once

// The lengths of a Linear or Conv2d, the order of its axes, and its window.

#include <cstddef>
#include <zeropoint/model_description.hpp>

#include "model/export/arrays.hpp"

namespace zeropoint::model::exports {

/// Which axis of a weight is which. A Linear has no rows and columns.
struct WeightLayout {
  std::size_t output;
  /// Within one group.
  std::size_t input;
  std::size_t row;
  std::size_t column;
};

WeightLayout layout_of(WeightAxes axes);

/// Adds what the layer's record says of these.
void add_layout(Group& group, const ModelLayer& layer, const Shape& weight);

}  // namespace zeropoint::model::exports
