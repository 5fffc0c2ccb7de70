#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <zeropoint/explain.hpp>

#include "explain/search.hpp"
#include "kernels/scalar/reference.hpp"
#include "ops/layer_state.hpp"

namespace zeropoint {
using namespace explain;

namespace {

Slipped without_bias(std::int32_t sum, kernels::Rescale rescale, std::size_t column) {
  constexpr std::int32_t kNoBias = 0;
  constexpr float kNoAddend = 0;
  rescale.biases = &kNoBias;
  rescale.addends = &kNoAddend;
  rescale.multipliers += column;
  rescale.wide_multipliers += column;
  rescale.fixed_multipliers += column;
  rescale.shifts += column;
  const double code = kernels::reference::rescale(sum, rescale, 0).code;
  return {code, code};
}

/// Ports round the multiplier to its 15 bits of fraction, or cut it off, so either counts.
std::optional<Slipped> with_short_multiplier(std::int32_t sum, const kernels::Rescale& rescale,
                                             std::size_t column) {
  if (rescale.kind == kernels::RescaleKind::two_stage) {
    return std::nullopt;
  }
  int exponent = 0;
  const double fraction =
      std::frexp(rescale.kind == kernels::RescaleKind::fixed_point
                     ? std::ldexp(rescale.fixed_multipliers[column], rescale.shifts[column] - 31)
                 : rescale.kind == kernels::RescaleKind::wide ? rescale.wide_multipliers[column]
                                                              : rescale.multipliers[column],
                 &exponent);
  const double biased = std::round(kernels::reference::rescale(sum, rescale, column).biased);
  const auto code_with = [&](double multiplier) {
    return std::clamp<double>(
        std::floor(std::ldexp(biased * multiplier, exponent - 15) + 0.5) + rescale.zero_point,
        rescale.min, rescale.max);
  };
  return Slipped{code_with(std::round(0x1p15 * fraction)),
                 code_with(std::floor(0x1p15 * fraction))};
}

std::optional<Slipped> slip_in_rescaling(SlipKind kind, std::int32_t sum,
                                         const kernels::Rescale& rescale, std::size_t column,
                                         DType dtype) {
  if (kind == SlipKind::no_bias) {
    return without_bias(sum, rescale, column);
  }
  if (kind == SlipKind::short_multiplier) {
    return with_short_multiplier(sum, rescale, column);
  }
  const kernels::reference::Rescaled traced = kernels::reference::rescale(sum, rescale, column);
  const double zero_point = rescale.zero_point;
  const double rounded =
      traced.rounded - (rescale.kind == kernels::RescaleKind::two_stage ? zero_point : 0);
  return apply_slip(kind, {traced.scaled, rounded, zero_point, dtype, {rescale.min, rescale.max}});
}

}  // namespace

double explain::code_in(const Steps& steps) {
  const auto clamp = std::find_if(steps.rbegin(), steps.rend(),
                                  [](const Step& step) { return step.id == "clamp"; });
  return (clamp == steps.rend() ? steps.back() : *clamp).result.value;
}

std::optional<Slipped> explain::slip_in_layer(SlipKind kind, const Layer& layer,
                                              const QuantizedTensor& input, std::size_t flat) {
  const Layer::State& state = state_of(layer);
  const Shape output_shape = layer.output_shape(input.shape());
  const std::size_t channel = state.channel_of(output_shape, flat);
  const kernels::Rescale& rescale = state.plan.view();
  gemm::SumOperands operands;
  state.gather(input.codes(), input.shape(), output_shape, flat, operands);
  if (kind != SlipKind::no_input_zero_point) {
    return slip_in_rescaling(kind, gemm::checked_accumulator(gemm::reference_sum(operands)),
                             rescale, channel, state.options.output.dtype());
  }
  operands.input_zero_point = 0;
  const std::int64_t sum = gemm::reference_sum(operands).accumulator;
  if (std::abs(sum) + std::abs(std::int64_t{rescale.biases[channel]}) > INT32_MAX) {
    return std::nullopt;
  }
  const double code =
      kernels::reference::rescale(static_cast<std::int32_t>(sum), rescale, channel).code;
  return Slipped{code, code};
}

Diagnosis diagnose_matmul(Context& context, const QuantizedTensor& a, const QuantizedTensor& b,
                          const Tensor<double>& expected) {
  // Rules differ only in whether they can saturate, so two products serve them all.
  std::array<std::optional<Tensor<std::int32_t>>, 2> products;
  const auto attempt = [&](const Rule& rule, bool saturate_pairs, std::vector<double>& values) {
    ops::check_has_layers(rule);
    if (saturate_pairs) {
      ops::check_saturation(a.params().dtype(), b.params().dtype(), rule);
    }
    const MatmulOptions options{saturate_pairs};
    std::optional<Tensor<std::int32_t>>& product = products[saturate_pairs ? 1 : 0];
    if (!product) {
      product = matmul(context, a, b, options);
    }
    const std::size_t columns = product->shape[1];
    const auto explain = [&a, &b, columns, options](std::size_t flat) {
      return explain_matmul(a, b, flat / columns, flat % columns, options).steps;
    };
    const auto slip = [&a, &b, columns](SlipKind kind, std::size_t flat) -> std::optional<Slipped> {
      if (kind != SlipKind::no_input_zero_point) {
        return std::nullopt;
      }
      gemm::SumOperands operands;
      gemm::gather_operands(a, b, flat / columns, flat % columns, {}, operands);
      operands.input_zero_point = 0;
      const auto sum = static_cast<double>(gemm::reference_sum(operands).accumulator);
      return Slipped{sum, sum};
    };
    widen(product->values, values);
    return Outcome{product->shape, explain, slip};
  };
  return search_rules({.attempt = attempt, .has_sums = true}, expected);
}

Diagnosis diagnose_requantize(Context& context, const Tensor<std::int32_t>& accumulators,
                              const RequantizeOptions& options, const Tensor<double>& expected) {
  const bool has_channels = options.weight_scale.values.size() > 1 || !options.bias.empty() ||
                            !options.integer_bias.empty();
  const auto attempt = [&](const Rule& rule, bool /*saturate_pairs*/, std::vector<double>& values) {
    RequantizeOptions own = options;
    own.rule = rule;
    widen(requantize(context, accumulators, own).codes(), values);
    const std::size_t columns = has_channels ? ops::last_length(accumulators.shape) : 1;
    const auto plan = std::make_shared<ops::RescalePlan>(ops::constants_of(own, columns),
                                                         own.output, own.relu, rule);
    const auto explain = [&accumulators, own](std::size_t flat) {
      return explain_requantize(accumulators, own, flat);
    };
    const auto slip = [&accumulators, &options, plan, columns](SlipKind kind, std::size_t flat) {
      return slip_in_rescaling(kind, accumulators.values[flat], plan->view(), flat % columns,
                               options.output.dtype());
    };
    return Outcome{accumulators.shape, explain, slip};
  };
  return search_rules({.attempt = attempt, .preferred = options.rule.name}, expected);
}

Diagnosis diagnose_layer(Context& context, const LayerOptions& options,
                         const std::optional<ConvGeometry>& geometry, const QuantizedTensor& input,
                         const Tensor<double>& expected, std::optional<std::size_t> flat) {
  const auto attempt = [&](const Rule& rule, bool saturate_pairs, std::vector<double>& values) {
    LayerOptions own = options;
    own.rule = rule;
    own.saturate_pairs = saturate_pairs;
    const Layer layer =
        geometry ? conv2d(context, std::move(own), *geometry) : linear(context, std::move(own));
    const auto explain = [layer, &input](std::size_t each) {
      return explain_layer(layer, input, each).steps;
    };
    const auto slip = [layer, &input](SlipKind kind, std::size_t each) {
      return slip_in_layer(kind, layer, input, each);
    };
    if (flat) {
      values = {code_in(explain(*flat))};
    } else {
      widen(layer.run(context, input).codes(), values);
    }
    return Outcome{layer.output_shape(input.shape()), explain, slip};
  };
  return search_rules(
      {.attempt = attempt, .has_sums = true, .only = flat, .preferred = options.rule.name},
      expected);
}

Diagnosis diagnose_layer(Context& context, const DynamicLinearOptions& options,
                         const Tensor<float>& input, const Tensor<double>& expected) {
  const auto attempt = [&](const Rule& rule, bool saturate_pairs, std::vector<double>& values) {
    DynamicLinearOptions own = options;
    own.rule = rule;
    own.saturate_pairs = saturate_pairs;
    const DynamicLinear layer(context, std::move(own));
    const Tensor<float> output = layer.run(context, input);
    const auto explain = [layer, &context, &input](std::size_t flat) {
      return explain_layer(context, layer, input, flat).steps;
    };
    values.assign(output.values.begin(), output.values.end());
    return Outcome{output.shape, explain};
  };
  return search_rules(
      {.attempt = attempt, .has_sums = true, .is_real = true, .preferred = options.rule.name},
      expected);
}

}  // namespace zeropoint
