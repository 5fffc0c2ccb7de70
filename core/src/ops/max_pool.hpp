#pragma once

#include <algorithm>
#include <limits>
#include <zeropoint/network.hpp>

#include "ops/shapes.hpp"

// The layers that only pick or rearrange values, and so are the same for floats and codes.

namespace zeropoint::ops {

/// Throws for a pooling that does not fit the input.
Window pooling_window(const FloatLayer& layer, const Shape& input);

/// [batch, everything else].
Shape flattened(const Shape& shape);

template <class T>
void max_pool(const Window& window, const T* input, T* output) {
  for (std::size_t plane = 0; plane < window.batch() * window.channels(); ++plane) {
    for (std::size_t position = 0; position < window.output_area(); ++position) {
      T greatest = std::numeric_limits<T>::lowest();
      window.for_each_tap(position, [&](std::size_t, std::optional<std::size_t> at) {
        if (at) {
          greatest = std::max(greatest, input[plane * window.input_area() + *at]);
        }
      });
      output[plane * window.output_area() + position] = greatest;
    }
  }
}

}  // namespace zeropoint::ops
