#include "ops/shapes.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/sizes.hpp"

namespace zeropoint::ops {
namespace {

// Keeps products of these within 32 bits.
constexpr std::size_t kMostStep = 32767;

void check_steps(std::span<const std::size_t> values, std::size_t least, std::string_view name) {
  for (const std::size_t value : values) {
    if (value < least || value > kMostStep) {
      fail("a ", name, " of ", value, " is not valid: it must be from ", least, " to ", kMostStep);
    }
  }
}

void check_geometry(std::array<std::size_t, 2> kernel, const ConvGeometry& geometry) {
  check_steps(kernel, 1, "kernel size");
  check_steps(geometry.stride, 1, "stride");
  check_steps(geometry.dilation, 1, "dilation");
  check_steps(geometry.padding, 0, "padding");
}

}  // namespace

Window::Window(const Shape& input, std::array<std::size_t, 2> kernel, const ConvGeometry& geometry)
    : kernel_(kernel), geometry_(geometry) {
  check_geometry(kernel, geometry);
  if (input.size() != 4) {
    fail("the input has shape ", input,
         ", but it needs four axes: [batch, channels, height, width]");
  }
  batch_ = input[0];
  channels_ = input[1];
  for (std::size_t axis = 0; axis < 2; ++axis) {
    input_[axis] = input[2 + axis];
    const std::size_t padded = input_[axis] + geometry.padding[axis] + geometry.padding[2 + axis];
    const std::size_t reach = (kernel[axis] - 1) * geometry.dilation[axis] + 1;
    if (padded < reach) {
      fail("the input of shape ", input, " is too small: its ", axis == 0 ? "height" : "width",
           " with padding is ", padded, ", and the kernel spans ", reach);
    }
    output_[axis] = (padded - reach) / geometry.stride[axis] + 1;
  }
}

Shape Window::output_shape(std::size_t channels) const {
  return checked_result({batch_, channels, output_[0], output_[1]});
}

std::array<std::size_t, 4> same_padding(bool extra_last, const ConvGeometry& geometry,
                                        std::array<std::size_t, 2> kernel, const Shape& input) {
  std::array<std::size_t, 4> padding{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::size_t length = input[2 + axis];
    const std::size_t stride = std::max<std::size_t>(geometry.stride[axis], 1);
    const std::size_t reach = (kernel[axis] - 1) * geometry.dilation[axis] + 1;
    const std::size_t needed = round_up(length, stride) - stride + reach;
    const std::size_t total = needed > length ? needed - length : 0;
    padding[axis] = extra_last ? total / 2 : total - total / 2;
    padding[2 + axis] = total - padding[axis];
  }
  return padding;
}

std::size_t unreached_by_same_padding(const ConvGeometry& geometry,
                                      std::array<std::size_t, 2> kernel, const Shape& input) {
  std::size_t most = 0;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::size_t stride = std::max<std::size_t>(geometry.stride[axis], 1);
    const std::size_t needed = round_up(input[2 + axis], stride) - stride +
                               (kernel[axis] - 1) * geometry.dilation[axis] + 1;
    most = std::max(most, input[2 + axis] - std::min(needed, input[2 + axis]));
  }
  return most;
}

void check_convolution(const Shape& weight, const ConvGeometry& geometry) {
  if (weight.size() != 4) {
    fail("the weight has shape ", weight,
         ", but a convolution's has four axes: [out, in / groups, height, width]");
  }
  check_geometry({weight[2], weight[3]}, geometry);
  if (geometry.groups == 0 || weight[0] % geometry.groups != 0 || weight[0] == 0) {
    fail("cannot share ", count_of(weight[0], "output channel"), " among ",
         count_of(geometry.groups, "group"), ": each group needs the same number, at least 1");
  }
}

Window convolution_window(const Shape& input, const Shape& weight, const ConvGeometry& geometry) {
  check_convolution(weight, geometry);
  const Window window(input, {weight[2], weight[3]}, geometry);
  if (window.channels() != weight[1] * geometry.groups) {
    fail("the input of shape ", input, " has ", count_of(window.channels(), "channel"),
         ", but a weight of shape ", weight, " in ", count_of(geometry.groups, "group"), " needs ",
         weight[1] * geometry.groups);
  }
  return window;
}

void check_bias_count(std::size_t count, std::size_t channels) {
  if (count != 0 && count != channels) {
    fail("the bias has ", count_of(count, "value"), " for ", count_of(channels, "output channel"),
         ": it needs one for each");
  }
}

void check_linear(const Shape& weight) {
  if (weight.size() != 2) {
    fail("the weight has shape ", weight, ", but a Linear's has two axes: [outputs, inputs]");
  }
}

Shape linear_output_shape(const Shape& input, const Shape& weight) {
  check_linear(weight);
  if (input.empty() || input.back() != weight[1]) {
    fail("the input has shape ", input, ", but a weight of shape ", weight,
         " needs its last axis to be ", weight[1], " long");
  }
  Shape output = input;
  output.back() = weight[0];
  return checked_result(output);
}

}  // namespace zeropoint::ops
