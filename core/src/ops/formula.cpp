#include "ops/formula.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "affine/modes.hpp"
#include "base/context_state.hpp"
#include "kernels/scalar/reference.hpp"
#include "ops/axes.hpp"
#include "ops/byte_table.hpp"

namespace zeropoint::ops {

Computation by_value(const Setup& setup, const std::function<double(double, Steps*)>& formula) {
  Computation computation =
      by_element(setup, [formula](Inputs inputs, std::size_t flat, Steps* steps) {
        return formula(inputs[0][flat], steps);
      });
  const ValueType type = setup.input().type;
  const std::size_t size = setup.output.size();
  const auto value_of = [&](double x) { return formula(x, nullptr); };
  if (is_byte(type) && is_byte(setup.output.type)) {
    computation.run = [table = ByteTable(setup, type, value_of), size](
                          Context& context, Inputs inputs, Buffer output) {
      table.apply(context, inputs[0], size, output);
    };
  }
  computation.channels_last.run = computation.run;
  return computation;
}

void run_on_pixels(const Setup& setup, bool is_channels_last, const Run& run,
                   Computation& computation) {
  computation.run = run;
  if (is_channels_last) {
    return;
  }
  computation.channels_last = {.run = run, .is_preferred = true};
  computation.run = [run, from = planes_of(setup.input().shape, size_of(setup.input().type)),
                     to = planes_of(setup.output.shape, size_of(setup.output.type))](
                        Context& context, Inputs inputs, Buffer output) {
    std::array<Buffer, 3> moved;
    std::copy_n(inputs.begin(), std::min(inputs.size(), moved.size()), moved.begin());
    moved[0].data = state_of(context).layer_input.reserve<std::byte>(from.size_bytes());
    void* const results = state_of(context).layer_output.reserve<std::byte>(to.size_bytes());
    move_channels(context, from, true, inputs[0].data, moved[0].data);
    run(context, moved, {output.type, results});
    move_channels(context, to, false, results, output.data);
  };
}

Step copy_step(const Operand& from, Source source, double value) {
  const auto quantity = is_float(from.type) ? float32 : steps::integer;
  return make_step("copy", "Copy", "{0}", {quantity("x", value)}, quantity("y", value),
                   concat("This is the element at ", unflatten_index(from.shape, source.flat),
                          " of operand ", source.operand, ", as it is."));
}

Computation by_copy(const Setup& setup,
                    const std::function<Source(Inputs, std::size_t)>& source_of) {
  setup.check_same_type();
  std::vector<Operand> operands;
  operands.reserve(setup.inputs.size());
  for (const Operand* operand : setup.inputs) {
    operands.push_back(operand != nullptr ? Operand{operand->type, operand->shape} : Operand{});
  }
  return by_element(setup, [=](Inputs inputs, std::size_t flat, Steps* steps) {
    const Source source = source_of(inputs, flat);
    const double value = inputs[source.operand][source.flat];
    if (steps != nullptr) {
      steps->push_back(copy_step(operands[source.operand], source, value));
    }
    return value;
  });
}

std::array<float, 2> bounds_of(const Setup& setup, std::string_view fallback) {
  constexpr float kEndless = std::numeric_limits<float>::infinity();
  struct Named {
    std::string_view name;
    std::array<float, 2> bounds;
  };
  constexpr std::array<Named, 4> kActivations = {{{"none", {-kEndless, kEndless}},
                                                  {"relu", {0, kEndless}},
                                                  {"relu6", {0, 6}},
                                                  {"relu_n1_to_1", {-1, 1}}}};
  const auto [low, high] =
      find_named(kActivations, setup.text("activation", fallback), "activation").bounds;
  return {static_cast<float>(setup.number("min", low)),
          static_cast<float>(setup.number("max", high))};
}

OutputGrid::OutputGrid(const Operand& output, std::array<float, 2> bounds, const QuantizeRule& rule)
    : scale(output.scale()), zero_point(output.zero_point()) {
  const kernels::QuantizeMode mode = affine::quantize_mode(output.grid(), {.quantize = rule});
  const float factor = affine::quantize_factor(scale, rule.scaling);
  const auto code_of = [&](float bound) {
    return kernels::reference::quantize(bound, factor, static_cast<float>(zero_point), mode).code;
  };
  // Where the bounds cross, the upper one wins.
  range = {code_of(std::min(bounds[0], bounds[1])), code_of(bounds[1])};
}

double OutputGrid::finish(double scaled, Ties ties, Steps* steps) const {
  const double rounded = ties == Ties::add_half
                             ? kernels::reference::round(static_cast<float>(scaled), ties)
                             : kernels::reference::round(scaled, ties);
  if (steps != nullptr) {
    steps->push_back(steps::round_step(steps->back().result, rounded, ties));
  }
  return shift_and_clamp(rounded, steps);
}

double OutputGrid::finish_by_shift(double scaled, Steps* steps) const {
  const double rounded = std::floor(scaled + 0.5);
  if (steps != nullptr) {
    Step step = make_step("round", "Round", "floor({0} + 0.5)", {steps->back().result},
                          steps::integer("r", rounded),
                          "Half is added before the right shift, so ties go up.");
    step.event = rounded - scaled == 0.5 ? "tie" : "";
    steps->push_back(std::move(step));
  }
  return shift_and_clamp(rounded, steps);
}

double OutputGrid::finish_shifted(float scaled, Ties ties, Steps* steps,
                                  std::int32_t raised) const {
  const float shifted = scaled + static_cast<float>(zero_point + raised);
  if (steps != nullptr) {
    steps->push_back(steps::shift_step(float32("u", scaled), whole("z_y", zero_point + raised),
                                       float32("n", shifted)));
  }
  return round_and_clamp(shifted, ties, steps, raised);
}

double OutputGrid::round_and_clamp(float shifted, Ties ties, Steps* steps,
                                   std::int32_t raised) const {
  const double rounded = kernels::reference::round(shifted, ties);
  if (steps != nullptr) {
    steps->push_back(steps::round_step(steps->back().result, rounded, ties));
    if (raised != 0) {
      steps->push_back(lowering_step(rounded));
    }
  }
  return clamp(rounded - raised, steps);
}

double OutputGrid::quantize(float x, const QuantizeRule& rule, Steps* steps,
                            std::int32_t raised) const {
  const bool divides = rule.scaling == Scaling::divide;
  const float factor = divides ? scale : 1 / scale;
  const float scaled = divides ? x / factor : x * factor;
  if (steps != nullptr) {
    steps->push_back(make_step("scale", "Divide by the scale", divides ? "{0} / {1}" : "{0} × {1}",
                               {float32("x", x), float32(divides ? "s_y" : "(1 / s_y)", factor)},
                               float32("u", scaled), "This counts the output's steps."));
  }
  return rule.order == ZeroPointOrder::after_rounding
             ? finish(scaled, rule.ties, steps)
             : finish_shifted(scaled, rule.ties, steps, raised);
}

void OutputGrid::quantize_all(Context& context, Buffer values, std::size_t count,
                              const QuantizeRule& rule, Buffer codes) const {
  const bool divides = rule.scaling == Scaling::divide;
  const ZeroPointOrder order =
      rule.order == ZeroPointOrder::fused ? ZeroPointOrder::before_rounding : rule.order;
  const kernels::QuantizeMode mode{divides,   rule.ties, order,
                                   range.min, range.max, dtype_of(codes.type)};
  const float factor = divides ? scale : 1 / scale;
  const auto addend = static_cast<float>(zero_point);
  share_out(context, count, 0.4, [&](std::size_t begin, std::size_t end, Scratch&) {
    state_of(context).kernel.elementwise->quantize(values.as<float>() + begin, end - begin,
                                                   {&factor, &addend, false}, mode,
                                                   codes.from(begin).data);
  });
}

double OutputGrid::shift_and_clamp(double rounded, Steps* steps) const {
  const double shifted = rounded + zero_point;
  if (steps != nullptr) {
    steps->push_back(steps::shift_step(steps->back().result, whole("z_y", zero_point),
                                       steps::integer("n", shifted)));
  }
  return clamp(shifted, steps);
}

double OutputGrid::clamp(double code, Steps* steps) const {
  // Scales far apart can overflow a float32 multiplier, and 0 times that is NaN.
  const std::int32_t clamped =
      kernels::reference::clamp(std::isnan(code) ? zero_point : code, range.min, range.max);
  if (steps != nullptr) {
    steps->push_back(steps::clamp_step(
        steps->empty() ? steps::integer("q_x", code) : steps->back().result, range, clamped));
  }
  return clamped;
}

void dequantize_all(Context& context, Buffer codes, std::size_t count, float scale,
                    float zero_point, Buffer values) {
  share_out(context, count, 0.2, [&](std::size_t begin, std::size_t end, Scratch&) {
    state_of(context).kernel.elementwise->dequantize(codes.from(begin).data, dtype_of(codes.type),
                                                     end - begin, {&scale, &zero_point, false},
                                                     values.as<float>() + begin);
  });
}

Step lowering_step(double code) {
  return make_step("lower", "Go back to int8", "{0} − 128", {steps::integer("q_u", code)},
                   steps::integer("q", code - 128),
                   "The engine works on uint8 here, with codes and zero points raised by 128.");
}

std::int32_t centred(double code, std::int32_t zero_point, Steps* steps, const char* suffix) {
  const std::int32_t value = static_cast<std::int32_t>(code) - zero_point;
  if (steps != nullptr) {
    steps->push_back(make_step(
        concat("unshift", suffix), "Take out the zero point", "{0} − {1}",
        {steps::integer(concat("q", suffix), code), whole(concat("z", suffix), zero_point)},
        whole(concat("v", suffix), value), "This counts the input's steps from real zero."));
  }
  return value;
}

float scale_float(std::int64_t value, float multiplier, Steps* steps) {
  const float scaled = static_cast<float>(value) * multiplier;
  if (steps != nullptr) {
    steps->push_back(make_step(
        "rescale", "Rescale", "{0} × {1}", {steps->back().result, float32("m", multiplier)},
        float32("u", scaled), "The multiplier is the ratio of the scales, in float32."));
  }
  return scaled;
}

Params dictated_params(Gives gives, DType dtype) {
  if (bits_of(dtype) != 8) {
    return Params({.dtype = dtype, .scale = 0x1p-15});
  }
  const double lowest = range_of(dtype).min;
  return gives == Gives::probabilities
             ? Params({.dtype = dtype, .scale = 0x1p-8, .zero_point = lowest})
             : Params({.dtype = dtype, .scale = 0x1p-7, .zero_point = lowest + 128});
}

void check_dictated_output(const Setup& setup, Gives gives) {
  const Params& given = setup.output.grid();
  const Params wanted = dictated_params(gives, given.dtype());
  // TFLite's own check is as lenient.
  if (std::fabs(given.scale() / wanted.scale() - 1) > 0.001 ||
      given.zero_point() != wanted.zero_point()) {
    fail("its output has the scale ", setup.output.scale(), " and the zero point ",
         given.zero_point(), ", but this engine needs ", wanted.scale(), " and ",
         wanted.zero_point());
  }
}

float clamp_real(float value, std::array<float, 2> bounds, Steps* steps) {
  const float clamped = std::min(std::max(value, bounds[0]), bounds[1]);
  if (steps != nullptr &&
      (std::isfinite(bounds[0]) || std::isfinite(bounds[1]) || steps->empty())) {
    steps->push_back(
        make_step("activation", "Apply the activation", "clamp({0}, {1}, {2})",
                  {float32("x", value), float32("lo", bounds[0]), float32("hi", bounds[1])},
                  float32("y", clamped), "The activation keeps the value within its bounds."));
  }
  return clamped;
}

}  // namespace zeropoint::ops
