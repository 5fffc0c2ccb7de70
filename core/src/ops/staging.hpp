#pragma once

// The kernels that multiply int16 work on a *block* of outputs at a time, whose input is first
// *staged*: copied with its padding, and widened.

#include "ops/convolution.hpp"

namespace zeropoint::ops {

/// A block's part of one axis.
struct StagedAxis {
  /// Where taps or windows are far apart, each window is copied by itself. That keeps the copy
  /// within the size of the work.
  StagedAxis(const WindowAxis& whole, std::size_t first_output, std::size_t outputs);

  /// The place in the input of a place in the copy.
  std::size_t source(std::size_t place) const {
    return is_dense ? axis.source(first, 0) + place
                    : axis.source(first + place / axis.kernel, place % axis.kernel);
  }

  WindowAxis axis;
  std::size_t first;
  bool is_dense;
  std::size_t length;
  /// Within the copy.
  std::size_t window_step;
  std::size_t tap_step;
};

struct OutputBlock {
  std::size_t image;
  std::size_t top;
  std::size_t left;
  std::size_t height;
  std::size_t width;
};

/// Cuts the outputs into blocks of about `positions`, which are whole rows unless those are longer.
/// But for the last, their sides are multiples of `unit`.
class OutputBlocks {
 public:
  OutputBlocks(const Window& window, std::size_t positions, std::size_t unit);

  std::size_t count() const { return images_ * down_ * across_; }
  OutputBlock operator[](std::size_t position) const;

 private:
  std::size_t images_;
  std::size_t image_height_;
  std::size_t image_width_;
  std::size_t height_;
  std::size_t width_;
  std::size_t down_;
  std::size_t across_;
};

/// Copies codes less `origin`, with each channel `repeats` times, into the scratch's `staged`.
kernels::StagedImage stage(const ConvolutionCall& call, std::size_t image, const StagedAxis& down,
                           const StagedAxis& across, std::int32_t origin, std::size_t repeats,
                           Scratch& scratch);

}  // namespace zeropoint::ops
