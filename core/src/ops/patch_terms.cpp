#include <algorithm>

#include "ops/layer_state.hpp"
#include "ops/shapes.hpp"

// The terms of one output of a convolution, for its steps and for the reference sum.

namespace zeropoint::ops {
namespace {

/// Copies the patch at one output position from the `channels` planes that start at `planes`.
template <class Code, class Target>
void copy_patch(const Window& window, const Code* planes, std::size_t channels,
                std::size_t position, Target padding, Target* patch) {
  const std::size_t area = window.input_area();
  window.for_each_tap(position, [&](std::size_t tap, std::optional<std::size_t> at) {
    Target* const target = patch + tap * channels;
    if (!at) {
      std::fill_n(target, channels, padding);
      return;
    }
    const Code* const source = planes + *at;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      target[channel] = source[channel * area];
    }
  });
}

/// Where the input channels start that the output at a row-major position is made from.
std::size_t first_input_of(std::size_t flat, const Window& window, const Shape& weight,
                           std::size_t groups) {
  const std::size_t slice = flat / window.output_area() / (weight[0] / groups);
  return slice * weight[1] * window.input_area();
}

}  // namespace

void gather_patch(const Layer::State& layer, const ConvGeometry& geometry, ConstCodeSpan input,
                  const Shape& input_shape, std::size_t flat, gemm::SumOperands& operands) {
  const Shape& weight = layer.options.weight.shape();
  const Window window = convolution_window(input_shape, weight, geometry);
  const std::size_t inputs = weight[1];
  const std::size_t position = flat % window.output_area();
  operands.inputs.resize(inputs * window.taps());
  input.visit([&](const auto* codes) {
    copy_patch(window, codes + first_input_of(flat, window, weight, geometry.groups), inputs,
               position, operands.input_zero_point, operands.inputs.data());
  });

  operands.paired_runs.clear();
  if (layer.weights.pairing == Pairing::none) {
    return;
  }
  if (layer.weights.pairing == Pairing::adjacent) {
    operands.paired_runs.push_back({0, operands.inputs.size()});
    return;
  }
  window.for_each_tap(position, [&](std::size_t tap, std::optional<std::size_t> at) {
    if (at) {
      operands.paired_runs.push_back({tap * inputs, inputs});
    }
  });
}

std::vector<std::optional<std::size_t>> patch_positions(const Layer::State& layer,
                                                        const ConvGeometry& geometry,
                                                        const Shape& input_shape,
                                                        std::size_t flat) {
  const Shape& weight = layer.options.weight.shape();
  const Window window = convolution_window(input_shape, weight, geometry);
  const std::size_t first = first_input_of(flat, window, weight, geometry.groups);
  std::vector<std::optional<std::size_t>> positions;
  window.for_each_tap(flat % window.output_area(), [&](std::size_t, std::optional<std::size_t> at) {
    for (std::size_t channel = 0; channel < weight[1]; ++channel) {
      positions.push_back(at ? std::optional(first + channel * window.input_area() + *at) : at);
    }
  });
  return positions;
}

}  // namespace zeropoint::ops
