#include "ops/layer_weights.hpp"

#include <algorithm>
#include <functional>

#include "base/sizes.hpp"

namespace zeropoint::ops {
namespace {

std::size_t taps_of(const Shape& shape) { return shape.size() == 4 ? shape[2] * shape[3] : 1; }

/// Copies one output channel from (channel, row, column) order to (row, column, channel).
template <class Code, class Target>
void copy_channel(const Code* codes, const Shape& shape, std::size_t channel, Target* target) {
  const std::size_t inputs = shape[1];
  const std::size_t taps = taps_of(shape);
  const Code* source = codes + channel * inputs * taps;
  for (std::size_t tap = 0; tap < taps; ++tap) {
    for (std::size_t input = 0; input < inputs; ++input) {
      target[tap * inputs + input] = source[input * taps + tap];
    }
  }
}

std::size_t depth_of(const Shape& shape) { return shape[1] * taps_of(shape); }

bool has_zero_points(const QuantizedTensor& weight) {
  const std::span<const double> all = weight.params().zero_points();
  return !std::all_of(all.begin(), all.end(), std::logical_not());
}

/// With many outputs to each input, a GEMM for each group is quicker.
bool suits_depthwise(const QuantizedTensor& weight, const SumTraits& traits) {
  constexpr std::size_t kMostMultiplier = 16;
  // So many products of 255 × 255 fit int32.
  constexpr std::size_t kMostTaps = 32768;
  const Shape& shape = weight.shape();
  return shape.size() == 4 && shape[1] == 1 && traits.geometry.groups > 1 &&
         shape[0] <= kMostMultiplier * traits.geometry.groups && taps_of(shape) <= kMostTaps &&
         (traits.pairing == Pairing::none || !has_zero_points(weight));
}

/// With few channels, the transforms cost more than the products that they save.
bool suits_winograd(const Shape& shape, const ConvGeometry& geometry) {
  return shape.size() == 4 && shape[2] == 3 && shape[3] == 3 && shape[1] >= 16 &&
         shape[1] % 2 == 0 && geometry.groups == 1 && geometry.stride == ConvGeometry().stride &&
         geometry.dilation == ConvGeometry().dilation;
}

void pack_depthwise(const QuantizedTensor& weight, LayerWeights& packed) {
  const std::size_t channels = weight.shape()[0];
  const std::size_t width = packed.kernel->layers->block_channels;
  const std::size_t pairs = divide_up(taps_of(weight.shape()), 2);
  packed.blocks.resize(round_up(channels, width) * pairs * 2);
  packed.channel_sums.resize(channels + kernels::kWidestVector);
  gemm::SumOperands operands;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    gather_weights(weight, channel, operands);
    const std::size_t within = channel % width;
    const std::size_t lane = within / 4 % 2 * (width / 2) + within / 8 * 4 + within % 4;
    for (std::size_t tap = 0; tap < operands.weights.size(); ++tap) {
      const std::int32_t centred = operands.weights[tap] - operands.weight_zero_point;
      packed.blocks[((channel / width * pairs + tap / 2) * width + lane) * 2 + tap % 2] =
          static_cast<std::int16_t>(centred);
      packed.channel_sums[channel] += centred;
    }
  }
  packed.greatest_magnitude = static_cast<std::int64_t>(pairs) * 2 * 255;
}

void pack_matrices(const QuantizedTensor& weight, std::size_t groups,
                   const kernels::GemmMethod& method, LayerWeights& packed) {
  const Params& params = weight.params();
  const std::size_t inputs = weight.shape()[1];
  const std::size_t taps = taps_of(weight.shape());
  const std::size_t depth = taps * packed.tap_depth;
  const std::size_t columns = weight.shape()[0] / groups;
  const bool is_in_order = depth == inputs * taps && (taps == 1 || inputs == 1);

  for (std::size_t group = 0; group < groups; ++group) {
    const std::uint8_t* const codes =
        static_cast<const std::uint8_t*>(weight.codes().data()) + group * columns * inputs * taps;
    const std::span<const double> zero_points =
        params.is_per_tensor() ? params.zero_points()
                               : params.zero_points().subspan(group * columns, columns);
    const auto reorder = [&](std::size_t column, std::uint8_t* target) {
      std::fill_n(target, depth, 0);
      packed.kernel->elementwise->transpose(
          {codes + column * inputs * taps, taps, inputs, taps, 1, target, packed.tap_depth});
    };
    packed.matrices.push_back(
        gemm::pack_weights(*packed.kernel, method, {codes, columns * inputs * taps, params.dtype()},
                           {{columns, depth}, WeightLayout::n_by_k, zero_points},
                           is_in_order ? gemm::ColumnReader() : reorder));
    packed.greatest_magnitude =
        std::max(packed.greatest_magnitude, packed.matrices.back().greatest_magnitude);
  }
}

}  // namespace

LayerWeights::LayerWeights(const Context& context, const QuantizedTensor& weight,
                           const SumTraits& traits)
    : kernel(&state_of(context).kernel), channels(weight.shape()[0]), pairing(traits.pairing) {
  const Shape& shape = weight.shape();
  tap_depth = pairing == Pairing::within_tap ? round_up(shape[1], 2) : shape[1];
  const kernels::GemmMethod* chosen = kernel->gemm;
  if (pairing != Pairing::none) {
    chosen = gemm::saturating_method(context, tap_depth * taps_of(shape), traits.greatest_bias);
    // A term that only evens a tap out must count for nothing.
    if (chosen == nullptr || (tap_depth != shape[1] && has_zero_points(weight))) {
      method = SumMethod::reference;
      greatest_magnitude = static_cast<std::int64_t>(depth_of(shape)) * 255;
      return;
    }
  }
  if (kernel->layers != nullptr && suits_depthwise(weight, traits)) {
    method = SumMethod::depthwise;
    pack_depthwise(weight, *this);
    return;
  }
  // Splitting pairs costs two transpositions, which a shallow sum does not repay. It also needs
  // each tap in whole groups.
  constexpr std::size_t kLeastSplitDepth = 192;
  const kernels::GemmMethod* const unsplit = chosen->unsplit != nullptr ? chosen->unsplit : chosen;
  if (unsplit->winograd != nullptr && suits_winograd(shape, traits.geometry)) {
    method = SumMethod::winograd;
  }
  const bool is_ragged = shape.size() == 4 && tap_depth % chosen->group != 0;
  const bool splits =
      method == SumMethod::gemm && !is_ragged && depth_of(shape) >= kLeastSplitDepth;
  pack_matrices(weight, traits.geometry.groups, splits ? *chosen : *unsplit, *this);
}

void gather_weights(const QuantizedTensor& weight, std::size_t channel,
                    gemm::SumOperands& operands) {
  operands.weights.resize(depth_of(weight.shape()));
  weight.codes().visit([&](const auto* codes) {
    copy_channel(codes, weight.shape(), channel, operands.weights.data());
  });
  const Params& params = weight.params();
  operands.weight_zero_point =
      static_cast<std::int32_t>(params.zero_points()[params.is_per_tensor() ? 0 : channel]);
}

void gather_row(ConstCodeSpan input, std::size_t depth, std::size_t row, bool saturates,
                gemm::SumOperands& operands) {
  input.visit([&](const auto* codes) {
    operands.inputs.assign(codes + row * depth, codes + (row + 1) * depth);
  });
  operands.paired_runs.assign(saturates ? 1 : 0, {0, depth});
}

}  // namespace zeropoint::ops
