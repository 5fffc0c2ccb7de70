#include <cstdlib>
#include <zeropoint/layers.hpp>

#include "affine/checks.hpp"
#include "kernels/scalar/reference.hpp"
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
    gather_weights(layer.options.weight, channel, operands);
    std::int64_t magnitude = 0;
    for (const std::int32_t weight : operands.weights) {
      magnitude += std::abs(weight - operands.weight_zero_point);
    }
    layer.plan.check_headroom(channel, -magnitude * reach, magnitude * reach);
  }
}

/// The slow way, one output at a time from the original weights.
void run_saturating(const Layer::State& layer, ConstCodeSpan input, const Shape& input_shape,
                    const Shape& output_shape, const kernels::Rescale& rescale, CodeSpan output) {
  gemm::SumOperands operands;
  for (std::size_t flat = 0; flat < output.size(); ++flat) {
    layer.gather(input, input_shape, output_shape, flat, operands);
    const std::int32_t sum = gemm::checked_accumulator(gemm::reference_sum(operands));
    const std::size_t channel = layer.channel_of(output_shape, flat);
    layer.plan.check_headroom(channel, sum, sum);
    const bool keeps_sum = rescale.kind == kernels::RescaleKind::accumulators;
    output.set(flat, keeps_sum ? sum : kernels::reference::rescale(sum, rescale, channel).code);
  }
}

void run_with(Context& context, const Layer::State& layer, ConstCodeSpan input,
              const Shape& input_shape, const Shape& output_shape, const kernels::Rescale& rescale,
              CodeSpan output) {
  if (output.size() == 0) {
    return;
  }
  if (layer.options.saturate_pairs) {
    run_saturating(layer, input, input_shape, output_shape, rescale, output);
  } else if (layer.geometry) {
    run_convolution(context, layer, *layer.geometry, input, input_shape, rescale, output);
  } else {
    const auto zero_point = static_cast<std::int32_t>(layer.options.input.zero_point());
    gemm::run_gemm(context, {input, output.size() / output_shape.back(), zero_point},
                   layer.weights.packed(0), rescale, 0, output.data());
  }
}

}  // namespace

Layer::State::State(const Context& context, LayerOptions given, std::optional<ConvGeometry> window)
    : options(checked(std::move(given), window)),
      geometry(window),
      weights(context, options.weight, window ? window->groups : 1),
      plan(constants(), options.output, options.relu, options.rule) {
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
  const State& layer = *state_;
  const Shape shape = output_shape(input_shape);
  check_size(input.size(), input_shape, "the input");
  check_size(output.size(), shape, "the output");
  affine::check_storage(input, layer.options.input.dtype());
  affine::check_storage(output, layer.options.output.dtype());
  run_with(context, layer, input, input_shape, shape, layer.plan.view(), output);
}

Tensor<std::int32_t> Layer::accumulate(Context& context, const QuantizedTensor& input) const {
  check_layer_input(*this, input);
  Tensor<std::int32_t> sums{output_shape(input.shape())};
  sums.values.resize(element_count(sums.shape));
  run_with(context, *state_, input.codes(), input.shape(), sums.shape, gemm::keep_accumulators(),
           sums.values);
  return sums;
}

QuantizedTensor Layer::run(Context& context, const QuantizedTensor& input) const {
  check_layer_input(*this, input);
  QuantizedTensor output(options().output, output_shape(input.shape()));
  run(context, input.codes(), input.shape(), output.codes());
  return output;
}

}  // namespace zeropoint
