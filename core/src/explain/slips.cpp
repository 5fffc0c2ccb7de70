#include "explain/slips.hpp"

#include <array>
#include <cmath>

#include "affine/checks.hpp"
#include "affine/modes.hpp"
#include "kernels/scalar/reference.hpp"

namespace zeropoint {
using namespace explain;

namespace {

struct SlipText {
  const char* id;
  const char* formula;
  const char* explanation;
};

// In the order of the enum.
constexpr std::array<SlipText, kSlipKinds> kTexts = {{
    {"multiply-by-scale", "x × s + z",
     "The value was multiplied by the scale, but the scale is the size of one step: divide by it."},
    {"subtract-zero-point", "x / s − z",
     "The zero point was subtracted, but it is added on the way in and subtracted on the way out."},
    {"no-zero-point", "round(x / s)", "The output's zero point was not added."},
    {"truncate", "trunc(x / s) + z",
     "The fraction was cut off, as a cast to an integer does, where it should be rounded."},
    {"floor", "floor(x / s) + z",
     "The value was rounded down, as a bare right shift does, where it should go to the nearest."},
    {"wrap", "wrap(round(x / s) + z)",
     "Only the low bits were kept, so a value beyond the range wrapped around; it should be "
     "clamped."},
    {"no-clamp", "round(x / s) + z", "The result was not clamped to the range of codes."},
    {"clamp-first", "clamp(round(x / s)) + z",
     "The value was narrowed to the range before the zero point was added, not after."},
    {"no-input-zero-point", "Σ a × (w − z_w)",
     "The input's zero point was not subtracted from its codes before multiplying."},
    {"zero-point-left-in", "q × s", "The zero point was not subtracted from the code."},
    {"zero-point-after-scale", "q × s + z",
     "The zero point was added to the real value, but it is a code: subtract it before scaling."},
    {"no-bias", "round(acc × m) + z", "The bias was not added to the sum."},
    {"short-multiplier", "(acc × M_16) >> n",
     "The multiplier was kept in 16 bits, which puts some outputs one off; it needs 32."},
}};

double wrapped(double value, DType dtype) {
  const double lowest = range_of(dtype).min;
  const double period = std::ldexp(1.0, bits_of(dtype));
  return value - std::floor((value - lowest) / period) * period;
}

Slipped with_clamp(double raw, Range range) {
  return {raw, static_cast<double>(
                   kernels::reference::clamp(std::isnan(raw) ? 0 : raw, range.min, range.max))};
}

}  // namespace

Slip explain::describe(SlipKind kind) {
  const SlipText& text = kTexts.at(static_cast<std::size_t>(kind));
  return {text.id, text.formula, text.explanation};
}

std::optional<Slipped> explain::apply_slip(SlipKind kind, const Unrounded& value) {
  const double zero_point = value.zero_point;
  const double unclamped = value.rounded + zero_point;
  switch (kind) {
    case SlipKind::subtract_zero_point:
      return with_clamp(std::nearbyint(value.rounded - zero_point), value.range);
    case SlipKind::no_zero_point: return with_clamp(std::nearbyint(value.rounded), value.range);
    case SlipKind::truncate:
    case SlipKind::floor: {
      const double cut =
          kind == SlipKind::floor ? std::floor(value.scaled) : std::trunc(value.scaled);
      const double code = with_clamp(std::floor(cut + zero_point), value.range).clamped;
      return Slipped{code, code};
    }
    case SlipKind::wrap:
      return Slipped{wrapped(unclamped, value.dtype), wrapped(unclamped, value.dtype)};
    case SlipKind::no_clamp: return Slipped{unclamped, unclamped};
    case SlipKind::clamp_first:
      return with_clamp(std::nearbyint(with_clamp(value.rounded, value.range).clamped + zero_point),
                        value.range);
    default: return std::nullopt;
  }
}

std::optional<Slipped> explain::apply_slip(SlipKind kind, float value, const Params& params,
                                           const Rule& rule, std::size_t group) {
  const double scale = params.scales()[group];
  const double zero_point = params.zero_points()[group];
  if (kind == SlipKind::multiply_by_scale) {
    const double product = value * static_cast<float>(scale);
    return with_clamp(std::nearbyint(std::nearbyint(product) + zero_point), params.clamp_range());
  }
  const kernels::QuantizeMode mode = affine::quantize_mode(params, rule);
  const Scaling scaling = affine::quantize_rule(params, rule).scaling;
  const kernels::reference::Quantized traced = kernels::reference::quantize(
      value, affine::quantize_factor(scale, scaling), static_cast<float>(zero_point), mode);
  const bool holds_zero_point = mode.order != ZeroPointOrder::after_rounding;
  return apply_slip(kind, {traced.scaled, traced.rounded - (holds_zero_point ? zero_point : 0),
                           zero_point, params.dtype(), params.clamp_range()});
}

std::vector<SlipResult> try_slips(float value, const Params& params, std::size_t group) {
  affine::check_group(group, params.scales().size());
  std::vector<SlipResult> results;
  for (std::size_t i = 0; i < kSlipKinds; ++i) {
    const auto kind = static_cast<SlipKind>(i);
    if (const std::optional<Slipped> slipped =
            apply_slip(kind, value, params, default_rule(), group)) {
      results.push_back({describe(kind), slipped->raw + 0.0});
    }
  }
  return results;
}

}  // namespace zeropoint
