// sigmoid and tanh. Engines evaluate them in float32, in fixed point, or from a table.

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/fixed_point.hpp"
#include "ops/float_functions.hpp"
#include "ops/formula.hpp"
#include "ops/memory_layout.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

enum class Curve : std::uint8_t { sigmoid, tanh };

const char* name_of(Curve curve) { return curve == Curve::tanh ? "tanh" : "sigmoid"; }

Computation squash_in_floats(const Setup& setup, Curve curve) {
  const OutputGrid output(setup);
  const Operand& input = setup.input();
  const bool shifts_first = setup.rules.sigmoid == CurveFormula::shifted_floats;
  return by_value(setup, [=, scale = input.scale(), zero_point = input.zero_point()](double code,
                                                                                     Steps* steps) {
    const float x = static_cast<float>(centred(code, zero_point, steps)) * scale;
    const float y = curve == Curve::tanh ? fdlibm_tanh(x)
                    : shifts_first       ? logistic_float64(x)
                                         : logistic_float32(x);
    const float scaled = y * (1 / output.scale);
    if (steps != nullptr) {
      steps->push_back(
          make_step("function", "Evaluate", concat(name_of(curve), "({0} × {1})"),
                    {steps->back().result, float32("s", scale)}, float32("f", y),
                    "The engine does this in float32 for each code, to fill a table."));
      steps->push_back(make_step("rescale", "Divide by the scale", "{0} × (1 / {1})",
                                 {float32("f", y), float32("s_y", output.scale)},
                                 float32("u", scaled), "This counts the output's steps."));
    }
    return shifts_first ? output.finish_shifted(scaled, Ties::away_from_zero, steps)
                        : output.finish(scaled, Ties::away_from_zero, steps);
  });
}

/// gemmlowp's logistic and tanh, from Q4.27 to Q0.31.
std::int64_t fixed_curve(Curve curve, std::int64_t x) {
  if (curve == Curve::sigmoid) {
    return fixed_logistic(x);
  }
  if (x == 0) {
    return 0;
  }
  // With one more integer bit, the same number stands for 2x.
  const std::int64_t upper =
      saturate(4 * (fixed_two_over_one_plus(fixed_exp(-std::abs(x), 5)) - (1 << 29)), 32);
  return x > 0 ? upper : -upper;
}

Computation squash_in_fixed_point(const Setup& setup, Curve curve) {
  const OutputGrid output(setup);
  const CurveInput input(setup.input().scale());
  const double radius = input.radius;
  const int dropped = curve == Curve::tanh ? 24 : 23;
  return by_value(setup, [=, zero_point = setup.input().zero_point()](double code, Steps* steps) {
    const std::int32_t value = centred(code, zero_point, steps);
    if (std::abs(value) >= radius) {
      const std::int32_t end = value <= -radius ? output.range.min : output.range.max;
      if (steps != nullptr) {
        steps->push_back(make_step("saturate", "Take the end of the range", "|{0}| ≥ {1}",
                                   {whole("v", value), steps::integer("radius", radius)},
                                   whole("q", end), "The input would not fit 4 integer bits."));
      }
      return static_cast<double>(end);
    }
    const std::int64_t y = fixed_curve(curve, rescale_fixed(value, input.multiplier, steps, "_x"));
    const double scaled = std::ldexp(static_cast<double>(y), -dropped);
    if (steps != nullptr) {
      steps->push_back(make_step("function", "Evaluate",
                                 concat(name_of(curve), "({0} / 2^27) × 2^31"),
                                 {steps->back().result}, whole("f", y),
                                 "This is done in integers, by a series and Newton's method."));
      steps->push_back(make_step("rescale", "Drop the fraction bits", "{0} / {1}",
                                 {whole("f", y), whole("2^n", 1 << dropped)}, float64("u", scaled),
                                 "This counts the output's steps."));
    }
    return output.finish(scaled, Ties::away_from_zero, steps);
  });
}

/// TFLite's sigmoid_table_uint16: sigmoid(i / 24) in 16 bits, each raised by half of what the line
/// to the next entry misses in its middle.
std::int64_t sigmoid_table(std::int64_t entry) {
  const auto at = [&](double offset) {
    return 65536 / (1 + std::exp(-(static_cast<double>(entry) + offset) / 24));
  };
  return entry == 255 ? 65535 : std::llround(at(0) + (at(0.5) - (at(0) + at(1)) / 2) / 2);
}

/// reference_integer_ops::Logistic and Tanh, which both interpolate in that table.
Computation squash_int16(const Setup& setup, Curve curve) {
  const bool is_tanh = curve == Curve::tanh;
  // The input is taken to steps of 1 / (3 × 4096), by a multiplier of 15 bits.
  double multiplier = setup.input().scale() * 4096.0 * 3;
  int shift = 0;
  const double power = std::log2(multiplier / 3);
  if (std::fabs(power) < 1e-3 || (is_tanh && std::fabs(power - 1) < 1e-3)) {
    multiplier = std::ldexp(3.0, static_cast<int>(std::lround(power)));
  } else {
    for (; multiplier <= 32767.0 / 2 && shift <= 30; ++shift) {
      multiplier *= 2;
    }
  }
  if (multiplier > 65535) {
    fail("its input's scale is too large for TFLite's int16 kernel");
  }
  const int fraction_bits = is_tanh ? 8 : 9;
  return by_value(
      setup, [=, factor = static_cast<std::int64_t>(multiplier)](double code, Steps* steps) {
        const auto given = static_cast<std::int64_t>(code);
        const std::int64_t x = (given * factor + ((std::int64_t{1} << shift) >> 1)) >> shift;
        const std::int64_t entry = std::abs(x) >> fraction_bits;
        const std::int64_t fraction = std::abs(x) - (entry << fraction_bits);
        const std::int64_t upper =
            entry >= 255 ? (is_tanh ? 0xFFFF << 8 : 0x7FFF << 10)
                         : (sigmoid_table(entry) << fraction_bits) +
                               fraction * (sigmoid_table(entry + 1) - sigmoid_table(entry));
        // tanh(x) is 2 sigmoid(2x) − 1. Negative inputs mirror the positive ones.
        const std::int64_t y =
            is_tanh ? (x >= 0 ? upper - (1 << 23) + 128 : (1 << 23) - upper + 127) >> 8
                    : (x >= 0 ? upper + 512 : (1 << 25) - upper + 511) >> 10;
        if (steps != nullptr) {
          steps->push_back(make_step(
              "rescale_x", "Rescale the input", "round({0} × {1} / {2})",
              {whole("q_x", given), whole("M", factor), whole("2^n", std::int64_t{1} << shift)},
              whole("u", x), "This counts steps of 1 / 12288."));
          steps->push_back(make_step(
              "function", "Look up", concat(name_of(curve), "({0} / 12288) × 2^15"),
              {whole("u", x)}, whole("q", y),
              concat("This is interpolated from entry ", std::min<std::int64_t>(entry, 255),
                     " of a table of 256 values of the sigmoid.")));
        }
        return static_cast<double>(saturate(y, 16));
      });
}

RealFunction real_curve(const Setup& setup, Curve curve) {
  if (curve == Curve::tanh) {
    return smooth_function("tanh", [](double x) { return std::tanh(x); });
  }
  if (is_float(setup.output.type)) {
    return smooth_function("sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); });
  }
  const Logistic logistic = logistic_of(setup.rules.rule);
  return {"sigmoid({0})", logistic.after_blocks, logistic.in_blocks,
          setup.rules.activation == ActivationFormula::vector_loop};
}

template <Curve Kind>
Computation prepare_squashing(const Setup& setup) {
  setup.check_same_type();
  if (is_float(setup.output.type) || setup.rules.activation != ActivationFormula::integers) {
    return by_real_function(setup, real_curve(setup, Kind));
  }
  if (!is_byte(setup.output.type) || setup.rules.sigmoid == CurveFormula::fixed_point) {
    check_dictated_output(setup,
                          Kind == Curve::tanh ? Gives::minus_one_to_one : Gives::probabilities);
    return is_byte(setup.output.type) ? squash_in_fixed_point(setup, Kind)
                                      : squash_int16(setup, Kind);
  }
  return squash_in_floats(setup, Kind);
}

}  // namespace

const Operator kSigmoid = {.name = "sigmoid",
                           .gives = Gives::probabilities,
                           .infer = shape_of_input,
                           .prepare = prepare_squashing<Curve::sigmoid>,
                           .lay_out = lay_out_like_input};
const Operator kTanh = {.name = "tanh",
                        .gives = Gives::minus_one_to_one,
                        .infer = shape_of_input,
                        .prepare = prepare_squashing<Curve::tanh>,
                        .lay_out = lay_out_like_input};

}  // namespace zeropoint::ops
