#include "ops/stated_params.hpp"

#include <algorithm>
#include <cmath>

#include "affine/choose_params.hpp"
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

/// A grid for the output's type, whose scale and zero point the caller sets.
OutputGrid blank_grid(const Setup& setup) {
  if (is_float(setup.output.type) || size_of(setup.output.type) > 2 ||
      !is_float(setup.input().type)) {
    fail("it must take floats, and give codes of 8 or 16 bits");
  }
  Operand output = setup.output;
  output.params = Params({.dtype = parse_dtype(type_name(output.type))});
  return {output, bounds_of(setup)};
}

/// ONNX's DynamicQuantizeLinear.
affine::Choice choose_for(Buffer input, std::size_t size) {
  float least = 0;
  float greatest = 0;
  for (std::size_t flat = 0; flat < size; ++flat) {
    const auto x = static_cast<float>(input[flat]);
    if (!std::isfinite(x)) {
      fail("its input has ", x, ", so no scale fits it");
    }
    least = std::min(least, x);
    greatest = std::max(greatest, x);
  }
  return affine::choose_params(
      least, greatest, {range_of(DType::uint8), ParamsFormula::round_last, 0, false, 0, false});
}

Shape infer_dynamic_quantize(const Setup& setup) {
  return setup.output_position == 0 ? setup.input().shape : Shape{};
}

Computation prepare_dynamic_quantize(const Setup& setup) {
  const std::size_t position = setup.output_position;
  if (position > 2 ||
      setup.output.type != (position == 1 ? ValueType::float32 : ValueType::uint8)) {
    fail("it gives uint8 codes, their scale and their zero point");
  }
  const auto formula =
      [position, grid = position == 1 ? std::nullopt : std::optional(blank_grid(setup))](
          const affine::Choice& choice, Inputs inputs, std::size_t flat, Steps* steps) {
        if (steps != nullptr) {
          steps->push_back(make_step("choose_scale", "Choose the scale", "({1} − {0}) / 255",
                                     {float32("min", choice.low), float32("max", choice.high)},
                                     float32("s_y", choice.scale),
                                     "The range is that of the whole input, with 0 in it."));
        }
        if (!grid) {
          return choice.scale;
        }
        if (steps != nullptr) {
          steps->push_back(make_step(
              "choose_zero_point", "Choose the zero point", "round(−{0} / {1})",
              {float32("min", choice.low), steps->back().result},
              steps::integer("z_y", choice.zero_point), "This is the code of real zero."));
        }
        OutputGrid output = *grid;
        output.scale = static_cast<float>(choice.scale);
        output.zero_point = static_cast<std::int32_t>(choice.zero_point);
        return position == 2 ? choice.zero_point
                             : output.quantize(static_cast<float>(inputs[0][flat]),
                                               {.scaling = Scaling::divide}, steps);
      };
  const std::size_t count = setup.input().size();
  return {.run =
              [=, size = setup.output.size()](Context&, Inputs inputs, Buffer output) {
                const affine::Choice choice = choose_for(inputs[0], count);
                for (std::size_t flat = 0; flat < size; ++flat) {
                  output.set(flat, formula(choice, inputs, flat, nullptr));
                }
              },
          .explain =
              [=](Inputs inputs, std::size_t flat) {
                Trace trace;
                formula(choose_for(inputs[0], count), inputs, flat, &trace.steps);
                return trace;
              }};
}

}  // namespace

Computation quantize_as_stated(const Setup& setup) {
  if (setup.has(2) && setup.input(2).type != setup.output.type) {
    fail("its zero point and its output must have one type");
  }
  return by_element(
      setup, [params = StatedParams(setup), grid = blank_grid(setup),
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
  return by_element(
      setup, [params = StatedParams(setup)](Inputs inputs, std::size_t flat, Steps* steps) {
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
}

const Operator kDynamicQuantize = {.name = "dynamic_quantize",
                                   .gives = Gives::codes_scale_and_zero_point,
                                   .has_many_outputs = true,
                                   .infer = infer_dynamic_quantize,
                                   .prepare = prepare_dynamic_quantize};

}  // namespace zeropoint::ops
