#pragma once

#include <zeropoint/calibration.hpp>
#include <zeropoint/quantize.hpp>

namespace zeropoint::affine {

/// What to fit a real range onto, and how.
struct Target {
  Range range;
  ParamsFormula formula;
  double eps;
  bool symmetric;
  double symmetric_zero_point;
  bool float_zero_point;
};

/// A scale and a zero point, and the values on the way to them.
struct Choice {
  /// The real range that is covered: widened to include 0, and mirrored if symmetric.
  float low;
  float high;
  double raw_scale;
  /// After the least scale is applied.
  double scale;
  /// Whether z was counted down from the top of the range.
  bool from_high_end;
  double raw_zero_point;
  double zero_point;
  /// Whether z is the middle code of a symmetric range.
  bool is_centred = false;
};

Choice choose_params(float min, float max, const Target& target);

/// The ranges that calibration under these options gives, with s = 1. Throws for bad options.
ParamsOptions blank_params(const CalibrationOptions& options);

Target target_of(const CalibrationOptions& options);

struct DynamicChoice {
  float min;
  float max;
  Target target;
  Choice choice;
  Params params;
};

DynamicChoice choose_dynamic_params(Context& context, std::span<const float> values,
                                    const Shape& shape, const DynamicOptions& options);

/// The codes that a dynamic layer makes of its input, which is given as [rows, depth].
QuantizedTensor quantize_dynamic_input(Context& context, std::span<const float> values,
                                       const Shape& shape, const Params& params, Rule rule);

}  // namespace zeropoint::affine
