#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// exp and erf from sums and products alone, on a double or on a vector of them. They have the same
// bits in every kernel and on every platform, and are close enough to be rounded to float32.
// They are always inlined, for the reason in kernel.hpp.

namespace zeropoint::kernels::curves {

/// Estrin's scheme: neighbouring terms pair up, so that few steps wait for one another.
template <class Real, class Coefficient, std::size_t Count>
[[gnu::always_inline]] inline Real polynomial(Real x, const Coefficient (&coefficients)[Count]) {
  if constexpr (Count == 1) {
    return coefficients[0];
  } else {
    Real pairs[(Count + 1) / 2];
    pairs[(Count - 1) / 2] = coefficients[Count - 1] - Real{};
    for (std::size_t i = 0; i < Count / 2; ++i) {
      pairs[i] = coefficients[2 * i] + coefficients[2 * i + 1] * x;
    }
    return polynomial(x * x, pairs);
  }
}

/// For x ≤ 0. What would be subnormal is 0.
template <class Real, class Bits = std::uint64_t>
[[gnu::always_inline]] inline Real exp(Real x) {
  constexpr double kTaylor[] = {1,         1,         1.0 / 2,    1.0 / 6,     1.0 / 24,
                                1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880};
  // Adding this rounds to a whole number, and leaves the exponent of 2^n in the low bits.
  constexpr double kOffset = 0x1.8p52 + 1023;
  const Real moved = x * 1.4426950408889634 + kOffset;
  const Real rest = x - (moved - kOffset) * 0.6931471805599453;
  Bits bits;
  std::memcpy(&bits, &moved, sizeof(bits));
  bits <<= 52;
  Real power;
  std::memcpy(&power, &bits, sizeof(bits));
  return x < -708.0 ? Real{} : polynomial(rest, kTaylor) * power;
}

/// From 4 on it is 1, as it is in float32.
template <class Real>
[[gnu::always_inline]] inline Real erf(Real x) {
  // erf(x) / x in powers of x² / 8 − 1, interpolated at Chebyshev's points.
  constexpr double kQuotient[] = {
      0.35353099564409673,    -0.17657623330157507,   0.13167511672735188,   -0.10771044247713246,
      0.090209000793451,      -0.07472786781574754,   0.05988680112877234,   -0.04576507811783035,
      0.03306145878944361,    -0.022473825960773387,  0.014345775893475065,  -0.008605027401887426,
      0.0048645387517919645,  -0.0025816568999113593, 0.0012724496241286372, -0.0006066437507880354,
      0.0002990739212278141,  -0.000125077793096683,  3.112498085432564e-05, -1.326578297845447e-05,
      1.3245365235806359e-05, -4.466172950659794e-06};
  const Real one = 1.0 - Real{};
  const Real near = x * polynomial(x * x * 0.125 - 1.0, kQuotient);
  return x >= 4.0 ? one : x <= -4.0 ? -one : near;
}

template <class Real>
[[gnu::always_inline]] inline Real gelu(Real x) {
  return x * (1.0 + erf(x * 0.7071067811865476)) * 0.5;
}

}  // namespace zeropoint::kernels::curves
