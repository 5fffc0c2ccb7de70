#include "explain/task_traces.hpp"

#include <algorithm>

#include "explain/search.hpp"
#include "ops/axes.hpp"
#include "ops/formula.hpp"
#include "runtime/recording_state.hpp"

namespace zeropoint {
namespace explain {
namespace {

std::size_t position_in_layer(const ops::PackedLayer& packed, const Layer& layer,
                              const QuantizedTensor& input, std::size_t flat) {
  const Shape shape = layer.output_shape(input.shape());
  return packed.input.is_channels_last ? ops::source_position(shape, ops::to_channels_last(), flat)
                                       : flat;
}

/// From the steps, where they end as quantizing does: round, add the zero point, clamp.
std::optional<Unrounded> unrounded_in(const Steps& steps, DType dtype) {
  if (steps.size() < 3 || steps.end()[-3].id != "round" || steps.end()[-2].id != "shift") {
    return std::nullopt;
  }
  const Step& round = steps.end()[-3];
  const std::vector<Quantity>& clamp = steps.back().operands;
  return Unrounded{
      round.operands[0].value,
      round.result.value,
      steps.end()[-2].operands[1].value,
      dtype,
      {static_cast<std::int32_t>(clamp[1].value), static_cast<std::int32_t>(clamp[2].value)}};
}

}  // namespace

Trace trace_of(Context& context, const ops::Computation& computation, ops::Inputs inputs,
               std::size_t flat) {
  if (!computation.packed) {
    return computation.explain(inputs, flat);
  }
  const ops::PackedLayer& packed = *computation.packed;
  const std::variant<Layer, DynamicLinear> made = packed.make_layer();
  if (const auto* const dynamic = std::get_if<DynamicLinear>(&made)) {
    const auto* const first = static_cast<const float*>(inputs[0].data);
    return explain_layer(context, *dynamic,
                         {packed.input.operand.shape, {first, first + packed.input.operand.size()}},
                         flat);
  }
  const QuantizedTensor input = packed.codes_of(inputs[0]);
  const auto& layer = std::get<Layer>(made);
  Trace trace = explain_layer(layer, input, position_in_layer(packed, layer, input, flat));
  for (std::optional<std::size_t>& at : trace.input_positions) {
    if (at && packed.input.is_channels_last) {
      at = ops::source_position(packed.input.operand.shape, ops::to_channels_first(), *at);
    }
  }
  if (packed.input.is_raised) {
    // The last step is what the code stands for.
    trace.steps.back() = ops::lowering_step(trace.steps.end()[-2].result.value);
  }
  return trace;
}

std::function<std::optional<Slipped>(SlipKind, std::size_t)> slips_of(
    const ops::Computation& computation, ops::Inputs inputs, const ops::Operand& output) {
  // A slip is told by its last code or two, which an inexact layer does not vouch for.
  if (!output.params || !computation.doubt.empty() ||
      (computation.packed && computation.packed->input.is_raised)) {
    return {};
  }
  if (const std::optional<ops::PackedLayer>& packed = computation.packed) {
    return [own = *packed, layer = std::get<Layer>(packed->make_layer()),
            input = packed->codes_of(inputs[0])](SlipKind kind, std::size_t flat) {
      return slip_in_layer(kind, layer, input, position_in_layer(own, layer, input, flat));
    };
  }
  return [explain = computation.explain, inputs = std::vector(inputs.begin(), inputs.end()),
          dtype = output.params->dtype()](SlipKind kind, std::size_t flat) {
    const std::optional<Unrounded> value = unrounded_in(explain(inputs, flat).steps, dtype);
    return value ? apply_slip(kind, *value) : std::nullopt;
  };
}

}  // namespace explain

Trace Recording::explain(std::string_view key, std::size_t flat) const {
  const runtime::Plan& plan = *state_->plan;
  const runtime::Task& task = state_->task_named(key);
  check_position(flat, plan.operands[task.value].shape);
  return explain::trace_of(*state_->context, task.computation,
                           plan.operands_of(task, state_->memory.buffers), flat);
}

}  // namespace zeropoint
