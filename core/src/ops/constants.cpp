#include <algorithm>
#include <zeropoint/constants.hpp>

#include "base/message.hpp"
#include "kernels/scalar/reference.hpp"
#include "ops/fixed_point.hpp"
#include "ops/layer_state.hpp"
#include "ops/port_parts.hpp"

namespace zeropoint {
namespace {

RescaleForm form_of(const kernels::Rescale& rescale) {
  switch (rescale.kind) {
    case kernels::RescaleKind::scaled: return RescaleForm::float32;
    case kernels::RescaleKind::fused_bias: return RescaleForm::fused_bias;
    case kernels::RescaleKind::two_stage: return RescaleForm::through_real;
    case kernels::RescaleKind::wide: return RescaleForm::float64;
    default: break;
  }
  switch (rescale.rounding) {
    case Rescaling::fixed_twice: return RescaleForm::fixed_twice;
    case Rescaling::fixed_twice_up: return RescaleForm::fixed_twice_up;
    default: return RescaleForm::fixed_once;
  }
}

bool keeps_bias_real(const LayerOptions& layer) {
  const LayerRule& rule = layer.rule.layer;
  return !layer.bias.empty() &&
         (rule.rescaling == Rescaling::through_real ||
          (rule.rescaling == Rescaling::float32 && rule.bias == BiasFormula::real));
}

RescaleConstants copy_constants(const kernels::Rescale& rescale, std::size_t channels,
                                bool has_real_bias) {
  RescaleConstants constants{.form = form_of(rescale),
                             .zero_point = rescale.zero_point,
                             .clamp = {rescale.min, rescale.max}};
  if (has_real_bias) {
    constants.float_bias.assign(rescale.addends, rescale.addends + channels);
  } else {
    constants.integer_bias.assign(rescale.biases, rescale.biases + channels);
  }
  if (rescale.kind == kernels::RescaleKind::fixed_point) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      constants.fixed_points.push_back(
          {rescale.fixed_multipliers[channel], rescale.shifts[channel]});
    }
  } else if (rescale.kind == kernels::RescaleKind::wide) {
    constants.multipliers.assign(rescale.wide_multipliers, rescale.wide_multipliers + channels);
  } else {
    constants.multipliers.assign(rescale.multipliers, rescale.multipliers + channels);
  }
  if (rescale.kind == kernels::RescaleKind::fused_bias) {
    constants.bias_factor = rescale.factor;
  } else if (rescale.kind == kernels::RescaleKind::two_stage) {
    constants.input_factor = rescale.first_multiplier;
    constants.output_factor = rescale.factor;
  }
  return constants;
}

/// One rounding stays closest to a float product, and is the cheapest in hardware.
Rule in_fixed_point(Rule rule) {
  rule.layer.rescaling = Rescaling::fixed_once;
  rule.layer.multiplier = MultiplierFormula::float64;
  rule.layer.per_tensor_linear_multiplier = MultiplierFormula::float64;
  if (rule.layer.bias == BiasFormula::real) {
    rule.layer.bias = BiasFormula::int32_divide;
  }
  return rule;
}

}  // namespace

ops::NarrowRescale::NarrowRescale(const Layer& layer, int bits)
    : plan_(state_of(layer).constants(), layer.options().output, layer.options().relu,
            state_of(layer).plan.view().kind == kernels::RescaleKind::fixed_point
                ? layer.options().rule
                : in_fixed_point(layer.options().rule)) {
  const int dropped = std::max(31 - bits, 0);
  for (std::size_t channel = 0; channel < layer.options().weight.shape()[0]; ++channel) {
    const std::int64_t rounded =
        ops::rounding_shift(plan_.view().fixed_multipliers[channel], dropped) << dropped;
    // Rounding up to 1 carries into the shift.
    const int carry = rounded > INT32_MAX ? 1 : 0;
    multipliers_.push_back(static_cast<std::int32_t>(rounded >> carry));
    shifts_.push_back(plan_.view().shifts[channel] + carry);
  }
}

kernels::Rescale ops::NarrowRescale::view() const {
  kernels::Rescale view = plan_.view();
  view.fixed_multipliers = multipliers_.data();
  view.shifts = shifts_.data();
  return view;
}

RescaleConstants rescale_constants(const Layer& layer) {
  const LayerOptions& options = layer.options();
  return copy_constants(state_of(layer).plan.view(), options.weight.shape()[0],
                        keeps_bias_real(options));
}

Approximation approximate_in_fixed_point(const Layer& layer,
                                         const Tensor<std::int32_t>& accumulators,
                                         std::size_t channel_axis) {
  const LayerOptions& options = layer.options();
  const Shape& shape = accumulators.shape;
  const std::size_t channels = options.weight.shape()[0];
  check_size(accumulators.values.size(), shape, "the data");
  if (channel_axis >= shape.size() || shape[channel_axis] != channels) {
    fail("accumulators of shape ", shape, " do not have the layer's ",
         count_of(channels, "output channel"), " on axis ", channel_axis);
  }
  std::size_t run_length = 1;
  for (std::size_t axis = channel_axis + 1; axis < shape.size(); ++axis) {
    run_length *= shape[axis];
  }

  const ops::RescalePlan& exact = state_of(layer).plan;
  const ops::RescalePlan fixed(state_of(layer).constants(), options.output, options.relu,
                               in_fixed_point(options.rule));
  Approximation result{copy_constants(fixed.view(), channels, false), {shape}};
  for (std::size_t flat = 0; flat < accumulators.values.size(); ++flat) {
    const std::int32_t sum = accumulators.values[flat];
    const std::size_t channel = flat / run_length % channels;
    exact.check_headroom(channel, sum, sum);
    fixed.check_headroom(channel, sum, sum);
    const std::int32_t code = kernels::reference::rescale(sum, fixed.view(), channel).code;
    result.outputs.values.push_back(code);
    result.differing +=
        code == kernels::reference::rescale(sum, exact.view(), channel).code ? 0 : 1;
  }
  return result;
}

}  // namespace zeropoint
