#include <zeropoint/layers.hpp>

#include "affine/checks.hpp"
#include "kernels/scalar/reference.hpp"
#include "ops/layer_state.hpp"
#include "ops/shapes.hpp"

namespace zeropoint {
using namespace ops;

namespace {

DType input_dtype(const Rule& rule) {
  return rule.dynamic.signed_input ? DType::int8 : DType::uint8;
}

}  // namespace

LayerConstants DynamicLinear::State::constants(double input_scale) const {
  const Params& weight = options.weight.params();
  return {.input_scale = input_scale,
          .weight_scales = weight.scales(),
          .per_channel = !weight.is_per_tensor(),
          .bias = {.real = options.bias},
          .columns = options.weight.shape()[0],
          .op = LayerOp::linear};
}

DynamicLinear::State::Batch DynamicLinear::State::prepare(Context& context,
                                                          const Tensor<float>& input,
                                                          std::size_t row) const {
  const std::size_t depth = input.shape.back();
  const bool per_row = options.rule.dynamic.per_row;
  const std::size_t rows =
      per_row ? 1 : element_count(Shape(input.shape.begin(), input.shape.end() - 1));
  const std::size_t first_row = per_row ? row : 0;
  const auto values = std::span(input.values).subspan(first_row * depth, rows * depth);

  affine::DynamicChoice choice = affine::choose_dynamic_params(
      context, values, {rows, depth},
      {input_dtype(options.rule), options.reduce_range, options.rule});
  QuantizedTensor codes =
      affine::quantize_dynamic_input(context, values, {rows, depth}, choice.params, options.rule);
  RescalePlan plan(constants(choice.params.scale()), options.relu, options.rule);
  return {first_row, std::move(choice), std::move(codes), std::move(plan)};
}

void DynamicLinear::State::gather(const Batch& batch, std::size_t flat,
                                  gemm::SumOperands& operands) const {
  const Shape& shape = options.weight.shape();
  operands.input_zero_point = static_cast<std::int32_t>(batch.codes.params().zero_point());
  gather_weights(options.weight, flat % shape[0], operands);
  gather_row(batch.codes.codes(), shape[1], flat / shape[0], options.saturate_pairs, operands);
}

DynamicLinear::DynamicLinear(const Context& context, DynamicLinearOptions options) {
  check_linear(options.weight.shape());
  check_has_layers(options.rule);
  check_operands(input_dtype(options.rule), options.weight, options.rule);
  if (options.saturate_pairs) {
    check_saturation(input_dtype(options.rule), options.weight.params().dtype(), options.rule);
  }
  LayerWeights weights(context, options.weight,
                       {.pairing = options.saturate_pairs ? Pairing::adjacent : Pairing::none});
  state_ = std::make_shared<State>(State{std::move(options), std::move(weights)});
  check_constants(state_->constants(1), state_->options.rule);
}

const DynamicLinearOptions& DynamicLinear::options() const { return state_->options; }

Shape DynamicLinear::output_shape(const Shape& input_shape) const {
  return linear_output_shape(input_shape, options().weight.shape());
}

Tensor<float> DynamicLinear::run(Context& context, const Tensor<float>& input) const {
  check_size(input.values.size(), input.shape, "the input");
  Tensor<float> output{output_shape(input.shape)};
  output.values.resize(element_count(output.shape));
  const std::size_t columns = output.shape.back();
  for (std::size_t done = 0; done < output.values.size();) {
    const State::Batch batch = state_->prepare(context, input, done / columns);
    const std::size_t rows = batch.codes.shape()[0];
    float* const results = output.values.data() + done;
    if (options().saturate_pairs && !state_->weights.serves(context)) {
      gemm::SumOperands operands;
      for (std::size_t i = 0; i < rows * columns; ++i) {
        state_->gather(batch, i, operands);
        const std::int32_t sum = gemm::checked_accumulator(gemm::reference_sum(operands));
        results[i] = kernels::reference::rescale(sum, batch.plan.view(), i % columns).real;
      }
    } else {
      const auto zero_point = static_cast<std::int32_t>(batch.codes.params().zero_point());
      gemm::run_gemm(context, {batch.codes.codes(), rows, zero_point}, state_->weights.matrices[0],
                     {results, columns, batch.plan.view()});
    }
    done += rows * columns;
  }
  return output;
}

}  // namespace zeropoint
