#include <algorithm>
#include <cstring>
#include <utility>

#include "ops/convolution.hpp"

namespace zeropoint::ops {
namespace {

/// Points the GEMM at the windows where they lie. A piece is a row of a window where its taps are
/// neighbours in memory, and otherwise one tap. Only a piece with padding in it is copied.
class WindowRows final : public gemm::ScatteredRows {
 public:
  WindowRows(const ConvolutionCall& call, std::size_t group)
      : call_(call),
        down_(call.window.along(0)),
        across_(call.window.along(1)),
        pixel_bytes_(call.window.channels()),
        tap_bytes_(pixel_bytes_ / call.weights.matrices.size()),
        first_channel_(group * tap_bytes_),
        piece_taps_(call.weights.tap_depth == pixel_bytes_ && tap_bytes_ == pixel_bytes_ &&
                            across_.dilation == 1
                        ? across_.kernel
                        : 1) {}

  kernels::Pieces locate(std::size_t first, std::size_t count, Scratch& scratch) const override {
    const WindowAxis down = down_;
    const WindowAxis across = across_;
    const std::size_t length = piece_taps_ * call_.weights.tap_depth;
    const std::size_t per_line = across.kernel / piece_taps_;
    const std::size_t per_row = down.kernel * per_line;
    const std::size_t pixel_bytes = pixel_bytes_;
    auto* const starts = scratch.places.reserve<const std::uint8_t*>(count * per_row);
    auto* const padding = scratch.staged.reserve<std::uint8_t>((count * per_row + 1) * length);
    std::memset(padding, call_.zero_point, length);
    std::uint8_t* spare = padding + length;
    // A piece that starts before this column lies wholly in the image.
    const bool is_evened = call_.weights.tap_depth != tap_bytes_;
    const std::size_t whole_before =
        is_evened || across.input < piece_taps_ ? 0 : across.input - piece_taps_ + 1;

    for (std::size_t done = 0; done < count;) {
      const std::size_t line = (first + done) / across.output;
      const std::size_t begin = (first + done) % across.output;
      const std::size_t run = std::min(across.output - begin, count - done);
      for (std::size_t piece = 0; piece < per_row; ++piece) {
        const std::size_t y = down.source(line % down.output, piece / per_line);
        const std::uint8_t* const pixels =
            y < down.input
                ? call_.image(line / down.output) + y * across.input * pixel_bytes + first_channel_
                : nullptr;
        const std::uint8_t** start = starts + done * per_row + piece;
        std::size_t x = across.source(begin, piece % per_line);
        for (std::size_t i = 0; i < run; ++i, x += across.stride, start += per_row) {
          if (pixels != nullptr && x < whole_before) [[likely]] {
            *start = pixels + x * pixel_bytes;
          } else {
            *start = pixels != nullptr && copy_taps(pixels, x, spare)
                         ? std::exchange(spare, spare + length)
                         : padding;
          }
        }
      }
      done += run;
    }
    return {starts, count, per_row, length};
  }

 private:
  /// Returns false if they are all padding.
  bool copy_taps(const std::uint8_t* pixels, std::size_t x, std::uint8_t* target) const {
    const std::size_t skipped = x < across_.input ? 0 : 0 - x;
    if (skipped >= piece_taps_ || across_.input == 0) {
      return false;
    }
    const std::size_t inside = std::min(piece_taps_ - skipped, across_.input - (x + skipped));
    std::memset(target, call_.zero_point, piece_taps_ * call_.weights.tap_depth);
    std::memcpy(target + skipped * tap_bytes_, pixels + (x + skipped) * pixel_bytes_,
                inside * tap_bytes_);
    return true;
  }

  const ConvolutionCall& call_;
  WindowAxis down_;
  WindowAxis across_;
  std::size_t pixel_bytes_;
  std::size_t tap_bytes_;
  std::size_t first_channel_;
  std::size_t piece_taps_;
};

}  // namespace

void convolve_by_gemm(Context& context, const ConvolutionCall& call) {
  const std::vector<PackedWeights::State>& matrices = call.weights.matrices;
  const auto is_identity = [](const WindowAxis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.output == axis.input;
  };
  const bool is_matrix = matrices.size() == 1 && matrices[0].depth == call.window.channels() &&
                         is_identity(call.window.along(0)) && is_identity(call.window.along(1));
  const std::size_t rows = call.window.batch() * call.window.output_area();
  for (std::size_t group = 0; group < matrices.size(); ++group) {
    const WindowRows windows(call, group);
    gemm::run_gemm(context, {call.input, rows, call.zero_point, is_matrix ? nullptr : &windows},
                   matrices[group],
                   {call.output, call.channels, call.rescale, group * matrices[group].columns});
  }
}

}  // namespace zeropoint::ops
