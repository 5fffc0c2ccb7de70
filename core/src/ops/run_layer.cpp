// Takes a call to the method that the layer's weights were packed for, in the order of axes that it
// needs.

#include <algorithm>

#include "kernels/scalar/reference.hpp"
#include "ops/axes.hpp"
#include "ops/convolution.hpp"
#include "ops/layer_state.hpp"

namespace zeropoint::ops {
namespace {

/// Channels are first here.
void run_by_reference(const Layer::State& layer, const LayerCall& call,
                      const kernels::Rescale& rescale) {
  const Shape& weight = layer.options.weight.shape();
  const Window* const window = call.window;
  const std::size_t rows = call.output.size() / weight[0];
  const Shape input_shape = window != nullptr
                                ? Shape{window->batch(), window->channels(), window->along(0).input,
                                        window->along(1).input}
                                : Shape{rows, weight[1]};
  const Shape output_shape =
      window != nullptr ? window->output_shape(weight[0]) : Shape{rows, weight[0]};
  gemm::SumOperands operands;
  for (std::size_t flat = 0; flat < call.output.size(); ++flat) {
    layer.gather(call.input, input_shape, output_shape, flat, operands);
    const std::int32_t sum = gemm::checked_accumulator(gemm::reference_sum(operands));
    const std::size_t channel = layer.channel_of(output_shape, flat);
    layer.plan.check_headroom(channel, sum, sum);
    const bool keeps_sum = rescale.kind == kernels::RescaleKind::accumulators;
    call.output.set(flat,
                    keeps_sum ? sum : kernels::reference::rescale(sum, rescale, channel).code);
  }
}

/// An engine that pairs within a tap skips the padding, so nothing saturates there. The GEMM does
/// not skip it, and what it loses there is put back.
void convolve_sparing_padding(Context& context, const Layer::State& layer,
                              const ConvolutionCall& call) {
  const std::size_t channels = call.channels;
  const std::size_t inputs = layer.options.weight.shape()[1];
  std::vector<std::int32_t> lost(call.window.taps() * channels);
  gemm::SumOperands operands;
  operands.inputs.assign(call.window.taps() * inputs, call.zero_point);
  for (std::size_t tap = 0; tap < call.window.taps(); ++tap) {
    operands.paired_runs.push_back({tap * inputs, inputs});
  }
  for (std::size_t channel = 0; channel < channels; ++channel) {
    gather_weights(layer.options.weight, channel, operands);
    for (const ProductPair& pair : gemm::pairs_of(operands)) {
      lost[pair.first / inputs * channels + channel] += pair.exact - pair.kept;
    }
  }
  std::vector<std::int32_t> sums(call.window.batch() * call.window.output_area() * channels);
  convolve_by_gemm(context, {call.weights, call.window, call.input, call.zero_point,
                             gemm::keep_accumulators(), channels, sums.data()});
  for (std::size_t position = 0; position * channels < sums.size(); ++position) {
    call.window.for_each_tap(
        position % call.window.output_area(), [&](std::size_t tap, std::optional<std::size_t> at) {
          for (std::size_t channel = 0; !at && channel < channels; ++channel) {
            sums[position * channels + channel] += lost[tap * channels + channel];
          }
        });
  }
  rescale_sums(context, sums, channels, call.rescale, call.output);
}

bool spares_padding(const Layer::State& layer) {
  // Up to 128, two products of the zero point always fit 16 bits.
  return layer.weights.pairing == Pairing::within_tap && layer.options.input.zero_point() > 128;
}

void run_in_own_order(Context& context, const Layer::State& layer, const LayerCall& call,
                      const kernels::Rescale& rescale) {
  const LayerWeights& weights = layer.weights;
  const std::size_t channels = weights.channels;
  const auto zero_point = static_cast<std::int32_t>(layer.options.input.zero_point());
  if (!weights.serves(context)) {
    return run_by_reference(layer, call, rescale);
  }
  if (call.window == nullptr) {
    return gemm::run_gemm(context, {call.input, call.output.size() / channels, zero_point},
                          weights.matrices[0], {call.output.data(), channels, rescale});
  }
  const ConvolutionCall convolution{weights, *call.window, call.input,        zero_point,
                                    rescale, channels,     call.output.data()};
  if (weights.method == SumMethod::depthwise) {
    convolve_depthwise(context, convolution);
  } else if (spares_padding(layer)) {
    convolve_sparing_padding(context, layer, convolution);
  } else if (weights.method != SumMethod::winograd || !convolve_by_winograd(context, convolution)) {
    convolve_by_gemm(context, convolution);
  }
}

}  // namespace

bool needs_unpacked_weights(const Layer::State& layer) {
  return layer.weights.method == SumMethod::reference || spares_padding(layer);
}

void run_layer(Context& context, const Layer::State& layer, const LayerCall& call,
               const kernels::Rescale& rescale) {
  if (call.output.size() == 0) {
    return;
  }
  if (!layer.options.saturate_pairs) {
    gemm::check_packed_for(*layer.weights.kernel, context);
  }
  const bool works_channels_last = layer.weights.serves(context);
  if (call.window == nullptr || call.is_channels_last == works_channels_last) {
    return run_in_own_order(context, layer, call, rescale);
  }
  const Window& window = *call.window;
  void* const input = state_of(context).layer_input.reserve<std::byte>(call.input.size());
  void* const output = state_of(context).layer_output.reserve<std::byte>(call.output.size_bytes());
  move_channels(context, {window.batch(), window.channels(), window.input_area(), 1},
                works_channels_last, call.input.data(), input);
  run_in_own_order(context, layer,
                   {&window,
                    works_channels_last,
                    {input, call.input.size(), call.input.storage()},
                    {output, call.output.size(), call.output.storage()}},
                   rescale);
  move_channels(
      context, {window.batch(), layer.weights.channels, window.output_area(), rescale.output_bytes},
      !works_channels_last, output, call.output.data());
}

}  // namespace zeropoint::ops
