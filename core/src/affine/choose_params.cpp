#include "affine/choose_params.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "affine/checks.hpp"

namespace zeropoint::affine {
namespace {

double code_span(const Target& target) {
  return static_cast<double>(target.range.max) - target.range.min;
}

double with_least_scale(double scale, double eps) {
  const double held = std::max<double>(scale, static_cast<float>(eps));
  return held > 0 ? held : 1.0;
}

double clamped(double zero_point, const Target& target) {
  return std::clamp<double>(zero_point, target.range.min, target.range.max);
}

Choice with_float_zero_point(float min, float max, const Target& target) {
  const float raw_scale = (max - min) / static_cast<float>(code_span(target));
  const float scale = raw_scale > static_cast<float>(target.eps) ? raw_scale : 1.0F;
  // PyTorch leaves the start of the range out, so for a signed type the upper half clamps.
  const float zero_point = -min / scale;
  return {min, max, raw_scale, scale, false, zero_point, zero_point};
}

Choice symmetric(float magnitude, const Target& target) {
  const float raw_scale = magnitude / static_cast<float>(code_span(target) / 2);
  const double zero_point = target.symmetric_zero_point;
  return {-magnitude, magnitude,  raw_scale,  with_least_scale(raw_scale, target.eps),
          false,      zero_point, zero_point, true};
}

Choice from_low_end(float low, float high, const Target& target) {
  Choice choice{low, high, 0, 0, false, 0, 0};
  choice.raw_scale = (high - low) / static_cast<float>(code_span(target));
  choice.scale = with_least_scale(choice.raw_scale, target.eps);
  const float steps = low / static_cast<float>(choice.scale);
  if (target.formula == ParamsFormula::observer) {
    choice.raw_zero_point = target.range.min - static_cast<double>(steps);
    choice.zero_point = target.range.min - static_cast<double>(std::nearbyint(steps));
  } else {
    choice.raw_zero_point = static_cast<float>(target.range.min) - steps;
    choice.zero_point = target.formula == ParamsFormula::round_last_away
                            ? std::round(choice.raw_zero_point)
                            : std::nearbyint(choice.raw_zero_point);
  }
  choice.zero_point = clamped(choice.zero_point, target);
  return choice;
}

Choice in_double_precision(float low, float high, const Target& target) {
  const double raw_scale = static_cast<double>(high - low) / code_span(target);
  if (raw_scale < std::numeric_limits<float>::min()) {
    return {low, high, raw_scale, 1, false, 0, 0, target.symmetric};
  }
  const double scale = std::max(raw_scale, target.eps);
  const double raw_zero_point =
      target.symmetric ? target.symmetric_zero_point : target.range.min - low / scale;
  return {low,
          high,
          raw_scale,
          static_cast<float>(scale),
          false,
          raw_zero_point,
          clamped(std::nearbyint(raw_zero_point), target),
          target.symmetric};
}

/// Keeps the scale within what a half-precision float can hold, and stretches the range to match.
void apply_half_precision_floor(Choice& choice, const Target& target) {
  constexpr float kLeastScale = 6.1e-5F;
  if (static_cast<float>(choice.scale) == 0 ||
      std::isinf(1.0F / static_cast<float>(choice.scale))) {
    choice.scale = 0.1;
  }
  if (choice.scale >= kLeastScale) {
    return;
  }
  const float stretch = kLeastScale / static_cast<float>(choice.scale);
  const float width = kLeastScale * static_cast<float>(code_span(target));
  choice.scale = kLeastScale;
  if (choice.low == 0) {
    choice.high = width;
  } else if (choice.high == 0) {
    choice.low = -width;
  } else {
    choice.low *= stretch;
    choice.high *= stretch;
  }
}

Choice from_nearer_end(float low, float high, const Target& target) {
  const bool ties_away = target.formula == ParamsFormula::nearer_end_away;
  const bool is_fused = target.formula == ParamsFormula::fused_observer;
  Choice choice{low, high, 0, 0, false, 0, 0};
  const double width = ties_away ? high - low : static_cast<double>(high) - low;
  choice.raw_scale = width / code_span(target);
  choice.scale = is_fused ? static_cast<float>(choice.raw_scale) : choice.raw_scale;
  if (!ties_away) {
    apply_half_precision_floor(choice, target);
    choice.scale = is_fused ? static_cast<float>(std::max(choice.scale, target.eps)) : choice.scale;
  } else if (low == high) {
    choice.scale = 1;
    return choice;
  }
  const double low_steps = choice.low / choice.scale;
  const double high_steps = choice.high / choice.scale;
  // Each framework has its own estimate of the rounding error at either end.
  const double sign = ties_away || is_fused ? 1 : -1;
  const double low_error = std::abs(target.range.min) + sign * std::fabs(low_steps);
  const double high_error = std::abs(target.range.max) + sign * std::fabs(high_steps);
  choice.from_high_end = !(low_error < high_error);
  choice.raw_zero_point =
      choice.from_high_end ? target.range.max - high_steps : target.range.min - low_steps;
  const double held = clamped(choice.raw_zero_point, target);
  choice.zero_point = ties_away ? std::round(held) : std::nearbyint(held);
  if (ties_away) {
    choice.scale = static_cast<float>(choice.scale);
  }
  return choice;
}

/// FBGEMM's ChooseQuantizationParams, which centres a range only if it has both signs.
Choice as_fused_observer(float min, float max, const Target& target) {
  if (!target.symmetric || min >= 0 || max <= 0) {
    return from_nearer_end(std::min(min, 0.0F), std::max(max, 0.0F), target);
  }
  const double above = std::floor(code_span(target) / 2);
  const double below = -above - 1;
  const double step = std::max(min / static_cast<float>(below), max / static_cast<float>(above));
  Choice choice =
      from_nearer_end(static_cast<float>(step * below), static_cast<float>(step * above), target);
  choice.raw_zero_point = target.range.min + code_span(target) / 2;
  choice.zero_point = std::nearbyint(choice.raw_zero_point);
  choice.is_centred = true;
  return choice;
}

/// XNNPACK's xnn_f32_qd8_asymmetric_quantization_params. The scale is a double, so that its
/// reciprocal gives the float32 factor back.
Choice by_reciprocal(float low, float high, const Target& target) {
  const float factor = low == high ? 1 : static_cast<float>(code_span(target)) / (high - low);
  const auto lowest = static_cast<float>(target.range.min);
  const auto highest = static_cast<float>(target.range.max);
  const bool from_high_end = !((lowest + low * factor) + (highest + high * factor) > 0);
  const float raw_zero_point = from_high_end ? highest - high * factor : lowest - low * factor;
  return {low,
          high,
          1.0 / factor,
          1.0 / factor,
          from_high_end,
          raw_zero_point,
          std::nearbyint(clamped(raw_zero_point, target))};
}

Choice by_formula(float min, float max, const Target& target) {
  if (target.float_zero_point) {
    return with_float_zero_point(min, max, target);
  }
  if (target.formula == ParamsFormula::fused_observer) {
    return as_fused_observer(min, max, target);
  }
  const float magnitude = std::max(-min, max);
  const float low = target.symmetric ? -magnitude : std::min(min, 0.0F);
  const float high = target.symmetric ? magnitude : std::max(max, 0.0F);
  if (target.formula == ParamsFormula::round_last_wide) {
    return in_double_precision(low, high, target);
  }
  if (target.symmetric) {
    return symmetric(magnitude, target);
  }
  if (target.formula == ParamsFormula::by_reciprocal) {
    return by_reciprocal(low, high, target);
  }
  const bool picks_an_end = target.formula == ParamsFormula::nearer_end ||
                            target.formula == ParamsFormula::nearer_end_away;
  return picks_an_end ? from_nearer_end(low, high, target) : from_low_end(low, high, target);
}

}  // namespace

Choice choose_params(float min, float max, const Target& target) {
  const Choice choice = by_formula(min, max, target);
  if (!is_valid_scale(choice.scale)) {
    fail("the data runs from ", min, " to ", max,
         ", which gives no scale that is positive and finite as a float32");
  }
  return choice;
}

ParamsOptions blank_params(const CalibrationOptions& options) {
  const Rule& rule = options.rule;
  const Range whole = range_of(options.dtype);
  if (options.quant_min.value_or(0) > 0 || options.quant_max.value_or(0) < 0) {
    fail("the range ", options.quant_min.value_or(whole.min), " to ",
         options.quant_max.value_or(whole.max), " is not valid for calibration: it must contain 0");
  }
  if (options.symmetric && options.float_zero_point) {
    fail("a symmetric range has a fixed zero point, so it cannot have a float one");
  }
  if (options.symmetric && options.reduce_range && options.dtype == DType::uint8 &&
      !rule.calibration.allows_reduced_symmetric_unsigned) {
    fail("a symmetric ", options.dtype, " range with reduce_range does not exist in ", rule.title,
         ": use a signed dtype, or set quant_min and quant_max");
  }
  ParamsOptions blank = Params({.dtype = options.dtype,
                                .axis = options.axis,
                                .block_size = options.block_size,
                                .quant_min = options.quant_min,
                                .quant_max = options.quant_max,
                                .reduce_range = options.reduce_range,
                                .float_zero_point = options.float_zero_point})
                            .options();
  if (whole.min < 0 && bits_of(options.dtype) >= 8 && !options.quant_min && !options.quant_max) {
    if (options.reduce_range && rule.calibration.balanced_reduced_range) {
      blank.quant_max = -(whole.min / 2);
    } else if (options.symmetric && rule.calibration.narrow_symmetric) {
      blank.quant_min = -blank.quant_max.value_or(whole.max);
    }
  }
  return blank;
}

Target target_of(const CalibrationOptions& options) {
  const Range range = Params(blank_params(options)).quant_range();
  const bool is_custom = options.quant_min || options.quant_max;
  const bool rounds_down = is_custom && options.rule.calibration.formula == ParamsFormula::observer;
  const double middle = (static_cast<double>(range.min) + range.max) / 2;
  const double unsigned_zero_point = rounds_down ? std::floor(middle) : std::nearbyint(middle);
  return {.range = range,
          .formula = options.rule.calibration.formula,
          .eps = options.eps.value_or(options.rule.calibration.eps),
          .symmetric = options.symmetric,
          .symmetric_zero_point = range_of(options.dtype).min < 0 ? 0 : unsigned_zero_point,
          .float_zero_point = options.float_zero_point};
}

}  // namespace zeropoint::affine
