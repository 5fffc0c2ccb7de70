// batch_norm and layer_norm: (x − mean) / sqrt(variance + epsilon) × gain + offset, in floats.

#include <algorithm>
#include <cmath>
#include <numeric>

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
      if (setup.has(operand) && (setup.input(operand).type != ValueType::float32 ||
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
    const double y = (x - moments.mean) * inverse_deviation(moments) * gain + offset;
    if (steps != nullptr) {
      steps->push_back(
          make_step("normalize", "Normalize", "({0} − {1}) / sqrt({2} + {3}) × {4} + {5}",
                    {float32("x", x), real("mean", moments.mean), real("var", moments.variance),
                     float32("eps", epsilon_), float32("g", gain), float32("b", offset)},
                    float32("y", y), "This is done in double precision, and rounded to float32."));
    }
    return clamp_real(static_cast<float>(y), bounds_, steps);
  }

  /// The same for `count` neighbours, from the gain and offset at `place`, or at places that follow
  /// one another.
  void apply(Inputs inputs, std::size_t first, std::size_t count, std::size_t place, bool advances,
             Moments moments, Buffer output) const {
    const double factor = inverse_deviation(moments);
    const float* const values = inputs[0].as<float>() + first;
    float* const results = output.as<float>() + first;
    const auto each = [&, bounds = bounds_](const auto& gain_at, const auto& offset_at) {
      for (std::size_t i = 0; i < count; ++i) {
        const auto y =
            static_cast<float>((values[i] - moments.mean) * factor * gain_at(i) + offset_at(i));
        results[i] = std::min(std::max(y, bounds[0]), bounds[1]);
      }
    };
    const float* const gains = has_gain_ ? inputs[1].as<float>() + place : nullptr;
    const float* const offsets = has_offset_ ? inputs[2].as<float>() + place : nullptr;
    const auto gain_at = [gains](std::size_t i) { return gains != nullptr ? gains[i] : 1.0; };
    const auto offset_at = [offsets](std::size_t i) {
      return offsets != nullptr ? offsets[i] : 0.0;
    };
    if (advances) {
      each(gain_at, offset_at);
    } else {
      each([gain = gain_at(0)](std::size_t) { return gain; },
           [offset = offset_at(0)](std::size_t) { return offset; });
    }
  }

 private:
  double inverse_deviation(Moments moments) const {
    return 1 / std::sqrt(moments.variance + epsilon_);
  }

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
  const Normalizer normalize(setup, channels);
  const auto inner = static_cast<std::size_t>(Strides(shape).steps[1]);
  Computation computation = by_element(setup, [=](Inputs inputs, std::size_t flat, Steps* steps) {
    const std::size_t channel = flat / inner % channels;
    return normalize(inputs, flat, channel, {inputs[3][channel], inputs[4][channel]}, steps);
  });
  computation.run = [=, size = setup.output.size()](Context&, Inputs inputs, Buffer output) {
    for (std::size_t first = 0; first < size; first += inner) {
      const std::size_t channel = first / inner % channels;
      normalize.apply(inputs, first, inner, channel, false,
                      {inputs[3][channel], inputs[4][channel]}, output);
    }
  };
  computation.doubt = kFloatDoubt;
  return computation;
}

Moments moments_of(Buffer input, std::size_t first, std::size_t length) {
  const std::span values(input.as<float>() + first, length);
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(length);
  double squares = 0;
  for (const float value : values) {
    squares += (value - mean) * (value - mean);
  }
  return {mean, squares / static_cast<double>(length)};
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
      normalize.apply(inputs, first, length, 0, true, moments_of(inputs[0], first, length), output);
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
