#include <algorithm>

#include "base/sizes.hpp"
#include "ops/staging.hpp"

namespace zeropoint::ops {
namespace {

void convolve_depthwise_block(const ConvolutionCall& call, const OutputBlock& block,
                              Scratch& scratch) {
  const kernels::Kernel& kernel = *call.weights.kernel;
  const StagedAxis down(call.window.along(0), block.top, block.height);
  const StagedAxis across(call.window.along(1), block.left, block.width);
  // Pairs saturate on the codes as they are, so then the zero point is taken out afterwards.
  const bool saturates = call.weights.pairing != Pairing::none;
  const kernels::StagedImage image =
      stage(call, block.image, down, across, saturates ? 0 : call.zero_point,
            call.channels / call.window.channels(), scratch);

  const std::size_t positions = block.height * block.width;
  const std::size_t pairs = divide_up(call.window.taps(), 2);
  auto* const windows = scratch.places.reserve<std::size_t>(positions + 2 * pairs);
  std::size_t* const taps = windows + positions;
  const auto list_places = [&](std::size_t rows, std::size_t columns, std::size_t row_step,
                               std::size_t column_step, std::size_t* places) {
    for (std::size_t y = 0; y < rows; ++y) {
      for (std::size_t x = 0; x < columns; ++x) {
        *places++ = y * row_step * image.row_step + x * column_step * image.channels;
      }
    }
  };
  list_places(block.height, block.width, down.window_step, across.window_step, windows);
  // An odd last tap pairs with any other, whose weight is 0.
  taps[2 * pairs - 1] = 0;
  list_places(down.axis.kernel, across.axis.kernel, down.tap_step, across.tap_step, taps);

  constexpr std::size_t kPositionsAtOnce = 64;
  const std::size_t width = kernel.layers->block_channels;
  alignas(64) std::int32_t sums[kPositionsAtOnce * 2 * kernels::kWidestVector];
  // The block is whole rows or part of one, so its outputs follow one another.
  const std::size_t start =
      block.image * call.window.output_area() + block.top * across.axis.output + block.left;
  for (std::size_t first = 0; first < positions; first += kPositionsAtOnce) {
    const std::size_t count = std::min(kPositionsAtOnce, positions - first);
    for (std::size_t channel = 0; channel < call.channels; channel += width) {
      kernel.layers->depthwise({image.data + channel, windows + first, count, taps, pairs,
                                &call.weights.blocks[channel * pairs * 2], saturates},
                               sums);
      kernels::Destination destination =
          call.destination(start + first, channel, std::min(width, call.channels - channel));
      destination.terms.input_zero_point = saturates ? call.zero_point : 0;
      destination.terms.column_sums = &call.weights.channel_sums[channel];
      kernel.elementwise->store_tile({sums, width, 0, count}, destination);
    }
  }
}

}  // namespace

void convolve_depthwise(Context& context, const ConvolutionCall& call) {
  // A block stays in the second-level cache. Smaller ones would stage their rims too often.
  constexpr std::size_t kStagedCodes = std::size_t{64} << 10;
  const auto step_of = [&](std::size_t axis) {
    return std::min(call.window.along(axis).stride, call.window.along(axis).kernel);
  };
  const std::size_t fitting = kStagedCodes / call.channels / step_of(0) / step_of(1);
  const std::size_t shared =
      divide_up(call.window.batch() * call.window.along(0).output, context.threads()) *
      call.window.along(1).output;
  const std::size_t positions = std::max<std::size_t>(std::min(fitting, shared), 8);
  const OutputBlocks blocks(call.window, positions, 1);
  const double cycles =
      static_cast<double>(positions * call.channels) * static_cast<double>(call.window.taps()) / 8;
  share_out(context, blocks.count(), cycles,
            [&](std::size_t begin, std::size_t end, Scratch& scratch) {
              for (std::size_t block = begin; block < end; ++block) {
                convolve_depthwise_block(call, blocks[block], scratch);
              }
            });
}

}  // namespace zeropoint::ops
