#include "ops/float_functions.hpp"

namespace zeropoint::ops {
namespace {

/// exp(x) − 1 for −2 < x < 44. x is reduced to k ln 2 + r, and a rational function serves r.
float fdlibm_expm1(float x) {
  constexpr float kLn2High = 6.9313812256e-01F;
  constexpr float kLn2Low = 9.0580006145e-06F;
  const float size = std::fabs(x);
  if (size < 0x1p-25F) {
    return x;
  }
  const float nearest = std::trunc(1.4426950216F * x + std::copysign(0.5F, x));
  const float k = size <= 0x1.62e43p-2F  ? 0
                  : size < 0x1.0a2b24p0F ? std::copysign(1.0F, x)
                                         : nearest;
  const float high = x - k * kLn2High;
  const float low = k * kLn2Low;
  const float r = high - low;
  const float lost = (high - r) - low;

  const float half = 0.5F * r;
  const float square = r * half;
  float series = 0;
  for (const float coefficient : {-2.0109921195e-07F, 4.0082177293e-06F, -7.9365076090e-05F,
                                  1.5873016091e-03F, -3.3333335072e-02F, 1.0F}) {
    series = series * square + coefficient;
  }
  const float t = 3 - series * half;
  const float quotient = square * ((series - t) / (6 - r * t));
  if (k == 0) {
    return r - (r * quotient - square);
  }
  const float error = (r * (quotient - lost) - lost) - square;
  const int power = static_cast<int>(k);
  if (power == -1) {
    return 0.5F * (r - error) - 0.5F;
  }
  if (power < 0 || power > 56) {
    return std::ldexp(1 - (error - r), power) - 1;
  }
  const float tiny = std::ldexp(1.0F, -power);
  return std::ldexp(power < 23 ? (1 - tiny) - (error - r) : (r - (error + tiny)) + 1, power);
}

}  // namespace

float fdlibm_tanh(float x) {
  const float size = std::fabs(x);
  if (!(size < 22)) {
    return std::copysign(1.0F, x);
  }
  const float t = fdlibm_expm1(size >= 1 ? 2 * size : -2 * size);
  return std::copysign(size >= 1 ? 1 - 2 / (t + 2) : -t / (t + 2), x);
}

}  // namespace zeropoint::ops
