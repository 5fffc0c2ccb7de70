#pragma once

// float32 functions with the same bits on every platform, which the C libraries' own do not have.

#include <cmath>
#include <zeropoint/rule.hpp>

namespace zeropoint::ops {

inline float rounded_exp(float x) { return static_cast<float>(std::exp(static_cast<double>(x))); }

inline float logistic_float32(float x) { return 1.0F / (1.0F + rounded_exp(-x)); }

inline float logistic_float64(float x) {
  return static_cast<float>(1 / (1 + std::exp(-double{x})));
}

/// The logistic function as a rule evaluates it: in whole blocks of 64 values, and after them.
struct Logistic {
  float (*in_blocks)(float);
  float (*after_blocks)(float);
};
Logistic logistic_of(const Rule& rule);

/// tanhf as fdlibm computes it, and so as glibc did up to 2.40. It is not correctly rounded.
float fdlibm_tanh(float x);

}  // namespace zeropoint::ops
