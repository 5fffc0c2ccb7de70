#pragma once

// Many kernels on codes go *through reals*: they dequantize, compute in float32, and quantize.

#include <functional>
#include <optional>
#include <string>

#include "ops/formula.hpp"

namespace zeropoint::ops {

/// Dequantizes the codes of one operand.
struct RealInput {
  explicit RealInput(const Operand& operand, const char* step_suffix = "")
      : scale(operand.scale()), zero_point(operand.zero_point()), suffix(step_suffix) {}

  /// ATen's vector loops use one multiply-add, which can be an ulp from the plain product.
  float operator()(double code, bool in_vectors, Steps* steps) const;

  float scale;
  std::int32_t zero_point;
  const char* suffix;
};

/// A function of one real value.
struct RealFunction {
  /// For its step, with {0} for the value.
  std::string formula;
  std::function<float(float)> apply;
  /// Where set, ATen's vector loop has this in its place, and dequantizes plainly.
  std::function<float(float)> in_vectors = {};
  /// Whether the engine has such a loop for it.
  bool has_vector_loop = false;
  bool shifts_before_rounding = false;
  /// The engine's own function may be a few ulps away.
  bool is_approximate = false;
  /// The kernel that gives the same floats, if there is one.
  std::optional<kernels::Curve> curve = {};
};

/// A function that is evaluated in double precision, and then rounded.
RealFunction smooth_function(std::string_view name, double (*function)(double));

/// On floats, or through reals on codes.
Computation by_real_function(const Setup& setup, const RealFunction& function);

/// Prepares an operator that sums for floats, and runs it on codes. That is never exact.
Computation through_reals(const Setup& setup, Computation (*prepare)(const Setup&));

}  // namespace zeropoint::ops
