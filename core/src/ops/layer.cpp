#include <algorithm>
#include <cstdlib>
#include <zeropoint/layers.hpp>

#include "affine/checks.hpp"
#include "ops/axes.hpp"
#include "ops/layer_state.hpp"
#include "ops/shapes.hpp"

namespace zeropoint {
using namespace ops;

namespace {

LayerOptions checked(LayerOptions options, const std::optional<ConvGeometry>& geometry) {
  const Shape& shape = options.weight.shape();
  if (geometry) {
    check_convolution(shape, *geometry);
  } else {
    check_linear(shape);
  }
  affine::check_per_tensor(options.input, "the input");
  affine::check_integer_zero_point(options.input, "the input");
  Rule& rule = options.rule;
  if (geometry) {
    rule.layer = convolution_rule(rule, options.weight.params(), geometry->groups);
  }
  check_has_layers(rule);
  check_operands(options.input.dtype(), options.weight, rule);
  check_output(options.input.dtype(), options.output.dtype(), rule);
  if (options.saturate_pairs) {
    check_saturation(options.input.dtype(), options.weight.params().dtype(), options.rule);
  }
  return options;
}

void check_bias_headroom(const Layer::State& layer) {
  const Params& input = layer.options.input;
  const std::int64_t reach =
      gemm::input_reach(storage_of(input.dtype()), static_cast<std::int32_t>(input.zero_point()));
  gemm::SumOperands operands;
  for (std::size_t channel = 0; channel < layer.options.weight.shape()[0]; ++channel) {
    const std::int64_t bias = layer.plan.view().biases[channel];
    if (std::abs(bias) + layer.weights.greatest_magnitude * reach <= INT32_MAX) {
      continue;
    }
    gather_weights(layer.options.weight, channel, operands);
    std::int64_t magnitude = 0;
    for (const std::int32_t weight : operands.weights) {
      magnitude += std::abs(weight - operands.weight_zero_point);
    }
    layer.plan.check_headroom(channel, -magnitude * reach, magnitude * reach);
  }
}

SumTraits traits_of(const Layer::State& layer) {
  const LayerRule& rule = layer.options.rule.layer;
  const Shape& shape = layer.options.weight.shape();
  SumTraits traits{.geometry = layer.geometry.value_or(ConvGeometry{})};
  for (const std::int64_t bias : std::span(layer.plan.view().biases, shape[0])) {
    traits.greatest_bias = std::max(traits.greatest_bias, std::abs(bias));
  }
  if (!layer.options.saturate_pairs) {
    return traits;
  }
  const bool has_lone_terms = rule.pairing == Pairing::within_tap ||
                              (shape[0] == traits.geometry.groups && !rule.saturates_depthwise);
  traits.pairing = !layer.geometry                   ? Pairing::adjacent
                   : shape[1] == 1 && has_lone_terms ? Pairing::none
                                                     : rule.pairing;
  return traits;
}

/// For a tensor of this shape, with its channels first.
void run_shaped(Context& context, const Layer::State& layer, const Shape& shape, LayerCall call,
                const kernels::Rescale& rescale) {
  std::optional<Window> window;
  if (layer.geometry) {
    call.window =
        &window.emplace(convolution_window(shape, layer.options.weight.shape(), *layer.geometry));
  }
  run_layer(context, layer, call, rescale);
}

void check_and_run(Context& context, const Layer& layer, const Shape& shape,
                   const LayerCall& call) {
  const Shape output_shape = layer.output_shape(shape);
  check_size(call.input.size(), shape, "the input");
  check_size(call.output.size(), output_shape, "the output");
  affine::check_storage(call.input, layer.options().input.dtype());
  affine::check_storage(call.output, layer.options().output.dtype());
  run_shaped(context, state_of(layer), shape, call, state_of(layer).plan.view());
}

}  // namespace

Layer::State::State(const Context& context, LayerOptions given, std::optional<ConvGeometry> window)
    : options(checked(std::move(given), window)),
      geometry(window),
      plan(constants(), options.output, options.relu, options.rule),
      weights(context, options.weight, traits_of(*this)) {
  check_bias_headroom(*this);
}

LayerConstants Layer::State::constants() const {
  const Params& weight = options.weight.params();
  return {.input_scale = options.input.scale(),
          .weight_scales = weight.scales(),
          .per_channel = !weight.is_per_tensor(),
          .bias = {options.bias, options.integer_bias},
          .columns = options.weight.shape()[0],
          .op = geometry ? LayerOp::convolution : LayerOp::linear};
}

std::size_t Layer::State::channel_of(const Shape& output_shape, std::size_t flat) const {
  const std::size_t area = geometry ? output_shape[2] * output_shape[3] : 1;
  return flat / area % options.weight.shape()[0];
}

void Layer::State::gather(ConstCodeSpan input, const Shape& input_shape, const Shape& output_shape,
                          std::size_t flat, gemm::SumOperands& operands) const {
  operands.input_zero_point = static_cast<std::int32_t>(options.input.zero_point());
  gather_weights(options.weight, channel_of(output_shape, flat), operands);
  if (geometry) {
    gather_patch(*this, *geometry, input, input_shape, flat, operands);
  } else {
    gather_row(input, input_shape.back(), flat / output_shape.back(), options.saturate_pairs,
               operands);
  }
}

void ops::check_layer_input(const Layer& layer, const QuantizedTensor& input) {
  const Params& given = input.params();
  const Params& expected = layer.options().input;
  affine::check_per_tensor(given, "the input");
  if (given.dtype() != expected.dtype() || given.scale() != expected.scale() ||
      given.zero_point() != expected.zero_point()) {
    const auto describe = [](const Params& params) {
      return concat(params.dtype(), " with scale ", params.scale(), " and zero point ",
                    params.zero_point());
    };
    fail("the input is ", describe(given), ", but the layer was built for ", describe(expected));
  }
}

Layer::Layer(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Layer linear(const Context& context, LayerOptions options) {
  return Layer(std::make_shared<Layer::State>(context, std::move(options), std::nullopt));
}

Layer conv2d(const Context& context, LayerOptions options, const ConvGeometry& geometry) {
  return Layer(std::make_shared<Layer::State>(context, std::move(options), geometry));
}

const LayerOptions& Layer::options() const { return state_->options; }

Shape Layer::output_shape(const Shape& input_shape) const {
  const Shape& weight = state_->options.weight.shape();
  const std::optional<ConvGeometry>& geometry = state_->geometry;
  return geometry ? convolution_window(input_shape, weight, *geometry).output_shape(weight[0])
                  : linear_output_shape(input_shape, weight);
}

void Layer::run(Context& context, ConstCodeSpan input, const Shape& input_shape,
                CodeSpan output) const {
  check_and_run(context, *this, input_shape, {nullptr, false, input, output});
}

void Layer::run_channels_last(Context& context, ConstCodeSpan input, const Shape& input_shape,
                              CodeSpan output) const {
  check_and_run(context, *this,
                state_->geometry ? permuted(input_shape, to_channels_first()) : input_shape,
                {nullptr, true, input, output});
}

Tensor<std::int32_t> Layer::accumulate(Context& context, const QuantizedTensor& input) const {
  check_layer_input(*this, input);
  Tensor<std::int32_t> sums{output_shape(input.shape())};
  sums.values.resize(element_count(sums.shape));
  run_shaped(context, *state_, input.shape(), {nullptr, false, input.codes(), sums.values},
             gemm::keep_accumulators());
  return sums;
}

QuantizedTensor Layer::run(Context& context, const QuantizedTensor& input) const {
  check_layer_input(*this, input);
  QuantizedTensor output(options().output, output_shape(input.shape()));
  run(context, input.codes(), input.shape(), output.codes());
  return output;
}

}  // namespace zeropoint
