#include "ops/staging.hpp"

#include <algorithm>

#include "base/sizes.hpp"

namespace zeropoint::ops {

StagedAxis::StagedAxis(const WindowAxis& whole, std::size_t first_output, std::size_t outputs)
    : axis(whole), first(first_output) {
  const std::size_t spanned = (outputs - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
  // A dense copy is much the quicker, so it may be somewhat the larger.
  is_dense = spanned / 4 <= outputs * axis.kernel;
  length = is_dense ? spanned : outputs * axis.kernel;
  window_step = is_dense ? axis.stride : axis.kernel;
  tap_step = is_dense ? axis.dilation : 1;
}

OutputBlocks::OutputBlocks(const Window& window, std::size_t positions, std::size_t unit)
    : images_(window.batch()),
      image_height_(window.along(0).output),
      image_width_(window.along(1).output) {
  const auto even_part = [unit](std::size_t length, std::size_t most) {
    const std::size_t units = divide_up(length, unit);
    return divide_up(units, divide_up(units, std::max<std::size_t>(most / unit, 1))) * unit;
  };
  width_ = even_part(image_width_, positions / unit);
  height_ = width_ < image_width_ ? unit : even_part(image_height_, positions / width_);
  down_ = divide_up(image_height_, height_);
  across_ = divide_up(image_width_, width_);
}

OutputBlock OutputBlocks::operator[](std::size_t position) const {
  const std::size_t top = position / across_ % down_ * height_;
  const std::size_t left = position % across_ * width_;
  return {position / across_ / down_, top, left, std::min(height_, image_height_ - top),
          std::min(width_, image_width_ - left)};
}

kernels::StagedImage stage(const ConvolutionCall& call, std::size_t image, const StagedAxis& down,
                           const StagedAxis& across, std::int32_t origin, std::size_t repeats,
                           Scratch& scratch) {
  const std::size_t given = call.window.channels();
  const std::size_t channels = given * repeats;
  const std::size_t row_step = across.length * channels;
  constexpr std::size_t kSlack = 2 * kernels::kWidestVector;
  auto* const staged = scratch.staged.reserve<std::int16_t>(down.length * row_step + kSlack);
  std::fill_n(staged + down.length * row_step, kSlack, 0);
  const std::uint8_t flip = call.input.storage() == DType::int8 ? 0x80 : 0;
  const auto padding = static_cast<std::int16_t>(call.zero_point - origin);
  for (std::size_t row = 0; row < down.length; ++row) {
    const std::size_t y = down.source(row);
    for (std::size_t column = 0, run = 0; column < across.length; column += run) {
      std::int16_t* const target = staged + row * row_step + column * channels;
      const std::size_t x = across.source(column);
      if (y >= down.axis.input || x >= across.axis.input) {
        run = y >= down.axis.input ? across.length : 1;
        std::fill_n(target, run * channels, padding);
        continue;
      }
      run = across.is_dense ? std::min(across.length - column, across.axis.input - x) : 1;
      call.weights.kernel->layers->widen(call.image(image) + (y * across.axis.input + x) * given,
                                         run * given, flip,
                                         static_cast<std::int16_t>(origin + flip), target);
      for (std::size_t i = run * given; repeats > 1 && i-- > 0;) {
        const std::int16_t code = target[i];
        std::fill_n(target + i * repeats, repeats, code);
      }
    }
  }
  return {staged, channels, row_step};
}

}  // namespace zeropoint::ops
