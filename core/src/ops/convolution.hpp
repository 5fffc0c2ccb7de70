#pragma once

// The ways to compute a convolution. All take images with their channels last, and give them so.

#include "ops/layer_weights.hpp"
#include "ops/shapes.hpp"

namespace zeropoint::ops {

struct ConvolutionCall {
  const std::uint8_t* image(std::size_t position) const {
    return static_cast<const std::uint8_t*>(input.data()) +
           position * window.input_area() * window.channels();
  }

  /// For `columns` channels from `channel` on, at the output positions from `position` on.
  kernels::Destination destination(std::size_t position, std::size_t channel,
                                   std::size_t columns) const {
    return {.terms = {},
            .rescale = &rescale,
            .first_column = channel,
            .columns = columns,
            .data = static_cast<std::uint8_t*>(output) +
                    (position * channels + channel) * rescale.output_bytes,
            .stride = channels * rescale.output_bytes};
  }

  const LayerWeights& weights;
  const Window& window;
  ConstCodeSpan input;
  std::int32_t zero_point;
  const kernels::Rescale& rescale;
  /// Those of the output.
  std::size_t channels;
  void* output;
};

/// As a matrix product whose rows are the windows, one for each output position.
void convolve_by_gemm(Context& context, const ConvolutionCall& call);

void convolve_depthwise(Context& context, const ConvolutionCall& call);

/// Returns false, having done nothing, if the image is too small for it or a sum could overflow.
bool convolve_by_winograd(Context& context, const ConvolutionCall& call);

}  // namespace zeropoint::ops
