#pragma once

// Which elements each output of a pool takes in. An *adaptive* pool is given the output's size, and
// its windows follow from that.

#include <algorithm>

#include "ops/image_window.hpp"

namespace zeropoint::ops {

/// The part of one axis that a window covers.
struct Reach {
  std::size_t first;
  std::size_t count;
  std::size_t step;
  /// With the padding.
  std::size_t padded_count;
};

class PoolWindows {
 public:
  PoolWindows(const Setup& setup, bool adapts) : input(setup), is_adaptive(adapts) {
    if (adapts) {
      sides = sides_of(setup, "size", Sides{1, 1}, 1);
      return;
    }
    kernel = sides_of(setup, "kernel_size", Sides{input.is_line ? 1U : 2U, 2});
    geometry = geometry_over(setup, input, kernel, kernel);
    ConvGeometry extended = geometry;
    for (std::size_t axis = 0; axis < 2 && setup.flag("ceil_mode"); ++axis) {
      // One more window may hang over the end, but it must start before the padding does.
      const std::size_t span = (kernel[axis] - 1) * geometry.dilation[axis] + 1;
      const std::size_t stride = geometry.stride[axis];
      extended.padding[2 + axis] = std::min(geometry.padding[2 + axis] + stride - 1,
                                            std::max(span - 1, geometry.padding[2 + axis]));
    }
    const Shape planes = Window(input.planes(), kernel, extended).output_shape(1);
    sides = {planes[2], planes[3]};
  }

  Reach reach(std::size_t axis, std::size_t position) const {
    const std::uint64_t length = input.sides[axis];
    if (is_adaptive) {
      const auto first = static_cast<std::size_t>(position * length / sides[axis]);
      const auto end =
          static_cast<std::size_t>(((position + 1) * length + sides[axis] - 1) / sides[axis]);
      return {first, end - first, 1, end - first};
    }
    // Positions count from the start of the padding here.
    const std::size_t start = position * geometry.stride[axis];
    const std::size_t step = geometry.dilation[axis];
    const std::size_t before = geometry.padding[axis];
    const auto taps_before = [&](std::uint64_t end) {
      return static_cast<std::size_t>(
          std::min<std::uint64_t>(end > start ? (end - start + step - 1) / step : 0, kernel[axis]));
    };
    const std::size_t skipped = taps_before(before);
    return {start + skipped * step - before, taps_before(before + length) - skipped, step,
            taps_before(before + length + geometry.padding[2 + axis])};
  }

  /// Whether one window is the whole image, and no more.
  bool is_global() const {
    return is_adaptive ? sides == Sides{1, 1}
                       : kernel == input.sides && geometry.padding == ConvGeometry().padding;
  }

  /// The most elements in a window.
  double cost() const {
    const auto along = [&](std::size_t axis) {
      return static_cast<double>(is_adaptive ? input.sides[axis] / sides[axis] + 2 : kernel[axis]);
    };
    return along(0) * along(1);
  }

  Image input;
  bool is_adaptive;
  Sides sides{};
  Sides kernel{};
  ConvGeometry geometry;
};

}  // namespace zeropoint::ops
