#include "ops/rescale_plan.hpp"

#include <cmath>

#include "affine/checks.hpp"
#include "affine/modes.hpp"
#include "ops/refusals.hpp"
#include "ops/shapes.hpp"

namespace zeropoint {
using namespace ops;

namespace {

float narrow(double value) { return static_cast<float>(value); }

/// Two factors that take accumulators to real values, one after the other.
struct RealMultipliers {
  float first;
  float second;
};

RealMultipliers real_multipliers(const LayerConstants& layer, std::size_t column,
                                 const Rule& rule) {
  const double weight_scale = layer.weight_scale(column);
  float input = narrow(layer.input_scale);
  float weight = narrow(weight_scale);
  if (rule.layer.rescaling == Rescaling::through_real) {
    input = affine::inverted_twice(layer.input_scale);
    if (layer.op == LayerOp::linear) {
      weight = affine::inverted_twice(layer.per_channel ? weight : weight_scale);
    }
  }
  return rule.layer.scales_apart ? RealMultipliers{input, weight}
                                 : RealMultipliers{1, input * weight};
}

double output_multiplier(float input, float weight, float output, MultiplierFormula formula) {
  switch (formula) {
    case MultiplierFormula::divide: return input * weight / output;
    case MultiplierFormula::reciprocal: return input * weight * (1.0F / output);
    case MultiplierFormula::float64: return static_cast<double>(input) * weight / output;
    default: return static_cast<double>(input * weight) / output;
  }
}

std::int32_t bias_code(float bias, double input_scale, double weight_scale, BiasFormula formula) {
  const float product = narrow(input_scale) * narrow(weight_scale);
  double code = 0;
  if (bias == 0) {
    return 0;
  }
  if (formula == BiasFormula::int32_reciprocal) {
    code = std::nearbyint(bias * (1.0F / narrow(weight_scale * input_scale)));
  } else if (formula == BiasFormula::int32_divide) {
    code = std::nearbyint(static_cast<double>(bias) / product);
  } else {
    code = std::round(bias * (1.0F / product));
  }
  if (!(code >= INT32_MIN && code <= INT32_MAX)) {
    fail("the bias ", bias, " does not fit int32: at input scale ", input_scale,
         " and weight scale ", weight_scale, " its code would be ", code, ", and the limit is ",
         INT32_MAX);
  }
  return static_cast<std::int32_t>(code);
}

kernels::RescaleKind kind_of(const LayerConstants& layer, const Rule& rule) {
  switch (rule.layer.rescaling) {
    case Rescaling::float32: {
      const bool has_real_bias = rule.layer.bias == BiasFormula::real && !layer.bias.real.empty();
      const bool fuses = has_real_bias && !layer.per_channel && rule.fused;
      return fuses ? kernels::RescaleKind::fused_bias : kernels::RescaleKind::scaled;
    }
    case Rescaling::float64: return kernels::RescaleKind::wide;
    case Rescaling::through_real: return kernels::RescaleKind::two_stage;
    default: return kernels::RescaleKind::fixed_point;
  }
}

void check_fixed_point(const LayerConstants& layer, kernels::RescaleKind kind, const Rule& rule) {
  if (!layer.fixed_point) {
    return;
  }
  if (kind != kernels::RescaleKind::fixed_point) {
    fail("a multiplier and shift do not exist in ", rule.title, ": it rescales in floating point");
  }
  const auto [multiplier, shift] = *layer.fixed_point;
  if (multiplier < 0 || shift < -31 || shift > 30) {
    fail("the multiplier ", multiplier, " with shift ", shift,
         " is not valid: the multiplier must not be negative, and the shift is from -31 to 30");
  }
}

void check_multiplier(double multiplier, const LayerConstants& layer, std::size_t column) {
  if (!std::isfinite(narrow(multiplier))) {
    fail("input scale ", layer.input_scale, " and weight scale ", layer.weight_scale(column),
         " give the multiplier ", multiplier, ", but it must be finite as a float32");
  }
}

}  // namespace

void ops::check_constants(const LayerConstants& layer, const Rule& rule) {
  check_has_layers(rule);
  affine::check_scale(layer.input_scale, "input scale");
  if (layer.weight_scales.size() != 1 && layer.weight_scales.size() != layer.columns) {
    fail("got ", count_of(layer.weight_scales.size(), "weight scale"), " for ",
         count_of(layer.columns, "output channel"), ": give one for each, or one for all");
  }
  for (const double scale : layer.weight_scales) {
    affine::check_scale(scale, "weight scale");
  }
  const BiasView& bias = layer.bias;
  if (!bias.real.empty() && !bias.integer.empty()) {
    fail("got both a real and an integer bias: give one or the other");
  }
  check_bias_count(bias.real.size() + bias.integer.size(), layer.columns);
  affine::check_finite(bias.real, {bias.real.size()}, "a bias");
}

FixedPoint to_fixed_point(double real_multiplier) {
  if (!(real_multiplier >= 0) || std::isinf(real_multiplier)) {
    fail("the multiplier ", real_multiplier, " is not valid: it must be finite and not negative");
  }
  int shift = 0;
  double multiplier = std::round(std::ldexp(std::frexp(real_multiplier, &shift), 31));
  if (multiplier > INT32_MAX) {
    multiplier /= 2;
    ++shift;
  }
  if (shift < -31) {
    return {};
  }
  // Any sum but 0 saturates the output long before this.
  return shift > 30 ? FixedPoint{INT32_MAX, 30}
                    : FixedPoint{static_cast<std::int32_t>(multiplier), shift};
}

void ops::RescalePlan::allocate(const LayerConstants& layer) {
  const auto padded = [&](auto& values) {
    values.resize(layer.columns + kernels::kWidestVector);
    return values.data();
  };
  biases_.assign(layer.bias.integer.begin(), layer.bias.integer.end());
  view_.biases = padded(biases_);
  view_.multipliers = padded(multipliers_);
  view_.addends = padded(addends_);
  if (view_.output_bytes < sizeof(float)) {
    view_.wide_multipliers = padded(wide_multipliers_);
    view_.fixed_multipliers = padded(fixed_multipliers_);
    view_.shifts = padded(shifts_);
  }
}

ops::RescalePlan::RescalePlan(const LayerConstants& layer, const Params& output, bool relu,
                              const Rule& rule) {
  check_constants(layer, rule);
  affine::check_per_tensor(output, "the output");
  affine::check_integer_zero_point(output, "the output");
  if (bits_of(output.dtype()) > 16) {
    fail("cannot requantize to ", output.dtype(), ": outputs have at most 16 bits");
  }
  view_.kind = kind_of(layer, rule);
  check_fixed_point(layer, view_.kind, rule);
  view_.rounding = rule.layer.rescaling;
  view_.zero_point = static_cast<std::int32_t>(output.zero_point());
  view_.min = relu ? view_.zero_point : output.clamp_range().min;
  view_.max = output.clamp_range().max;
  view_.output_bytes = bits_of(storage_of(output.dtype())) / 8;
  allocate(layer);
  for (std::size_t column = 0; column < layer.columns; ++column) {
    plan_column(layer, column, output.scale(), rule);
  }
}

void ops::RescalePlan::plan_column(const LayerConstants& layer, std::size_t column,
                                   double output_scale, const Rule& rule) {
  const double weight_scale = layer.weight_scale(column);
  const float bias = layer.bias.real.empty() ? 0.0F : layer.bias.real[column];
  const auto [first, second] = real_multipliers(layer, column, rule);
  const float product = first * second;
  if (view_.kind == kernels::RescaleKind::two_stage) {
    view_.first_multiplier = first;
    multipliers_[column] = second;
    addends_[column] = bias;
    view_.factor = affine::quantize_factor(output_scale, Scaling::inverted_thrice);
    check_multiplier(static_cast<double>(product) * view_.factor, layer, column);
    return;
  }

  const double multiplier = output_multiplier(narrow(layer.input_scale), narrow(weight_scale),
                                              narrow(output_scale), layer.multiplier_formula(rule));
  check_multiplier(multiplier, layer, column);
  const FixedPoint fixed = layer.fixed_point ? *layer.fixed_point : to_fixed_point(multiplier);
  multipliers_[column] = narrow(multiplier);
  wide_multipliers_[column] = multiplier;
  fixed_multipliers_[column] = fixed.multiplier;
  shifts_[column] = fixed.shift;

  if (layer.bias.real.empty()) {
    return;
  }
  const bool can_stay_real = rule.layer.rescaling == Rescaling::float32;
  if (rule.layer.bias != BiasFormula::real || !can_stay_real) {
    biases_[column] = bias_code(bias, layer.input_scale, weight_scale, rule.layer.bias);
    return;
  }
  view_.factor = 1.0F / product;
  const float in_sum_units = layer.per_channel ? bias / product : bias * view_.factor;
  if (!std::isfinite(in_sum_units)) {
    fail("the bias ", bias, " is not finite once divided by input scale ", layer.input_scale,
         " and weight scale ", weight_scale);
  }
  addends_[column] = view_.kind == kernels::RescaleKind::fused_bias ? bias : in_sum_units;
}

ops::RescalePlan::RescalePlan(const LayerConstants& layer, bool relu, const Rule& rule) {
  check_constants(layer, rule);
  view_.kind = rule.dynamic.fuses_bias && rule.fused ? kernels::RescaleKind::fused_real
                                                     : kernels::RescaleKind::real;
  view_.output_bytes = sizeof(float);
  view_.relu = relu;
  addends_.assign(layer.bias.real.begin(), layer.bias.real.end());
  allocate(layer);
  for (std::size_t column = 0; column < layer.columns; ++column) {
    const auto [first, second] = real_multipliers(layer, column, rule);
    view_.first_multiplier = first;
    multipliers_[column] = second;
  }
}

void ops::RescalePlan::check_headroom(std::size_t column, std::int64_t lowest_sum,
                                      std::int64_t highest_sum) const {
  const std::int64_t bias = biases_[column];
  if (bias != 0 && (bias + lowest_sum < INT32_MIN || bias + highest_sum > INT32_MAX)) {
    fail("the bias of channel ", column, " does not fit int32 beside the sum: its code is ", bias,
         ", the sum can be ", bias > 0 ? highest_sum : lowest_sum, ", and the limit is ",
         INT32_MAX);
  }
}

}  // namespace zeropoint
