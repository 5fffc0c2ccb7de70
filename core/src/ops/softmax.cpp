// softmax along one axis. Each form has three stages: an exponential of each element's
// distance below its row's maximum, their sum, and the quotient of the two.

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <utility>

#include "base/context_state.hpp"
#include "kernels/scalar/curves.hpp"
#include "ops/fixed_point.hpp"
#include "ops/float_functions.hpp"
#include "ops/formula.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

struct SoftmaxStages {
  std::function<double(double distance)> exponential;
  /// Adds an exponential to the sum so far.
  double (*add)(double sum, double exponential);
  std::function<double(double exponential, double sum, Steps*)> divide;
  /// How the steps write the first two.
  const char* exponential_formula;
  const char* sum_formula;
  Quantity (*quantity)(std::string_view, double);
};

double add_exactly(double sum, double exponential) { return sum + exponential; }

double add_in_float32(double sum, double exponential) {
  return static_cast<float>(sum + exponential);
}

SoftmaxStages softmax_of_reals(double beta, bool takes_log) {
  return {[beta](double distance) { return kernels::curves::exp(distance * beta); },
          add_exactly,
          [takes_log](double exponential, double sum, Steps* steps) {
            const double y = takes_log ? std::log(exponential / sum) : exponential / sum;
            if (steps != nullptr) {
              steps->push_back(make_step("quotient", "Divide",
                                         takes_log ? "log({0} / {1})" : "{0} / {1}",
                                         {float64("E", exponential), float64("T", sum)},
                                         float32("y", y), "The quotients of a row sum to 1."));
            }
            return y;
          },
          "exp({0} × β)",
          "Σ E",
          float64};
}

/// ONNX Runtime's QLinearSoftmax, whose exponentials are as large as a row's sum allows.
SoftmaxStages softmax_by_scaled_table(const Setup& setup, double beta, std::size_t length) {
  const OutputGrid output(setup);
  const double scale = setup.input().scale() * beta;
  const auto room = static_cast<float>(std::log(double{FLT_MAX / static_cast<float>(length)}));
  const double offset = (room - 5.0) / scale;
  const float factor = std::floor(1 / output.scale);
  const bool wraps = setup.output.type == ValueType::int8 && raise_of(setup) == 0;
  return {
      [=](double distance) { return static_cast<float>(std::exp((distance + offset) * scale)); },
      add_in_float32,
      [=](double exponential, double sum, Steps* steps) {
        const float scaled = static_cast<float>(exponential) * factor / static_cast<float>(sum);
        if (steps != nullptr) {
          steps->push_back(
              make_step("rescale", "Divide", "{0} × {1} / {2}",
                        {float32("E", exponential), float32("F", factor), float32("T", sum)},
                        float32("u", scaled), "F is 1 / s_y, rounded down to a whole number."));
        }
        // A negative zero point takes the lowest int32 round to the highest, which is clamped
        // below.
        if (std::isinf(scaled) && !(wraps && output.zero_point < 0)) {
          const auto zero_point = static_cast<double>(output.zero_point);
          if (steps != nullptr) {
            steps->push_back(
                make_step("overflow", "Lose the quotient", "{0}", {steps::integer("z", zero_point)},
                          steps::integer("q", zero_point),
                          "E × F overflows float32, and on x86 the engine takes that for 0."));
          }
          return zero_point;
        }
        const double code = output.finish(scaled, Ties::to_even, steps);
        const double raw =
            std::min(std::nearbyint(scaled) + static_cast<double>(output.zero_point), 255.0);
        if (wraps && raw > code && steps != nullptr) {
          steps->back() = make_step("wrap", "Wrap around", "{0} − 256", {steps::integer("n", raw)},
                                    steps::integer("q", raw - 256),
                                    "The engine clamps int8 at 255 too, and keeps 8 bits.");
        }
        return wraps && raw > code ? raw - 256 : code;
      },
      "exp(({0} + b) × s)",
      "Σ E",
      float32};
}

/// TFLite's optimized_ops::Softmax, which has a table of floats.
SoftmaxStages softmax_in_floats(const Setup& setup, float beta) {
  const OutputGrid output(setup);
  const Ties ties = setup.output.type == ValueType::uint8 ? Ties::add_half : Ties::away_from_zero;
  return {[factor = setup.input().scale() * beta](double distance) {
            return rounded_exp(static_cast<float>(distance) * factor);
          },
          add_in_float32,
          [=](double exponential, double sum, Steps* steps) {
            const float scaled =
                static_cast<float>(exponential) * (1 / (static_cast<float>(sum) * output.scale));
            if (steps != nullptr) {
              steps->push_back(make_step(
                  "rescale", "Divide", "{0} × (1 / ({1} × {2}))",
                  {float32("E", exponential), float32("T", sum), float32("s_y", output.scale)},
                  float32("u", scaled), "This is the probability, in the output's steps."));
            }
            return output.finish(scaled, ties, steps);
          },
          "exp({0} × (s × β))",
          "Σ E",
          float32};
}

int leading_zeros(double sum) {
  if (sum > INT32_MAX) {
    fail("the sum of a row's exponentials overflows int32, as it does in TFLite");
  }
  return std::countl_zero(static_cast<std::uint32_t>(sum));
}

/// TFLite's reference_ops::Softmax: Q5.26 into the exponential, and Q12.19 for the sum.
SoftmaxStages softmax_in_fixed_point(const Setup& setup, double beta) {
  const OutputGrid output(setup);
  const FixedPoint multiplier =
      to_fixed_point(std::min(std::ldexp(beta * setup.input().scale(), 26), double{INT32_MAX}));
  if (multiplier.shift < 1) {
    fail("its scale times beta is too small for TFLite's fixed point");
  }
  const double farthest = std::floor(std::ldexp(31.0, 26 - multiplier.shift));
  return {
      [=](double distance) {
        const auto shifted = static_cast<std::int64_t>(std::ldexp(distance, multiplier.shift));
        return -distance > farthest ? 0.0
                                    : static_cast<double>(fixed_exp(
                                          high_product(shifted, multiplier.multiplier), 5));
      },
      [](double sum, double exponential) { return sum + std::round(exponential / 4096); },
      [=](double exponential, double sum, Steps* steps) {
        const int zeros = leading_zeros(sum);
        const std::int64_t inverse = fixed_one_over_one_plus(
            (static_cast<std::int64_t>(sum) << zeros) - (std::int64_t{1} << 31));
        const auto product =
            static_cast<double>(high_product(inverse, static_cast<std::int64_t>(exponential)));
        const double scaled = std::ldexp(product, zeros - 35);
        if (steps != nullptr) {
          steps->push_back(make_step("inverse", "Invert the sum", "2^62 / ({0} × {1})",
                                     {steps->back().result, whole("2^c", std::int64_t{1} << zeros)},
                                     whole("R", inverse),
                                     "The sum is shifted to fill 32 bits, for Newton's method."));
          steps->push_back(make_step("rescale", "Multiply", "round({0} × {1} / 2^31) / {2}",
                                     {whole("R", inverse), steps::integer("E", exponential),
                                      whole("2^n", std::int64_t{1} << (35 - zeros))},
                                     float64("u", scaled), "This is the probability in 256ths."));
        }
        return output.finish(scaled, Ties::away_from_zero, steps);
      },
      "exp({0} × s × β) × 2^31",
      "Σ round(E / 4096)",
      steps::integer};
}

/// TFLite's LUTPopulate and LUTLookup: a function from −1 to 1 in 512 straight pieces, each moved
/// by half of its error in the middle.
class Int16Table {
 public:
  /// Computes in the precision of `Real`.
  template <class Real>
  Int16Table(Real (*function)(Real), Real scale, int zero_point) {
    const Real first = scale * static_cast<Real>(INT16_MIN - zero_point);
    const Real last = scale * static_cast<Real>(INT16_MAX - zero_point);
    const Real width = (last - first) / 512;
    const Real unit = Real{2} / 65535;
    const Real factor = 65536 / (unit * INT16_MAX - unit * INT16_MIN);
    for (int piece = 0; piece < 512; ++piece) {
      const Real start = first + static_cast<Real>(piece) * width;
      const Real sample = std::round(function(start) * factor);
      const Real next = function(first + static_cast<Real>(piece + 1) * width) * factor;
      const Real error =
          std::round((next + sample) / 2) - std::round(function(start + width / 2) * factor);
      entries_[piece] = saturate(std::llround(sample - std::round(error / 2)), 16);
    }
    entries_[512] = saturate(std::llround(function(last) * factor), 16);
  }

  std::int64_t operator()(std::int64_t input) const {
    const std::int64_t held = saturate(input, 16);
    const auto piece = static_cast<std::size_t>(256 + (held >> 7));
    return entries_[piece] + (((entries_[piece + 1] - entries_[piece]) * (held & 127) + 64) >> 7);
  }

 private:
  std::array<std::int64_t, 513> entries_{};
};

/// TFLite's reference_ops::SoftmaxInt16, with its tables filled in the precision of `Real`.
template <class Real>
SoftmaxStages softmax_of_int16(const Setup& setup, double beta) {
  const OutputGrid output(setup);
  const Int16Table exponentials(
      +[](Real x) { return static_cast<Real>(std::exp(double{x})); }, Real{10} / 65535, INT16_MAX);
  const Int16Table inverses(+[](Real x) { return 1 / (1 + x); }, Real{1} / 65535, INT16_MIN);
  const double factor = setup.rules.has_double_ratios
                            ? setup.input().scale() * beta
                            : setup.input().scale() * static_cast<float>(beta);
  const FixedPoint multiplier = to_fixed_point(factor / (10.0 / 65535));
  return {
      [=](double distance) {
        return static_cast<double>(exponentials(
            rescale_fixed(static_cast<std::int64_t>(distance), multiplier) + INT16_MAX));
      },
      add_exactly,
      [=](double exponential, double sum, Steps* steps) {
        const int zeros = leading_zeros(sum);
        const std::int64_t filled =
            (((static_cast<std::int64_t>(sum) << zeros) / 2) + (1 << 13)) >> 14;
        const std::int64_t inverse = inverses(filled - (3 << 15));
        const double scaled = std::ldexp(exponential * static_cast<double>(inverse), zeros - 31);
        if (steps != nullptr) {
          steps->push_back(make_step("inverse", "Invert the sum", "2^46 / ({0} × {1})",
                                     {steps->back().result, whole("2^c", std::int64_t{1} << zeros)},
                                     whole("R", inverse), "This too comes from a table."));
          steps->push_back(make_step("rescale", "Multiply", "{0} × {1} / {2}",
                                     {whole("R", inverse), steps::integer("E", exponential),
                                      steps::integer("2^n", std::ldexp(1.0, 31 - zeros))},
                                     float64("u", scaled), "This is the probability in 32768ths."));
        }
        return output.finish_by_shift(scaled, steps);
      },
      "exp({0} × s × β) × 2^15",
      "Σ E",
      steps::integer};
}

SoftmaxStages stages_for(const Setup& setup, std::size_t length) {
  const auto beta = static_cast<float>(setup.number("beta", 1));
  if (!(beta > 0)) {
    fail("its beta is ", beta, ", but it must be positive");
  }
  setup.check_same_type();
  if (is_float(setup.output.type)) {
    return softmax_of_reals(beta, setup.flag("takes_log"));
  }
  if (setup.rules.softmax == CurveFormula::scaled_table) {
    return softmax_by_scaled_table(setup, beta, length);
  }
  if (is_byte(setup.output.type) && setup.rules.softmax == CurveFormula::float32) {
    return softmax_in_floats(setup, beta);
  }
  check_dictated_output(setup, Gives::probabilities);
  if (is_byte(setup.output.type)) {
    return softmax_in_fixed_point(setup, beta);
  }
  return setup.rules.has_double_tables ? softmax_of_int16<double>(setup, beta)
                                       : softmax_of_int16<float>(setup, beta);
}

/// The elements that one sum takes in.
struct SoftmaxAxis {
  explicit SoftmaxAxis(const Setup& setup) {
    const Shape& shape = setup.input().shape;
    const std::size_t axis = axis_in(setup.integer("axis", -1), shape.size());
    length = shape[axis];
    step = static_cast<std::size_t>(Strides(shape).steps[axis]);
    if (setup.flag("spans_later_axes")) {
      length *= std::exchange(step, 1);
    }
  }

  std::size_t first_of(std::size_t flat) const { return flat - flat / step % length * step; }

  std::size_t length;
  std::size_t step;
};

struct SoftmaxRow {
  SoftmaxRow(const SoftmaxStages& stages, Buffer input, std::size_t first, SoftmaxAxis axis)
      : greatest(input[first]) {
    for (std::size_t k = 0; k < axis.length; ++k) {
      greatest = std::max(greatest, input[first + k * axis.step]);
    }
    for (std::size_t k = 0; k < axis.length; ++k) {
      sum = stages.add(sum, stages.exponential(input[first + k * axis.step] - greatest));
    }
  }

  double greatest;
  double sum = 0;
};

Run softmax_in_vectors(const Setup& setup, std::size_t length) {
  return [length, vectors = setup.vectors(), rows = setup.output.size() / length,
          beta = static_cast<float>(setup.number("beta", 1))](Context& context, Inputs inputs,
                                                              Buffer output) {
    share_out(context, rows, 5 * static_cast<double>(length),
              [&](std::size_t begin, std::size_t end, Scratch& scratch) {
                auto* const room = scratch.sums.reserve<double>(length + kernels::kWidestVector);
                for (std::size_t first = begin * length; first < end * length; first += length) {
                  vectors->softmax(inputs[0].as<float>() + first, length, beta, room,
                                   output.as<float>() + first);
                }
              });
  };
}

/// The first stage is a table, by the distance below the maximum.
void describe_softmax(const Setup& setup, Port& port) {
  if (!is_byte(setup.output.type)) {
    fail("only a softmax of 8-bit codes is written");
  }
  const SoftmaxAxis axis(setup);
  const SoftmaxStages stages = stages_for(setup, axis.length);
  const OutputGrid output(setup);
  const auto add_table = [&]<class T>(std::vector<T> table) {
    for (int distance = 0; distance < 256; ++distance) {
      table.push_back(static_cast<T>(stages.exponential(-distance)));
    }
    port.add("exponential", std::move(table));
  };
  port.kind = "softmax";
  port.add("lines", setup.output.size() / axis.length);
  port.add("length", axis.length);
  port.add("step", axis.step);
  port.add_output(output.zero_point, output.range);
  if (setup.rules.softmax == CurveFormula::fixed_point) {
    port.switch_on("fixed");
    add_table(std::vector<std::int32_t>());
    return;
  }
  const bool is_scaled = setup.rules.softmax == CurveFormula::scaled_table;
  if (is_scaled && setup.output.type == ValueType::int8 && raise_of(setup) == 0) {
    fail("the engine's int8 softmax wraps around, which is not written");
  }
  port.switch_on(is_scaled ? "scaled_table" : "by_reciprocal");
  port.switch_on("adds_half", !is_scaled && setup.output.type == ValueType::uint8);
  port.add("factor", is_scaled ? std::floor(1 / output.scale) : output.scale);
  add_table(std::vector<float>());
}

Computation prepare_softmax(const Setup& setup) {
  const SoftmaxAxis axis(setup);
  const std::size_t length = axis.length;
  // The scaled exponential of a row of one overflows.
  const bool overflows = setup.rules.softmax == CurveFormula::scaled_table && length == 1;
  if (setup.output.params && (setup.rules.softmax == CurveFormula::reals || overflows ||
                              setup.flag("takes_log") || setup.qdq() == QdqFate::unfused)) {
    return through_reals(setup, prepare_softmax);
  }
  const SoftmaxStages stages = stages_for(setup, length);
  const auto run = [=, size = setup.output.size()](Context&, Inputs inputs, Buffer output) {
    for (std::size_t first = 0; first < size; ++first) {
      if (axis.first_of(first) != first) {
        continue;
      }
      const SoftmaxRow row(stages, inputs[0], first, axis);
      for (std::size_t flat = first; flat < first + length * axis.step; flat += axis.step) {
        output.set(flat, stages.divide(stages.exponential(inputs[0][flat] - row.greatest), row.sum,
                                       nullptr));
      }
    }
  };
  const auto explain = [=](Inputs inputs, std::size_t flat) {
    const SoftmaxRow row(stages, inputs[0], axis.first_of(flat), axis);
    const auto given = is_float(inputs[0].type) ? real : steps::integer;
    const Quantity distance = given("d", inputs[0][flat] - row.greatest);
    const double exponential = stages.exponential(distance.value);
    Trace trace;
    trace.steps = {
        make_step("distance", "Subtract the row's maximum", "{0} − {1}",
                  {given("x", inputs[0][flat]), given("max", row.greatest)}, distance,
                  "Softmax is the same for any offset, so this also takes out a zero point."),
        make_step("exponential", "Exponentiate", stages.exponential_formula, {distance},
                  stages.quantity("E", exponential), "The row's maximum gets the greatest value."),
        make_step(
            "sum", "Sum the row", stages.sum_formula, {}, stages.quantity("T", row.sum),
            concat("The row has ", count_of(length, "element"), ", which are added in order."))};
    stages.divide(exponential, row.sum, &trace.steps);
    return trace;
  };
  const bool is_real = is_float(setup.output.type);
  const bool has_kernel = is_real && axis.step == 1 && length > 0 && !setup.flag("takes_log") &&
                          setup.vectors() != nullptr;
  return {.run = has_kernel ? softmax_in_vectors(setup, length) : run,
          .explain = explain,
          .doubt = is_real ? kFloatDoubt : "",
          .describe_port = describe_softmax};
}

constexpr AttributeInfo kSoftmaxAttributes[] = {
    kAxis, kBeta, {"takes_log", AttributeKind::flag, "Give the logarithm of the softmax"}};

}  // namespace

const Operator kSoftmax = {.name = "softmax",
                           .attributes = kSoftmaxAttributes,
                           .gives = Gives::probabilities,
                           .infer = shape_of_input,
                           .prepare = prepare_softmax};

}  // namespace zeropoint::ops
