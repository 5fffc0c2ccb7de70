#include "ops/stated_params.hpp"

#include <algorithm>
#include <cmath>

#include "affine/choose_params.hpp"
#include "base/context_state.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

/// Finds the scale and zero point of each element.
class StatedParams {
 public:
  explicit StatedParams(const Setup& setup)
      : count_(setup.input(1).size()), has_zero_point_(setup.has(2)) {
    const Shape& shape = setup.input().shape;
    if (count_ != 1) {
      const std::size_t axis = axis_in(setup.integer("axis", 1), shape.size());
      inner_ = static_cast<std::size_t>(Strides(shape).steps[axis]);
      check_size(count_, {shape[axis]}, "its list of scales");
    }
    if (has_zero_point_ && (setup.input(2).size() != count_ || is_float(setup.input(2).type))) {
      fail("it needs a whole zero point for each scale");
    }
  }

  /// The neighbours that share theirs.
  std::size_t run() const { return count_ == 1 ? SIZE_MAX : inner_; }

  float scale(Inputs inputs, std::size_t flat) const {
    return static_cast<float>(inputs[1][flat / inner_ % count_]);
  }
  double zero_point(Inputs inputs, std::size_t flat) const {
    return has_zero_point_ ? inputs[2][flat / inner_ % count_] : 0;
  }

 private:
  std::size_t count_;
  std::size_t inner_ = 1;
  bool has_zero_point_;
};

/// A grid for a type of codes, whose scale and zero point the caller sets.
OutputGrid blank_grid(const Setup& setup, ValueType type) {
  if (is_float(type) || size_of(type) > 2 || setup.input().type != ValueType::float32) {
    fail("it must take floats, and give codes of 8 or 16 bits");
  }
  Operand output{type};
  output.params = Params({.dtype = dtype_of(type)});
  return {output, bounds_of(setup)};
}

affine::Choice choose_for(const kernels::Kernel& kernel, Buffer input, std::size_t size,
                          const affine::Target& target) {
  const float* const values = input.as<float>();
  const kernels::Extremes extremes = kernel.elementwise->extremes(values, size);
  if (!extremes.all_finite) {
    fail("its input has ",
         *std::find_if(values, values + size, [](float x) { return !std::isfinite(x); }),
         ", so no scale fits it");
  }
  return affine::choose_params(std::min(0.0F, extremes.min), std::max(0.0F, extremes.max), target);
}

Shape infer_dynamic_quantize(const Setup& setup) {
  return setup.output_position == 0 ? setup.input().shape : Shape{};
}

Computation prepare_dynamic_quantize(const Setup& setup) {
  const std::size_t position = setup.output_position;
  // With a least scale it is PT2E's choose_qparams, and without one ONNX's DynamicQuantizeLinear.
  const double eps = setup.number("eps", 0);
  const bool is_signed = eps > 0 && setup.number("min", 0) < 0;
  const ValueType codes = is_signed ? ValueType::int8 : ValueType::uint8;
  if (position > 2 || setup.output.type != (position == 1 ? ValueType::float32 : codes)) {
    fail("it gives ", type_name(codes), " codes, their scale and their zero point");
  }
  const OutputGrid blank = blank_grid(setup, codes);
  const affine::Target target = {
      blank.range, eps > 0 ? ParamsFormula::observer : ParamsFormula::round_last, eps, false, 0,
      false};
  const auto formula = [position, blank](const affine::Choice& choice, Inputs inputs,
                                         std::size_t flat, Steps* steps) {
    if (steps != nullptr) {
      steps->push_back(make_step("choose_scale", "Choose the scale",
                                 concat("({1} − {0}) / ", blank.range.max - blank.range.min),
                                 {float32("min", choice.low), float32("max", choice.high)},
                                 float32("s_y", choice.scale),
                                 "The range is that of the whole input, with 0 in it."));
    }
    if (position == 1) {
      return choice.scale;
    }
    if (steps != nullptr) {
      steps->push_back(
          make_step("choose_zero_point", "Choose the zero point",
                    blank.range.min == 0 ? "round(−{0} / {1})"
                                         : concat("round(−{0} / {1}) − ", -blank.range.min),
                    {float32("min", choice.low), steps->back().result},
                    steps::integer("z_y", choice.zero_point), "This is the code of real zero."));
    }
    OutputGrid output = blank;
    output.scale = static_cast<float>(choice.scale);
    output.zero_point = static_cast<std::int32_t>(choice.zero_point);
    return position == 2 ? choice.zero_point
                         : output.quantize(static_cast<float>(inputs[0][flat]),
                                           {.scaling = Scaling::divide}, steps);
  };
  const std::size_t count = setup.input().size();
  const kernels::Kernel* const kernel = &state_of(setup.context).kernel;
  return {.run =
              [=](Context& context, Inputs inputs, Buffer output) {
                const affine::Choice choice = choose_for(*kernel, inputs[0], count, target);
                if (position > 0) {
                  return output.set(0, formula(choice, inputs, 0, nullptr));
                }
                OutputGrid grid = blank;
                grid.scale = static_cast<float>(choice.scale);
                grid.zero_point = static_cast<std::int32_t>(choice.zero_point);
                grid.quantize_all(context, inputs[0], count, {.scaling = Scaling::divide}, output);
              },
          .explain =
              [=](Inputs inputs, std::size_t flat) {
                Trace trace;
                formula(choose_for(*kernel, inputs[0], count, target), inputs, flat, &trace.steps);
                return trace;
              }};
}

}  // namespace

Computation quantize_as_stated(const Setup& setup) {
  if (setup.has(2) && setup.input(2).type != setup.output.type) {
    fail("its zero point and its output must have one type");
  }
  return by_element(
      setup, [params = StatedParams(setup), grid = blank_grid(setup, setup.output.type),
              rule = setup.rules.rule.quantize](Inputs inputs, std::size_t flat, Steps* steps) {
        OutputGrid output = grid;
        output.scale = params.scale(inputs, flat);
        output.zero_point = static_cast<std::int32_t>(params.zero_point(inputs, flat));
        return output.quantize(static_cast<float>(inputs[0][flat]), rule, steps);
      });
}

Computation dequantize_as_stated(const Setup& setup) {
  if (is_float(setup.input().type) || !is_float(setup.output.type)) {
    fail("it must take codes, and give float32");
  }
  const StatedParams params(setup);
  Computation computation =
      by_element(setup, [params](Inputs inputs, std::size_t flat, Steps* steps) {
        const double code = inputs[0][flat];
        const double zero_point = params.zero_point(inputs, flat);
        const float scale = params.scale(inputs, flat);
        const float x = static_cast<float>(code - zero_point) * scale;
        if (steps != nullptr) {
          steps->push_back(make_step(
              "dequantize", "Dequantize", "({0} − {1}) × {2}",
              {steps::integer("q", code), steps::integer("z", zero_point), float32("s", scale)},
              float32("x", x), "This is the real value that the code stands for."));
        }
        return x;
      });
  // With wider codes, q − z is not exact in float32.
  if (setup.vectors() != nullptr && size_of(setup.input().type) <= 2 &&
      (!setup.has(2) || size_of(setup.input(2).type) <= 2)) {
    computation.run = [params, size = setup.output.size()](Context& context, Inputs inputs,
                                                           Buffer output) {
      const std::size_t run = std::min(size, params.run());
      for (std::size_t first = 0; first < size; first += run) {
        dequantize_all(context, inputs[0].from(first), run, params.scale(inputs, first),
                       static_cast<float>(params.zero_point(inputs, first)), output.from(first));
      }
    };
  }
  return computation;
}

const Operator kDynamicQuantize = {.name = "dynamic_quantize",
                                   .gives = Gives::codes_scale_and_zero_point,
                                   .has_many_outputs = true,
                                   .infer = infer_dynamic_quantize,
                                   .prepare = prepare_dynamic_quantize};

}  // namespace zeropoint::ops
