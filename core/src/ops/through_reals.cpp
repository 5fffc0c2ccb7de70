#include "ops/through_reals.hpp"

#include <cmath>
#include <deque>

#include "base/context_state.hpp"
#include "base/message.hpp"
#include "kernels/scalar/reference.hpp"
#include "ops/memory_layout.hpp"

namespace zeropoint::ops {
namespace {

float evaluate(const RealFunction& function, float x, bool in_vectors, Steps* steps) {
  const float y = in_vectors && function.in_vectors ? function.in_vectors(x) : function.apply(x);
  if (steps != nullptr) {
    steps->push_back(make_step("function", "Evaluate", function.formula, {float32("x", x)},
                               float32("f", y), "This is the real result, as a float32."));
  }
  return y;
}

/// Whether an error of a few ulps in the function could change the code of some input.
bool comes_near_a_tie(const Setup& setup, const RealFunction& function) {
  const RealInput input(setup.input());
  const Range codes = setup.input().grid().clamp_range();
  for (std::int32_t code = codes.min; code <= codes.max; ++code) {
    const double scaled =
        static_cast<double>(function.apply(input(code, false, nullptr))) / setup.output.scale();
    if (std::fabs(scaled - std::floor(scaled) - 0.5) < 0x1p-20 * std::fabs(scaled)) {
      return true;
    }
  }
  return false;
}

std::vector<float> reals_of(const Operand& operand, const Params& params, Buffer codes) {
  std::vector<float> values(operand.size());
  // Neighbours share a group for this long, unless there are blocks.
  const std::size_t run =
      params.block_size() > 0 ? 1
      : params.is_per_tensor()
          ? values.size()
          : static_cast<std::size_t>(
                Strides(operand.shape)
                    .steps[axis_in(params.axis().value_or(0), operand.shape.size())]);
  codes.visit([&](const auto* code) {
    for (std::size_t first = 0; first < values.size(); first += run) {
      const std::size_t group = params.is_per_tensor() ? 0 : params.group_of(operand.shape, first);
      const double zero_point = params.zero_points()[group];
      const auto scale = static_cast<float>(params.scales()[group]);
      for (std::size_t flat = first; flat < first + run; ++flat) {
        values[flat] = static_cast<float>(static_cast<double>(code[flat]) - zero_point) * scale;
      }
    }
  });
  return values;
}

/// A node's operands, with floats in the place of codes.
struct Dequantized {
  Dequantized(const std::vector<Operand>& operands, Inputs inputs)
      : buffers(inputs.begin(), inputs.end()) {
    for (std::size_t position = 0; position < operands.size(); ++position) {
      if (const std::optional<Params>& params = operands[position].params) {
        buffers[position] = {
            ValueType::float32,
            floats.emplace_back(reals_of(operands[position], *params, inputs[position])).data()};
      }
    }
  }

  std::deque<std::vector<float>> floats;
  std::vector<Buffer> buffers;
};

}  // namespace

float RealInput::operator()(double code, bool in_vectors, Steps* steps) const {
  const auto q = static_cast<float>(code);
  const auto z = static_cast<float>(zero_point);
  const float x =
      in_vectors ? kernels::reference::fused_multiply_add(q, scale, scale * -z) : (q - z) * scale;
  if (steps != nullptr) {
    steps->push_back(make_step(
        concat("dequantize_input", suffix), "Dequantize",
        in_vectors ? "fma({0}, {2}, −{1} × {2})" : "({0} − {1}) × {2}",
        {steps::integer(concat("q", suffix), code), whole(concat("z", suffix), zero_point),
         float32(concat("s", suffix), scale)},
        float32(concat("x", suffix), x),
        in_vectors ? "This element falls in the engine's vector loop, which rounds z × s first."
                   : "This is the real value that the code stands for."));
  }
  return x;
}

RealFunction smooth_function(std::string_view name, double (*function)(double)) {
  return {.formula = concat(name, "({0})"),
          .apply = [function](float x) { return static_cast<float>(function(x)); },
          .is_approximate = true};
}

Computation by_real_function(const Setup& setup, const RealFunction& function) {
  setup.check_same_type();
  if (is_float(setup.output.type)) {
    Computation computation = by_value(setup, [function](double x, Steps* steps) {
      return evaluate(function, static_cast<float>(x), false, steps);
    });
    computation.doubt = function.is_approximate ? kFloatDoubt : "";
    if (const auto* const vectors = setup.vectors(); vectors != nullptr && function.curve) {
      computation.run_in_any_order([vectors, curve = *function.curve, size = setup.output.size()](
                                       Context& context, Inputs inputs, Buffer output) {
        share_out(context, size, 4, [&](std::size_t begin, std::size_t end, Scratch&) {
          vectors->apply_curve(curve, inputs[0].as<float>() + begin, end - begin,
                               output.as<float>() + begin);
        });
      });
    }
    return computation;
  }
  QuantizeRule rule = setup.rules.rule.quantize;
  rule.order = function.shifts_before_rounding ? ZeroPointOrder::before_rounding : rule.order;
  const auto formula = [function, rule, input = RealInput(setup.input()),
                        output = OutputGrid(setup.output, bounds_of(setup), rule)](
                           double code, bool in_vectors, Steps* steps) {
    const float x = input(code, in_vectors && !function.in_vectors, steps);
    return output.quantize(evaluate(function, x, in_vectors, steps), rule, steps);
  };
  Computation computation;
  if (function.has_vector_loop) {
    const VectorLoop loop(setup, 1);
    computation = by_element(setup, [=](Inputs inputs, std::size_t flat, Steps* steps) {
      return formula(inputs[0][flat], loop.takes(flat), steps);
    });
    computation.remark = loop.remark();
    if (setup.vectors() != nullptr && is_byte(setup.output.type)) {
      const auto table = [&](bool in_vectors) {
        return by_value(
            setup, [=](double code, Steps* steps) { return formula(code, in_vectors, steps); });
      };
      loop.choose_runs(table(true), table(false), computation);
    }
  } else {
    computation =
        by_value(setup, [=](double code, Steps* steps) { return formula(code, false, steps); });
  }
  if (function.is_approximate && comes_near_a_tie(setup, function)) {
    computation.doubt = "a code falls so near a tie that the engine's approximation decides it";
  }
  return computation;
}

Computation through_reals(const Setup& setup, Computation (*prepare)(const Setup&)) {
  std::vector<Operand> operands;
  std::deque<Operand> reals;
  Setup in_floats = setup;
  in_floats.output = {ValueType::float32, setup.output.shape};
  for (const Operand*& operand : in_floats.inputs) {
    operands.push_back(operand != nullptr ? *operand : Operand{});
    if (operands.back().params) {
      operand = &reals.emplace_back(Operand{ValueType::float32, operand->shape});
    }
  }
  const Computation inner = prepare(in_floats);
  const QuantizeRule rule = setup.rules.rule.quantize;
  const OutputGrid output(setup.output, bounds_of(setup), rule);
  const auto run = [=, size = setup.output.size()](Context& context, Inputs inputs, Buffer codes) {
    const Buffer values{ValueType::float32, state_of(context).handed.reserve<float>(size)};
    inner.run(context, Dequantized(operands, inputs).buffers, values);
    output.quantize_all(context, values, size, rule, codes);
  };
  const auto explain = [=](Inputs inputs, std::size_t flat) {
    Trace trace = inner.explain(Dequantized(operands, inputs).buffers, flat);
    trace.steps.front().note = "This layer runs in floats, on its dequantized operands.";
    output.quantize(static_cast<float>(trace.steps.back().result.value), rule, &trace.steps);
    return trace;
  };
  return {.run = run,
          .explain = explain,
          .cost = inner.cost,
          .doubt = "it computes in floats, and its codes depend on its order of sums"};
}

}  // namespace zeropoint::ops
