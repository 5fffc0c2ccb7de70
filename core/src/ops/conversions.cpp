// quantize, dequantize and cast, and the rectifiers, which are a change of scale with a clamp or a
// bend.

#include <cmath>

#include "affine/modes.hpp"
#include "kernels/scalar/reference.hpp"
#include "ops/fixed_point.hpp"
#include "ops/formula.hpp"
#include "ops/memory_layout.hpp"
#include "ops/stated_params.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

Computation quantize_reals(const Setup& setup) {
  const OutputGrid output(setup);
  const QuantizeRule rule = setup.rules.rule.quantize;
  Computation computation = by_value(setup, [=](double x, Steps* steps) {
    return output.quantize(static_cast<float>(x), rule, steps);
  });
  computation.run_in_any_order(
      [=, size = setup.output.size()](Context& context, Inputs inputs, Buffer codes) {
        output.quantize_all(context, inputs[0], size, rule, codes);
      });
  computation.describe_port = [=](const Setup& own, Port& port) {
    const bool divides = rule.scaling == Scaling::divide;
    port.kind = "quantize";
    port.switch_on("divides", divides);
    port.switch_on("ties_away", rule.ties != Ties::to_even);
    port.add("count", own.output.size());
    port.add("factor", divides ? output.scale : 1 / output.scale);
    port.add("result_origin", rule.order == ZeroPointOrder::after_rounding ? 0 : output.zero_point);
    port.add_output(output.zero_point, output.range);
  };
  return computation;
}

/// Codes to codes, by one multiplier above real zero and another below it.
Computation bend(const Setup& setup, double above, double below, const OutputGrid& output) {
  const std::array multipliers = {to_fixed_point(above), to_fixed_point(std::fabs(below))};
  return by_value(setup, [=, zero_point = setup.input().zero_point()](double code, Steps* steps) {
    const std::int32_t value = centred(code, zero_point, steps);
    FixedPoint multiplier = multipliers[value < 0 ? 1 : 0];
    multiplier.multiplier *= value < 0 && below < 0 ? -1 : 1;
    return output.finish(scale_fixed(value, multiplier, steps), Ties::away_from_zero, steps);
  });
}

Computation bend_in_256ths(const Setup& setup, float above, float below) {
  const OutputGrid output(setup);
  return by_value(setup, [=, zero_point = setup.input().zero_point()](double code, Steps* steps) {
    const std::int32_t value = centred(code, zero_point, steps);
    const float ratio = value < 0 ? below : above;
    const double multiplier = std::nearbyint(256 * ratio);
    const double scaled = value * multiplier / 256;
    if (steps != nullptr) {
      steps->push_back(make_step("rescale", "Rescale", "{0} × {1} / 256",
                                 {steps->back().result, steps::integer("M", multiplier)},
                                 float64("u", scaled),
                                 concat("The multiplier is ", ratio, ", to the nearest 256th.")));
    }
    return output.finish_by_shift(scaled, steps);
  });
}

/// XNNPACK leaves any other ratio to TFLite's own kernel.
bool fits_256ths(const Setup& setup, float ratio) {
  return setup.rules.requantize == ScaleFormula::in_256ths &&
         setup.input().type == setup.output.type && std::fabs(ratio) >= 0x1p-8F &&
         std::fabs(ratio) <= 0x1p7F;
}

/// TFLite's optimized_ops::Requantize.
Computation requantize_in_vectors(const Setup& setup, double ratio) {
  const OutputGrid output(setup);
  const std::size_t in_vectors = setup.output.size() / 16 * 16;
  return by_element(
      setup, [=, multiplier = to_fixed_point(ratio), zero_point = setup.input().zero_point()](
                 Inputs inputs, std::size_t flat, Steps* steps) {
        const double scaled =
            scale_fixed(centred(inputs[0][flat], zero_point, steps), multiplier, steps);
        return flat < in_vectors ? output.finish_by_shift(scaled, steps)
                                 : output.finish(scaled, Ties::away_from_zero, steps);
      });
}

void check_narrow_codes(const Operand& operand) {
  if (bits_of(operand.grid().dtype()) > 16) {
    fail("it has ", type_name(operand.type), " codes, but they may have 16 bits at most");
  }
}

Computation prepare_quantize(const Setup& setup) {
  if (setup.has(1)) {
    return quantize_as_stated(setup);
  }
  check_narrow_codes(setup.output);
  if (setup.input().type == ValueType::float32) {
    return quantize_reals(setup);
  }
  check_narrow_codes(setup.input());
  if (setup.rules.activation != ActivationFormula::integers) {
    return by_value(setup, [input = RealInput(setup.input()), output = OutputGrid(setup),
                            rule = setup.rules.rule.quantize](double code, Steps* steps) {
      return output.quantize(input(code, false, steps), rule, steps);
    });
  }
  const float ratio = setup.input().scale() / setup.output.scale();
  const double exact = static_cast<double>(setup.input().scale()) / setup.output.scale();
  if (fits_256ths(setup, ratio)) {
    return bend_in_256ths(setup, ratio, ratio);
  }
  const bool is_bytes = is_byte(setup.input().type) && is_byte(setup.output.type);
  return is_bytes && setup.rules.requantizes_in_vectors
             ? requantize_in_vectors(setup, exact)
             : bend(setup, exact, exact, OutputGrid(setup));
}

Computation prepare_dequantize(const Setup& setup) {
  if (setup.has(1)) {
    return dequantize_as_stated(setup);
  }
  const Operand& input = setup.input();
  // A float16 constant was widened as it was read.
  if (is_float(input.type)) {
    return by_copy(setup, [](Inputs /*inputs*/, std::size_t flat) { return Source{0, flat}; });
  }
  if (!input.params || setup.output.type != ValueType::float32) {
    fail("it must take codes that have a scale, and give float32");
  }
  Computation computation{.run =
                              [input, params = *input.params, rule = setup.rules.rule](
                                  Context& context, Inputs inputs, Buffer output) {
                                dequantize(context, {inputs[0].data, input.size(), params.dtype()},
                                           input.shape, params,
                                           {static_cast<float*>(output.data), input.size()}, rule);
                              },
                          .explain =
                              [input, params = *input.params, rule = setup.rules.rule](
                                  Inputs inputs, std::size_t flat) {
                                Trace trace;
                                trace.steps = {steps::dequantize_step(
                                    static_cast<std::int32_t>(inputs[0][flat]), params, rule,
                                    params.group_of(input.shape, flat))};
                                return trace;
                              }};
  // For so few bits, every rule's product with one scale is the same.
  if (input.params->is_per_tensor() && size_of(input.type) <= 2 &&
      !input.params->has_float_zero_point() &&
      affine::dequantize_kind(*input.params, setup.rules.rule) != Dequantizing::double_product) {
    computation.run_in_any_order([size = input.size(), scale = input.scale(),
                                  zero_point = static_cast<float>(input.zero_point())](
                                     Context& context, Inputs inputs, Buffer output) {
      dequantize_all(context, inputs[0], size, scale, zero_point, output);
    });
  }
  return computation;
}

Computation clamp_numbers(const Setup& setup, std::array<float, 2> bounds) {
  const ValueType type = setup.output.type;
  Computation computation = by_value(setup, [=](double x, Steps* steps) {
    const float clamped = clamp_real(static_cast<float>(x), bounds, steps);
    // A large integer is no float32.
    return is_float(type) || clamped != static_cast<float>(x) ? clamped : x;
  });
  if (const auto* const vectors = setup.vectors(); vectors != nullptr && is_float(type)) {
    computation.run_in_any_order([=, size = setup.output.size()](Context&, Inputs inputs,
                                                                 Buffer output) {
      const float one = 1;
      vectors->combine_floats(
          {{{inputs[0].data, 0, false}, {&one, 0, true}}, size > 0 ? 1U : 0U, size, output.data},
          kernels::Arithmetic::multiply, {bounds[0], bounds[1]});
    });
  }
  return computation;
}

Computation clamp_to(const Setup& setup, std::array<float, 2> bounds) {
  setup.check_same_type();
  if (!setup.output.params) {
    return clamp_numbers(setup, bounds);
  }
  const Operand& input = setup.input();
  if (setup.rules.activation != ActivationFormula::integers) {
    const QuantizeRule rule = setup.rules.rule.quantize;
    return by_value(setup,
                    [=, real = RealInput(input), own = OutputGrid(setup.output, bounds, rule),
                     keeps_grid = input.params == setup.output.params](double code, Steps* steps) {
                      return keeps_grid ? own.clamp(code, steps)
                                        : own.quantize(real(code, false, steps), rule, steps);
                    });
  }
  if (setup.rules.relu6_keeps_codes && bounds[1] == 6) {
    return by_value(setup, [own = OutputGrid(input, bounds)](double code, Steps* steps) {
      return own.clamp(code, steps);
    });
  }
  const OutputGrid output(setup.output, bounds);
  const double ratio = setup.rules.has_double_ratios
                           ? static_cast<double>(input.scale()) / output.scale
                           : input.scale() / output.scale;
  return bend(setup, ratio, ratio, output);
}

Computation prepare_relu(const Setup& setup) { return clamp_to(setup, bounds_of(setup, "relu")); }

Computation prepare_clamp(const Setup& setup) {
  const std::array<float, 2> bounds = bounds_of(setup);
  for (const float bound : bounds) {
    if (!setup.output.params && std::isfinite(bound) && !holds(setup.output.type, bound)) {
      fail("its bound ", bound, " is no ", type_name(setup.output.type));
    }
  }
  Computation computation = clamp_to(setup, bounds);
  if (setup.rules.scrambles_clamps && setup.output.params && setup.flag("makes_new_tensor") &&
      !is_row_major(setup.input()) && prefers_channels_last(setup.input())) {
    computation.doubt = kLayoutDoubt;
  }
  return computation;
}

Computation prepare_leaky_relu(const Setup& setup) {
  setup.check_same_type();
  const auto alpha = static_cast<float>(setup.number("alpha", 0.2));
  const ActivationFormula formula = setup.rules.activation;
  if (is_float(setup.output.type) || formula != ActivationFormula::integers) {
    // ATen first closes any gaps in the input.
    Operand dense = setup.input();
    dense.memory_steps = setup.output.memory_steps;
    Setup closed = setup;
    closed.inputs[0] = &dense;
    return by_real_function(closed, {.formula = concat("max({0}, 0) + min({0}, 0) × ", alpha),
                                     .apply = [alpha](float x) { return x > 0 ? x : x * alpha; },
                                     .has_vector_loop = formula != ActivationFormula::reals});
  }
  const OutputGrid output(setup);
  const float scale = setup.input().scale();
  const float ratio = scale / output.scale;
  if (fits_256ths(setup, ratio) && fits_256ths(setup, ratio * alpha)) {
    return bend_in_256ths(setup, ratio, ratio * alpha);
  }
  const double wide = scale;
  return setup.rules.has_double_ratios
             ? bend(setup, wide / output.scale, wide * alpha / output.scale, output)
             : bend(setup, ratio, scale * alpha / output.scale, output);
}

/// Between plain types. A real value loses its fraction.
Computation prepare_cast(const Setup& setup) {
  Computation computation =
      by_element(setup, [type = setup.output.type](Inputs inputs, std::size_t flat, Steps* steps) {
        const double x = inputs[0][flat];
        const double y = is_float(type) ? static_cast<float>(x) : std::trunc(x);
        if (!holds(type, y)) {
          fail(x, " is no ", type_name(type));
        }
        if (steps != nullptr) {
          steps->push_back(make_step("cast", "Convert", "{0}", {real("x", x)},
                                     (is_float(type) ? float32 : steps::integer)("y", y),
                                     concat("This is the same number as ", type_name(type), ".")));
        }
        return y;
      });
  if (setup.vectors() != nullptr && setup.input().type == ValueType::int32 &&
      setup.output.type == ValueType::float32) {
    computation.run_in_any_order(
        [size = setup.output.size()](Context& context, Inputs inputs, Buffer output) {
          dequantize_all(context, inputs[0], size, 1, 0, output);
        });
  }
  return computation;
}

constexpr AttributeInfo kReluAttributes[] = {kActivation};
constexpr AttributeInfo kClampAttributes[] = {
    {"min", AttributeKind::number, "The least real value of a clamp"},
    {"max", AttributeKind::number, "Its greatest"}};
constexpr AttributeInfo kLeakyReluAttributes[] = {kAlpha};

}  // namespace

const Operator kQuantize = {.name = "quantize",
                            .infer = shape_of_input,
                            .prepare = prepare_quantize,
                            .lay_out = lay_out_like_input};
const Operator kDequantize = {.name = "dequantize",
                              .gives = Gives::reals,
                              .infer = shape_of_input,
                              .prepare = prepare_dequantize,
                              .lay_out = lay_out_like_input};
const Operator kRelu = {.name = "relu",
                        .attributes = kReluAttributes,
                        .infer = shape_of_input,
                        .prepare = prepare_relu,
                        .lay_out = lay_out_like_input};
const Operator kClamp = {.name = "clamp",
                         .attributes = kClampAttributes,
                         .infer = shape_of_input,
                         .prepare = prepare_clamp,
                         .lay_out = lay_out_like_input};
const Operator kCast = {.name = "cast",
                        .gives = Gives::reals,
                        .infer = shape_of_input,
                        .prepare = prepare_cast,
                        .lay_out = lay_out_like_input};
const Operator kLeakyRelu = {.name = "leaky_relu",
                             .attributes = kLeakyReluAttributes,
                             .infer = shape_of_input,
                             .prepare = prepare_leaky_relu,
                             .lay_out = lay_out_like_input};

}  // namespace zeropoint::ops
