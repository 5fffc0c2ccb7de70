#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <zeropoint/layers.hpp>

namespace zeropoint::ops {

struct WindowAxis {
  /// Where a tap of an output is. Before the input this wraps around, and so is past its end too.
  std::size_t source(std::size_t position, std::size_t tap) const {
    return position * stride + tap * dilation - padding;
  }

  std::size_t input;
  std::size_t output;
  std::size_t kernel;
  std::size_t stride;
  std::size_t dilation;
  /// Before the input.
  std::size_t padding;
};

/// A convolution's or a pooling's window over [batch, channels, height, width].
class Window {
 public:
  /// Throws for a geometry or an input that does not work.
  Window(const Shape& input, std::array<std::size_t, 2> kernel, const ConvGeometry& geometry);

  std::size_t batch() const { return batch_; }
  std::size_t channels() const { return channels_; }
  /// The values in one channel of the input, and of the output.
  std::size_t input_area() const { return input_[0] * input_[1]; }
  std::size_t output_area() const { return output_[0] * output_[1]; }
  std::size_t taps() const { return kernel_[0] * kernel_[1]; }
  Shape output_shape(std::size_t channels) const;

  /// Axis 0 is the height, and axis 1 the width.
  WindowAxis along(std::size_t axis) const {
    return {input_[axis],
            output_[axis],
            kernel_[axis],
            geometry_.stride[axis],
            geometry_.dilation[axis],
            geometry_.padding[axis]};
  }

  /// Calls visit(tap, at) for each tap of one output position, in row-major order. `at` is the
  /// place within an input channel, or nothing in the padding.
  template <class Visit>
  void for_each_tap(std::size_t position, Visit visit) const {
    // Above and left of the input these wrap around, and so fail the same test as below and right.
    const std::size_t top = position / output_[1] * geometry_.stride[0] - geometry_.padding[0];
    const std::size_t left = position % output_[1] * geometry_.stride[1] - geometry_.padding[1];
    for (std::size_t row = 0; row < kernel_[0]; ++row) {
      const std::size_t y = top + row * geometry_.dilation[0];
      for (std::size_t column = 0; column < kernel_[1]; ++column) {
        const std::size_t x = left + column * geometry_.dilation[1];
        const bool is_inside = y < input_[0] && x < input_[1];
        visit(row * kernel_[1] + column,
              is_inside ? std::optional(y * input_[1] + x) : std::nullopt);
      }
    }
  }

 private:
  std::size_t batch_;
  std::size_t channels_;
  std::array<std::size_t, 2> input_;
  std::array<std::size_t, 2> output_;
  std::array<std::size_t, 2> kernel_;
  ConvGeometry geometry_;
};

/// Padding that makes the output as long as the input over the stride.
std::array<std::size_t, 4> same_padding(bool extra_last, const ConvGeometry& geometry,
                                        std::array<std::size_t, 2> kernel, const Shape& input);

/// The rows or columns beyond the last window, where strides are so long that none is padded.
std::size_t unreached_by_same_padding(const ConvGeometry& geometry,
                                      std::array<std::size_t, 2> kernel, const Shape& input);

/// Throws unless weights of this shape and this geometry make a convolution.
void check_convolution(const Shape& weight, const ConvGeometry& geometry);

/// The window of that convolution over an input, whose channels it checks.
Window convolution_window(const Shape& input, const Shape& weight, const ConvGeometry& geometry);

/// Throws unless there is no bias, or one value per output channel.
void check_bias_count(std::size_t count, std::size_t channels);

/// Throws unless weights of this shape make a Linear.
void check_linear(const Shape& weight);

/// The output shape of a Linear with weights of this shape, whose input it checks.
Shape linear_output_shape(const Shape& input, const Shape& weight);

}  // namespace zeropoint::ops
