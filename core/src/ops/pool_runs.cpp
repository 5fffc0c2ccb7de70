#include "ops/pool_runs.hpp"

#include "base/context_state.hpp"

namespace zeropoint::ops {
namespace {

/// For `void pool(const kernels::PoolTaps&, Reach rows, Reach columns, Scratch&, std::uint8_t*
/// results)`.
template <class Pool>
Run run_on_windows(const PoolWindows& windows, const Pool& pool) {
  std::array<std::vector<Reach>, 2> reaches;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    for (std::size_t position = 0; position < windows.sides[axis]; ++position) {
      reaches[axis].push_back(windows.reach(axis, position));
    }
  }
  return [=, image = windows.input, cycles = windows.cost() / 16](Context& context, Inputs inputs,
                                                                  Buffer output) {
    const std::size_t channels = image.channels;
    const std::size_t line = image.sides[1] * channels;
    const std::size_t output_line = reaches[1].size() * channels;
    share_out(context, image.batch * reaches[0].size(), cycles * static_cast<double>(output_line),
              [&](std::size_t begin, std::size_t end, Scratch& scratch) {
                for (std::size_t output_row = begin; output_row < end; ++output_row) {
                  const Reach rows = reaches[0][output_row % reaches[0].size()];
                  const std::uint8_t* const pixels =
                      inputs[0].as<std::uint8_t>() +
                      output_row / reaches[0].size() * image.area() * channels;
                  std::uint8_t* results = output.as<std::uint8_t>() + output_row * output_line;
                  for (const Reach columns : reaches[1]) {
                    auto* const taps =
                        scratch.places.reserve<const std::uint8_t*>(rows.count * columns.count);
                    for (std::size_t y = 0, tap = 0; y < rows.count; ++y) {
                      for (std::size_t x = 0; x < columns.count; ++x) {
                        taps[tap++] = pixels + (rows.first + y * rows.step) * line +
                                      (columns.first + x * columns.step) * channels;
                      }
                    }
                    pool(kernels::PoolTaps{taps, rows.count * columns.count, channels,
                                           flip_of(output.type)},
                         rows, columns, scratch, results);
                    results += channels;
                  }
                }
              });
  };
}

std::uint8_t byte_of(double code) {
  return static_cast<std::uint8_t>(static_cast<std::int32_t>(code));
}

/// `summed` lacks only its sum, which is that of the flipped codes.
std::uint8_t average_byte(const AverageOf& average, Summed summed, std::int32_t sum,
                          std::uint8_t flip) {
  summed.sum = static_cast<double>(sum - summed.count * flip);
  return byte_of(average(summed, nullptr));
}

}  // namespace

bool pools_in_vectors(const Setup& setup, double most_taps) {
  // Lists are made of the rows and columns, which must stay small beside the tensor.
  constexpr std::size_t kLongestSide = 1 << 20;
  const Shape& shape = setup.output.shape;
  return setup.vectors() != nullptr && is_byte(setup.output.type) && setup.output.size() > 0 &&
         most_taps <= kLongestSide && std::all_of(shape.begin(), shape.end(), [](std::size_t side) {
           return side <= kLongestSide;
         });
}

Run max_pool_run(const Setup& setup, const PoolWindows& windows, Range range) {
  const std::uint8_t flip = flip_of(setup.output.type);
  return run_on_windows(
      windows, [vectors = setup.vectors(), flipped = Range{range.min + flip, range.max + flip}](
                   const kernels::PoolTaps& taps, Reach, Reach, Scratch&, std::uint8_t* results) {
        vectors->max_codes(taps, flipped, results);
      });
}

Run average_pool_run(const Setup& setup, const PoolWindows& windows, const AverageOf& average,
                     bool counts_padding) {
  // Where there are more outputs than a whole window has sums, each sum's code is worked out once.
  const auto height = static_cast<std::int64_t>(windows.kernel[0]);
  const std::int64_t whole = height * static_cast<std::int64_t>(windows.kernel[1]);
  std::vector<std::uint8_t> codes(static_cast<std::size_t>(
      whole * 256 < static_cast<std::int64_t>(setup.output.size()) ? whole * 256 : 0));
  for (std::size_t sum = 0; sum < codes.size(); ++sum) {
    codes[sum] = average_byte(average, {0, whole, whole, height}, static_cast<std::int32_t>(sum),
                              flip_of(setup.output.type));
  }
  return run_on_windows(windows, [=, vectors = setup.vectors()](
                                     const kernels::PoolTaps& taps, Reach rows, Reach columns,
                                     Scratch& scratch, std::uint8_t* results) {
    auto* const sums = scratch.sums.reserve<std::int32_t>(taps.channels);
    vectors->sum_codes(taps, sums);
    const auto count = static_cast<std::int64_t>(taps.count);
    const Summed summed{0, count,
                        counts_padding
                            ? static_cast<std::int64_t>(rows.padded_count * columns.padded_count)
                            : count,
                        static_cast<std::int64_t>(rows.count)};
    const bool is_listed = !codes.empty() && count == whole;
    std::transform(sums, sums + taps.channels, results, [&](std::int32_t sum) {
      return is_listed ? codes[sum] : average_byte(average, summed, sum, taps.flip);
    });
  });
}

Run real_average_pool_run(const Setup& setup, const PoolWindows& windows, std::int64_t divisor) {
  const OutputGrid output(setup);
  const std::int32_t raised = raise_of(setup);
  const kernels::QuantizeMode mode{true,
                                   Ties::to_even,
                                   ZeroPointOrder::before_rounding,
                                   output.range.min + raised,
                                   output.range.max + raised,
                                   DType::uint8};
  return run_on_windows(windows, [=, vectors = setup.vectors(),
                                  quantize = state_of(setup.context).kernel.elementwise->quantize,
                                  scale = setup.input().scale(),
                                  zero_point = setup.input().zero_point(),
                                  addend = static_cast<float>(output.zero_point + raised)](
                                     const kernels::PoolTaps& taps, Reach, Reach, Scratch& scratch,
                                     std::uint8_t* results) {
    auto* const sums = scratch.sums.reserve<float>(taps.channels);
    vectors->sum_reals(taps, zero_point + taps.flip, scale, sums);
    const float count = divisor > 0 ? static_cast<float>(divisor) : static_cast<float>(taps.count);
    std::transform(sums, sums + taps.channels, sums, [count](float sum) { return sum / count; });
    quantize(sums, taps.channels, {&output.scale, &addend, false}, mode, results);
    std::transform(results, results + taps.channels, results,
                   [=](std::uint8_t code) { return static_cast<std::uint8_t>(code - raised); });
  });
}

Run mean_run(const Setup& setup, std::size_t count, std::size_t channels,
             const AverageOf& average) {
  return [=, vectors = setup.vectors(), images = setup.output.size() / channels](
             Context& context, Inputs inputs, Buffer output) {
    const std::uint8_t flip = flip_of(output.type);
    const Summed summed{0, static_cast<std::int64_t>(count), static_cast<std::int64_t>(count)};
    share_out(context, images,
              static_cast<double>(channels) * (40 + static_cast<double>(count) / 8),
              [&](std::size_t begin, std::size_t end, Scratch& scratch) {
                auto* const taps = scratch.places.reserve<const std::uint8_t*>(count);
                auto* const sums = scratch.sums.reserve<std::int32_t>(channels);
                for (std::size_t image = begin; image < end; ++image) {
                  for (std::size_t tap = 0; tap < count; ++tap) {
                    taps[tap] = inputs[0].as<std::uint8_t>() + (image * count + tap) * channels;
                  }
                  vectors->sum_codes({taps, count, channels, flip}, sums);
                  std::transform(
                      sums, sums + channels, output.as<std::uint8_t>() + image * channels,
                      [&](std::int32_t sum) { return average_byte(average, summed, sum, flip); });
                }
              });
  };
}

}  // namespace zeropoint::ops
