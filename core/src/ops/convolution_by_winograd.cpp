#include <algorithm>

#include "base/sizes.hpp"
#include "ops/staging.hpp"

// kernels/vector/winograd.hpp has the method.

namespace zeropoint::ops {
namespace {

std::size_t patches_in(std::size_t height, std::size_t width) {
  return divide_up(height, 2) * divide_up(width, 2);
}

/// Computes the panels from `first_panel` up to `end_panel`.
void convolve_patches(const ConvolutionCall& call, const OutputBlock& block,
                      std::size_t first_panel, std::size_t end_panel, Scratch& scratch) {
  constexpr std::size_t kMatrices = 16;
  const PackedWeights::State& weights = call.weights.matrices[0];
  const kernels::WinogradKernels& winograd = *weights.method->winograd;
  const std::size_t width = weights.method->panel_columns;
  const std::size_t channels = call.window.channels();
  const std::size_t patches = patches_in(block.height, block.width);
  // Rows of a round length would crowd into few sets of the cache.
  const std::size_t stride = round_up(channels, call.weights.kernel->layers->block_channels) +
                             (channels % 128 == 0 ? 32 : 0);
  const WindowAxis across = call.window.along(1);
  const kernels::WinogradBlock work{
      .image =
          stage(call, block.image, {call.window.along(0), block.top, round_up(block.height, 2)},
                {across, block.left, round_up(block.width, 2)}, call.zero_point, 1, scratch),
      .height = block.height,
      .width = block.width,
      .inputs = scratch.packed_input.reserve<std::int16_t>(kMatrices * patches * stride),
      .input_stride = stride,
      .weights = scratch.packed_weights.reserve<std::int16_t>(kMatrices * (channels + 2) * width),
      .products = scratch.products.reserve<std::int32_t>(kMatrices * patches * width)};
  winograd.transform_inputs(work);

  auto* const sums = scratch.sums.reserve<std::int32_t>(block.height * block.width * width);
  const std::size_t start =
      block.image * call.window.output_area() + block.top * across.output + block.left;
  const std::size_t lines = block.width == across.output ? 1 : block.height;
  const std::size_t line = block.height * block.width / lines;
  for (std::size_t channel = first_panel * width; channel < end_panel * width; channel += width) {
    const std::size_t columns = std::min(width, call.channels - channel);
    winograd.multiply(work, weights.panel(channel), columns,
                      weights.zero_points.empty() ? nullptr : &weights.zero_points[channel], sums);
    for (std::size_t y = 0; y < lines; ++y) {
      call.weights.kernel->elementwise->store_tile(
          {sums + y * line * width, width, 0, line},
          call.destination(start + y * across.output, channel, columns));
    }
  }
}

}  // namespace

bool convolve_by_winograd(Context& context, const ConvolutionCall& call) {
  // Transforming the weights costs about as much as three patches do.
  const std::size_t patches = patches_in(call.window.along(0).output, call.window.along(1).output);
  const std::int64_t reach =
      call.weights.greatest_magnitude * gemm::input_reach(call.input.storage(), call.zero_point);
  if (2 * (patches + 3) > call.window.output_area() || reach > INT32_MAX / 4) {
    return false;
  }
  // Fewer would transform the weights too often, and more would not stay in the cache.
  constexpr std::size_t kBlockPatches = 64;
  const OutputBlocks blocks(call.window, 4 * kBlockPatches, 2);
  const std::size_t width = call.weights.matrices[0].method->panel_columns;
  const std::size_t panels = divide_up(call.channels, width);
  // Threads take panels, so that they can share a block, whose inputs each then transforms.
  const auto cycles =
      static_cast<double>(std::min(patches, kBlockPatches) * width * call.window.channels()) / 2;
  share_out(context, blocks.count() * panels, cycles,
            [&](std::size_t begin, std::size_t end, Scratch& scratch) {
              for (std::size_t block = begin / panels; block * panels < end; ++block) {
                const std::size_t first = block * panels;
                convolve_patches(call, blocks[block], std::max(begin, first) - first,
                                 std::min(end - first, panels), scratch);
              }
            });
  return true;
}

}  // namespace zeropoint::ops
