#include "base/message.hpp"
#include "explain/traces.hpp"
#include "ops/layer_state.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint {
using namespace explain;
using namespace steps;

namespace {

std::int32_t accumulator_of(const Trace& trace) {
  return static_cast<std::int32_t>(trace.steps.back().result.value);
}

}  // namespace

Trace explain_layer(const Layer& layer, const QuantizedTensor& input, std::size_t flat) {
  ops::check_layer_input(layer, input);
  const Shape output_shape = layer.output_shape(input.shape());
  check_position(flat, output_shape);
  const Layer::State& state = state_of(layer);
  gemm::SumOperands operands;
  state.gather(input.codes(), input.shape(), output_shape, flat, operands);
  Trace trace = trace_sum(operands, state.options.saturate_pairs);
  if (state.geometry) {
    trace.input_positions = ops::patch_positions(state, *state.geometry, input.shape(), flat);
  } else {
    take_inputs_from_row(trace, flat / output_shape.back());
  }
  const std::int32_t sum = accumulator_of(trace);
  const std::size_t channel = state.channel_of(output_shape, flat);
  state.plan.check_headroom(channel, sum, sum);
  append_steps(trace.steps,
               rescale_steps(sum, state.constants(), state.plan.view(), channel,
                             &state.options.output, state.options.relu, state.options.rule));
  return trace;
}

Trace explain_layer(Context& context, const DynamicLinear& layer, const Tensor<float>& input,
                    std::size_t flat) {
  const DynamicLinear::State& state = state_of(layer);
  check_size(input.values.size(), input.shape, "the input");
  const Shape output_shape = layer.output_shape(input.shape);
  check_position(flat, output_shape);
  const std::size_t columns = output_shape.back();
  const DynamicLinear::State::Batch batch = state.prepare(context, input, flat / columns);
  gemm::SumOperands operands;
  state.gather(batch, flat - batch.first_row * columns, operands);
  Trace trace = trace_sum(operands, state.options.saturate_pairs);
  take_inputs_from_row(trace, flat / columns);
  append_steps(trace.steps,
               rescale_steps(accumulator_of(trace), state.constants(batch.codes.params().scale()),
                             batch.plan.view(), flat % columns, nullptr, state.options.relu,
                             state.options.rule));
  Steps choice = dynamic_choice_steps(batch.choice);
  append_steps(choice, std::move(trace.steps));
  trace.steps = std::move(choice);
  return trace;
}

}  // namespace zeropoint
