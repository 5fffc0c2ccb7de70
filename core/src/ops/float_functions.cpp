#include "ops/float_functions.hpp"

#include <algorithm>
#include <initializer_list>

#include "kernels/scalar/reference.hpp"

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

float horner(float x, std::initializer_list<float> coefficients, bool fused) {
  float sum = 0;
  for (const float coefficient : coefficients) {
    sum =
        fused ? kernels::reference::fused_multiply_add(sum, x, coefficient) : sum * x + coefficient;
  }
  return sum;
}

/// The exp of PyTorch's vector code (SLEEF's), which is sometimes one ulp from the rounded one.
float polynomial_exp(float x) {
  using kernels::reference::fused_multiply_add;
  const float power = std::nearbyint(x * 1.442695F);
  float rest = fused_multiply_add(power, -0.693145751953125F, x);
  rest = fused_multiply_add(power, -1.4286068e-06F, rest);
  const float series = horner(
      rest, {0.00019852762F, 0.0013930436F, 0.008333361F, 0.041666485F, 0.16666667F, 0.5F}, true);
  return std::ldexp(1.0F + fused_multiply_add(rest * rest, series, rest), static_cast<int>(power));
}

float logistic_in_block(float x) { return 1.0F / (1.0F + polynomial_exp(-x)); }

float logistic_after_blocks(float x) { return static_cast<float>(1.0 / (1.0 + rounded_exp(-x))); }

/// ONNX Runtime's approximation.
template <bool Fused>
float logistic_rational(float x) {
  const float held = std::clamp(x, -18.0F, 18.0F);
  const float square = held * held;
  const float above = horner(square,
                             {4.37031012579801e-11F, 1.15627324459942e-07F, 6.08574864600143e-05F,
                              8.51377133304701e-03F, 2.48287947061529e-01F},
                             Fused);
  const float below = horner(square,
                             {6.10247389755681e-13F, 5.76102136993427e-09F, 6.29106785017040e-06F,
                              1.70198817374094e-03F, 1.16817656904453e-01F, 9.93151921023180e-01F},
                             Fused);
  return above * held / below + 0.5F;
}

/// Beyond this the result is at either end of any grid, however exp is rounded.
template <float (*Function)(float)>
float saturating(float x) {
  return Function(std::clamp(x, -30.0F, 30.0F));
}

}  // namespace

Logistic logistic_of(const Rule& rule) {
  if (rule.sigmoid == SigmoidFormula::by_blocks) {
    return {rule.fused ? saturating<logistic_in_block> : saturating<logistic_float32>,
            saturating<logistic_after_blocks>};
  }
  if (rule.sigmoid == SigmoidFormula::shifted_double) {
    return {logistic_float64, logistic_float64};
  }
  const auto everywhere = rule.sigmoid != SigmoidFormula::rational ? saturating<logistic_float32>
                          : rule.fused                             ? logistic_rational<true>
                                                                   : logistic_rational<false>;
  return {everywhere, everywhere};
}

float fdlibm_tanh(float x) {
  const float size = std::fabs(x);
  if (!(size < 22)) {
    return std::copysign(1.0F, x);
  }
  const float t = fdlibm_expm1(size >= 1 ? 2 * size : -2 * size);
  return std::copysign(size >= 1 ? 1 - 2 / (t + 2) : -t / (t + 2), x);
}

}  // namespace zeropoint::ops
