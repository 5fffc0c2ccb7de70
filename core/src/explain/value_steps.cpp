#include <cmath>
#include <zeropoint/explain.hpp>

#include "affine/checks.hpp"
#include "affine/modes.hpp"
#include "kernels/scalar/reference.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint {
using namespace steps;

namespace {

Step scale_step(float value, double scale, float scaled, Scaling scaling, const Rule& rule) {
  const Quantity result = float32("v", scaled);
  const bool divides = scaling == Scaling::divide;
  const bool is_narrow = divides || scaling == Scaling::reciprocal;
  Step step =
      make_step("scale", "Divide by the scale", divides ? "{0} / {1}" : "{0} × (1 / {1})",
                {float32("x", value), is_narrow ? float32("s", scale) : real("s", scale)}, result,
                concat(value, " is ", result.text, " steps of the scale away from zero."));
  const float quotient = value / static_cast<float>(scale);
  if (std::isnan(value)) {
    step.event = "nan";
    step.explanation =
        "NaN has no place on the grid, so it is taken as 0 and becomes the zero point.";
    step.note =
        "Frameworks differ here: PyTorch's result depends on the code path, ONNX Runtime "
        "gives the lowest code, and TFLite's reference kernels leave it undefined.";
  } else if (std::isnan(scaled)) {
    step.event = "nan";
    step.explanation = "The scale's reciprocal overflows float32, and 0 × inf is taken as 0.";
  } else if (std::isinf(affine::quantize_factor(scale, scaling))) {
    step.note = "The scale is so small that its reciprocal overflows float32.";
  } else if (!(std::fabs(scaled) < 2147483520.0F)) {
    step.note =
        "zeropoint saturates values this large. Frameworks may not: per tensor, PyTorch can "
        "wrap to the opposite end, and TFLite's reference kernels leave it undefined.";
  } else if (scaled != quotient) {
    step.note =
        concat(rule.title, " multiplies by the rounded reciprocal ",
               affine::quantize_factor(scale, scaling), ". Dividing would give ", quotient, ".");
  }
  return step;
}

Step bits_step(std::int32_t code, DType dtype) {
  Quantity bits = integer("bits", code);
  bits.text.clear();
  for (int bit = bits_of(dtype); bit-- > 0;) {
    bits.text += ((static_cast<std::uint32_t>(code) >> bit) & 1) != 0 ? '1' : '0';
  }
  return make_step("bits", "Store the bits", "bits({0})", {integer("q", code)}, bits,
                   concat("These ", bits_of(dtype), " bits are all that is stored for this value",
                          code < 0 ? ", in two's complement." : "."));
}

Step error_step(float value, double restored, bool was_clamped) {
  const Quantity error = float32("e", static_cast<float>(restored) - value);
  const char* explanation =
      std::isnan(value)  ? "NaN cannot be stored, so its error is not a number either."
      : was_clamped      ? "Clamping made this error, and it has no bound."
      : error.value == 0 ? "This value lies on the grid, so it comes back exactly."
                         : "Rounding made this error, which stays within about half the scale.";
  return make_step("error", "Measure the error", "{0} − {1}",
                   {float32("y", restored), float32("x", value)}, error, explanation);
}

}  // namespace

Steps explain_quantize(float value, const Params& params, const Rule& rule, std::size_t group) {
  affine::check_group(group, params.scales().size());
  const kernels::QuantizeMode mode = affine::quantize_mode(params, rule);
  const Scaling scaling = affine::quantize_rule(params, rule).scaling;
  const double scale = params.scales()[group];
  const Quantity zero_point = zero_point_of(params, group);
  const kernels::reference::Quantized traced = kernels::reference::quantize(
      value, affine::quantize_factor(scale, scaling), static_cast<float>(zero_point.value), mode);

  Steps steps = {scale_step(value, scale, traced.scaled, scaling, rule)};
  const Quantity scaled = float32("v", std::isnan(traced.scaled) ? 0.0F : traced.scaled);
  if (mode.order == ZeroPointOrder::after_rounding) {
    steps.push_back(round_step(scaled, traced.rounded, mode.ties));
    steps.push_back(shift_step(steps.back().result, zero_point, integer("n", traced.shifted)));
    if (traced.shifted != traced.rounded + zero_point.value) {
      steps.back().note =
          "This sum is taken in float32, which cannot hold every number this large.";
    }
  } else {
    steps.push_back(shift_step(scaled, zero_point, float32("n", traced.shifted)));
    if (mode.order == ZeroPointOrder::fused) {
      steps.back().note = "The product and this sum are fused, so they are rounded only once.";
    }
    steps.push_back(round_step(steps.back().result, traced.rounded, mode.ties));
  }
  steps.push_back(clamp_step(steps.back().result, params.clamp_range(), traced.code));
  const bool was_clamped = !steps.back().event.empty();
  const Range aimed = params.quant_range();
  if (traced.code < aimed.min || traced.code > aimed.max) {
    steps.back().note = concat("Calibration aimed at ", aimed,
                               ", but reduce_range does not limit the codes at run time.");
  }
  steps.push_back(bits_step(traced.code, params.dtype()));
  steps.push_back(dequantize_step(traced.code, params, rule, group));
  steps.push_back(error_step(value, steps.back().result.value, was_clamped));
  return steps;
}

Steps explain_fake_quantize(float value, const Params& params, const Rule& rule,
                            std::size_t group) {
  return explain_quantize(value, params, affine::fake_quantization_rule(params, rule), group);
}

Steps explain_dequantize(std::int32_t code, const Params& params, const Rule& rule,
                         std::size_t group) {
  affine::check_group(group, params.scales().size());
  checked_code(code, params.dtype());
  const Quantity zero_point = zero_point_of(params, group);
  const double difference = kernels::reference::dequantize(code, 1, zero_point.value,
                                                           affine::dequantize_kind(params, rule))
                                .difference;
  const Quantity distance =
      params.has_float_zero_point() ? float32("d", difference) : integer("d", difference);
  return {bits_step(code, params.dtype()),
          make_step("unshift", "Subtract the zero point", "{0} − {1}",
                    {integer("q", code), zero_point}, distance,
                    concat("The code is ", distance.text, " steps from the one for real zero.")),
          dequantize_step(code, params, rule, group)};
}

}  // namespace zeropoint
