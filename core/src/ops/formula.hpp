#pragma once

// A *formula* is an operator's definition: it gives one element of the output. Handed a list of
// steps, it also writes down how; a run hands it null. These make computations of formulas. Where
// a kernel gives the same bits, the operator then replaces the run.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ops/operator.hpp"
#include "ops/strides.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint::ops {

using steps::float32;
using steps::float64;
using steps::make_step;
using steps::real;

inline Quantity whole(std::string_view symbol, std::int64_t value) {
  return steps::integer(symbol, static_cast<double>(value));
}

/// For `double formula(Inputs, std::size_t flat, Steps*)`.
template <class Formula>
Computation by_element(const Setup& setup, const Formula& formula) {
  return {.run =
              [formula, size = setup.output.size()](Context&, Inputs inputs, Buffer output) {
                for (std::size_t flat = 0; flat < size; ++flat) {
                  output.set(flat, formula(inputs, flat, nullptr));
                }
              },
          .explain =
              [formula](Inputs inputs, std::size_t flat) {
                Trace trace;
                formula(inputs, flat, &trace.steps);
                return trace;
              }};
}

/// For a function of the input's one element. On bytes, a run looks the results up.
Computation by_value(const Setup& setup, const std::function<double(double, Steps*)>& formula);

/// Gives a computation a run that needs its first operand and its output channels last, which the
/// node's own axes may or may not have.
void run_on_pixels(const Setup& setup, bool is_channels_last, const Run& run,
                   Computation& computation);

/// Where an element is copied from.
struct Source {
  std::size_t operand = 0;
  std::size_t flat = 0;
};

/// For an operator that only moves elements.
Computation by_copy(const Setup& setup,
                    const std::function<Source(Inputs, std::size_t)>& source_of);

/// The step that says so.
Step copy_step(const Operand& from, Source source, double value);

inline constexpr AttributeInfo kActivation = {"activation", AttributeKind::text,
                                              "A fused clamp: relu, relu6 or relu_n1_to_1"};

/// The real bounds of the attributes `min` and `max`, or else of `activation`.
std::array<float, 2> bounds_of(const Setup& setup, std::string_view fallback = "none");

/// The end of most formulas: from a number of the output's steps to its code.
class OutputGrid {
 public:
  /// With the clamp of the fused activation.
  explicit OutputGrid(const Setup& setup) : OutputGrid(setup.output, bounds_of(setup)) {}
  OutputGrid(const Operand& output, std::array<float, 2> bounds,
             const QuantizeRule& rule = OperatorRules().bounds);

  /// Rounds `scaled`, which is the result of the last step, adds the zero point, and clamps.
  double finish(double scaled, Ties ties, Steps* steps) const;
  /// The same with ties going up, as they do when half is added before a right shift.
  double finish_by_shift(double scaled, Steps* steps) const;
  /// Adds the zero point in float32 first, and rounds then. `raised` is added to the zero point and
  /// taken off again, for an engine that works on int8 codes as uint8.
  double finish_shifted(float scaled, Ties ties, Steps* steps, std::int32_t raised = 0) const;
  /// Rounds and clamps a number that has the zero point in it.
  double round_and_clamp(float shifted, Ties ties, Steps* steps, std::int32_t raised = 0) const;
  /// From a real value.
  double quantize(float x, const QuantizeRule& rule, Steps* steps, std::int32_t raised = 0) const;
  /// The same for many, by a kernel, into codes of this grid's type.
  void quantize_all(Context& context, Buffer values, std::size_t count, const QuantizeRule& rule,
                    Buffer codes) const;
  double shift_and_clamp(double rounded, Steps* steps) const;
  double clamp(double code, Steps* steps) const;

  float scale;
  std::int32_t zero_point;
  Range range;
};

/// (f32(q) − z) × s by a kernel, for codes of up to 32 bits.
void dequantize_all(Context& context, Buffer codes, std::size_t count, float scale,
                    float zero_point, Buffer values);

/// 128 where the engine works on the node's int8 codes as uint8, and otherwise 0.
inline std::int32_t raise_of(const Setup& setup) {
  return setup.qdq() == QdqFate::as_uint8 ? 128 : 0;
}
/// The step back from such a uint8 code.
Step lowering_step(double code);

/// q − z, with its step. `suffix` tells operands apart, as in "_a".
std::int32_t centred(double code, std::int32_t zero_point, Steps* steps, const char* suffix = "");

/// f32(value) × multiplier, with its step.
float scale_float(std::int64_t value, float multiplier, Steps* steps);

/// The parameters that an operator with a bounded result dictates for codes of this dtype.
Params dictated_params(Gives gives, DType dtype);

/// Throws unless the output has those, which a kernel in fixed point takes for granted.
void check_dictated_output(const Setup& setup, Gives gives);

/// Clamps a real result to the bounds of a fused activation.
float clamp_real(float value, std::array<float, 2> bounds, Steps* steps);

}  // namespace zeropoint::ops
