// batch_norm and layer_norm: (x − mean) / sqrt(variance + epsilon) × gain + offset, in floats.

#include <cmath>

#include "ops/memory_layout.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

struct Moments {
  double mean;
  double variance;
};

/// Operands 1 and 2 are the gain and the offset, with `count` values each, or are left out.
class Normalizer {
 public:
  Normalizer(const Setup& setup, std::size_t count)
      : epsilon_(static_cast<float>(setup.number("epsilon", 1e-5))),
        has_gain_(setup.has(1)),
        has_offset_(setup.has(2)),
        bounds_(bounds_of(setup)) {
    for (std::size_t operand = 0; operand < setup.inputs.size(); ++operand) {
      if (setup.has(operand) && (!is_float(setup.input(operand).type) ||
                                 (operand > 0 && setup.input(operand).size() != count))) {
        fail("it needs floats, and ", count_of(count, "value"), " in each operand after the first");
      }
    }
    setup.check_same_type();
  }

  double operator()(Inputs inputs, std::size_t flat, std::size_t place, Moments moments,
                    Steps* steps) const {
    const double gain = has_gain_ ? inputs[1][place] : 1;
    const double offset = has_offset_ ? inputs[2][place] : 0;
    const double x = inputs[0][flat];
    const double y = (x - moments.mean) / std::sqrt(moments.variance + epsilon_) * gain + offset;
    if (steps != nullptr) {
      steps->push_back(
          make_step("normalize", "Normalize", "({0} − {1}) / sqrt({2} + {3}) × {4} + {5}",
                    {float32("x", x), real("mean", moments.mean), real("var", moments.variance),
                     float32("eps", epsilon_), float32("g", gain), float32("b", offset)},
                    float32("y", y), "This is done in double precision, and rounded to float32."));
    }
    return clamp_real(static_cast<float>(y), bounds_, steps);
  }

 private:
  float epsilon_;
  bool has_gain_;
  bool has_offset_;
  std::array<float, 2> bounds_;
};

Computation prepare_batch_norm(const Setup& setup) {
  if (setup.output.params) {
    return through_reals(setup, prepare_batch_norm);
  }
  const Shape& shape = setup.input().shape;
  const std::size_t channels = shape[axis_in(1, shape.size())];
  if (!setup.has(3) || !setup.has(4)) {
    fail("it needs a mean and a variance for each channel");
  }
  Computation computation =
      by_element(setup, [=, normalize = Normalizer(setup, channels),
                         inner = static_cast<std::size_t>(Strides(shape).steps[1])](
                            Inputs inputs, std::size_t flat, Steps* steps) {
        const std::size_t channel = flat / inner % channels;
        return normalize(inputs, flat, channel, {inputs[3][channel], inputs[4][channel]}, steps);
      });
  computation.doubt = kFloatDoubt;
  return computation;
}

Moments moments_of(Buffer input, std::size_t first, std::size_t length) {
  Moments moments{};
  for (std::size_t flat = first; flat < first + length; ++flat) {
    moments.mean += input[flat] / static_cast<double>(length);
  }
  for (std::size_t flat = first; flat < first + length; ++flat) {
    const double distance = input[flat] - moments.mean;
    moments.variance += distance * distance / static_cast<double>(length);
  }
  return moments;
}

/// Over `axis` and all that follow it.
Computation prepare_layer_norm(const Setup& setup) {
  if (setup.output.params) {
    return through_reals(setup, prepare_layer_norm);
  }
  const Shape& shape = setup.input().shape;
  const std::size_t axis = axis_in(setup.integer("axis", -1), shape.size());
  const std::size_t length = shape[axis] * static_cast<std::size_t>(Strides(shape).steps[axis]);
  const Normalizer normalize(setup, length);
  const auto run = [=, size = setup.output.size()](Context&, Inputs inputs, Buffer output) {
    for (std::size_t first = 0; first < size; first += length) {
      const Moments moments = moments_of(inputs[0], first, length);
      for (std::size_t place = 0; place < length; ++place) {
        output.set(first + place, normalize(inputs, first + place, place, moments, nullptr));
      }
    }
  };
  const auto explain = [=](Inputs inputs, std::size_t flat) {
    const std::size_t place = flat % length;
    Trace trace;
    normalize(inputs, flat, place, moments_of(inputs[0], flat - place, length), &trace.steps);
    return trace;
  };
  return {.run = run, .explain = explain, .doubt = kFloatDoubt};
}

constexpr AttributeInfo kEpsilon = {"epsilon", AttributeKind::number,
                                    "What a norm adds to the variance (default 1e-5)"};
constexpr AttributeInfo kBatchNormAttributes[] = {kEpsilon};
constexpr AttributeInfo kLayerNormAttributes[] = {kEpsilon, kAxis};

}  // namespace

const Operator kBatchNorm = {.name = "batch_norm",
                             .operands = "input, gain, offset, mean, variance",
                             .attributes = kBatchNormAttributes,
                             .infer = shape_of_input,
                             .prepare = prepare_batch_norm,
                             .lay_out = lay_out_like_input};
const Operator kLayerNorm = {.name = "layer_norm",
                             .operands = "input, gain, offset",
                             .attributes = kLayerNormAttributes,
                             .infer = shape_of_input,
                             .prepare = prepare_layer_norm};

}  // namespace zeropoint::ops
