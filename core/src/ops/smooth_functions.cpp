// The functions that models evaluate in floats between their integer layers.

#include <cmath>
#include <numbers>

#include "kernels/scalar/curves.hpp"
#include "ops/memory_layout.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

Computation by_curve(const Setup& setup, RealFunction function, kernels::Curve curve) {
  function.curve = curve;
  return by_real_function(setup, function);
}

Computation prepare_gelu(const Setup& setup) {
  const auto by_tanh = [](double x) {
    return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
  };
  return setup.flag("uses_tanh")
             ? by_real_function(setup, smooth_function("gelu", by_tanh))
             : by_curve(setup,
                        smooth_function("gelu", [](double x) { return kernels::curves::gelu(x); }),
                        kernels::Curve::gelu);
}

Computation prepare_erf(const Setup& setup) {
  return by_curve(setup, smooth_function("erf", [](double x) { return kernels::curves::erf(x); }),
                  kernels::Curve::erf);
}

Computation prepare_exp(const Setup& setup) {
  return by_real_function(setup, smooth_function("exp", [](double x) { return std::exp(x); }));
}

Computation prepare_log(const Setup& setup) {
  return by_real_function(setup, smooth_function("log", [](double x) { return std::log(x); }));
}

/// Vector code takes roots by Newton's method, so even this one is not exact.
Computation prepare_sqrt(const Setup& setup) {
  return by_real_function(setup, smooth_function("sqrt", [](double x) { return std::sqrt(x); }));
}

constexpr AttributeInfo kGeluAttributes[] = {
    {"uses_tanh", AttributeKind::flag, "Approximate gelu with tanh"}};

constexpr Operator smooth(std::string_view name, Computation (*prepare)(const Setup&),
                          std::span<const AttributeInfo> attributes = {}) noexcept {
  return {.name = name,
          .attributes = attributes,
          .infer = shape_of_input,
          .prepare = prepare,
          .lay_out = lay_out_like_input};
}

}  // namespace

const Operator kGelu = smooth("gelu", prepare_gelu, kGeluAttributes);
const Operator kErf = smooth("erf", prepare_erf);
const Operator kExp = smooth("exp", prepare_exp);
const Operator kLog = smooth("log", prepare_log);
const Operator kSqrt = smooth("sqrt", prepare_sqrt);

}  // namespace zeropoint::ops
