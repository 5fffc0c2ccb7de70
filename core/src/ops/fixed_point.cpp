#include "ops/fixed_point.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/formula.hpp"

namespace zeropoint::ops {

double scale_fixed(std::int64_t value, FixedPoint multiplier, Steps* steps) {
  const std::int32_t shift = multiplier.shift;
  // TFLite would overflow where this saturates.
  const std::int64_t widened = saturate(value * (std::int64_t{1} << std::clamp(shift, 0, 31)), 32);
  const double scaled = std::ldexp(
      static_cast<double>(high_product(widened, multiplier.multiplier)), std::min(shift, 0));
  if (steps != nullptr) {
    const Quantity given = whole(steps->back().result.symbol, value);
    steps->push_back(make_step(
        "rescale", "Rescale in fixed point",
        shift > 0 ? "round({0} × {2} × {1} / 2^31)" : "round({0} × {1} / 2^31) / {2}",
        {given, whole("M", multiplier.multiplier),
         whole("2^n", std::int64_t{1} << std::abs(shift))},
        float64("u", scaled),
        concat("The multiplier and the shift stand for ",
               static_cast<float>(std::ldexp(multiplier.multiplier, shift - 31)),
               ". The product's high half is rounded once before the shift rounds again.")));
  }
  return scaled;
}

std::int64_t rescale_fixed(std::int64_t value, FixedPoint multiplier, Steps* steps,
                           const char* suffix) {
  const auto rounded = static_cast<std::int64_t>(std::round(scale_fixed(value, multiplier, steps)));
  if (steps != nullptr) {
    Step& step = steps->back();
    step.id += suffix;
    step.formula = "round(" + step.formula + ")";
    step.worked = "round(" + step.worked + ")";
    step.result = whole(concat("u", suffix), rounded);
  }
  return rounded;
}

std::int64_t fixed_logistic(std::int64_t x) {
  const std::int64_t upper = x == 0 ? 1 << 30 : fixed_one_over_one_plus(fixed_exp(-std::abs(x), 4));
  return x >= 0 ? upper : INT32_MAX - upper;
}

CurveInput::CurveInput(float scale)
    : multiplier(to_fixed_point(std::ldexp(double{scale}, 27))),
      radius(std::floor(std::ldexp(15.0, 27 - multiplier.shift))) {}

std::int64_t saturate(std::int64_t value, int bits) {
  const std::int64_t limit = std::int64_t{1} << (bits - 1);
  return std::clamp(value, -limit, limit - 1);
}

FixedPoint shortened(FixedPoint full) {
  const std::int64_t rounded = (std::int64_t{full.multiplier} + (1 << 15)) >> 16;
  return {static_cast<std::int32_t>(saturate(rounded, 16)), full.shift};
}

std::int64_t fixed_exp(std::int64_t a, int integer_bits) {
  // exp(−1/4), exp(−1/2), exp(−1) and so on to exp(−16), in Q0.31.
  constexpr std::array<std::int64_t, 7> kPowers = {1672461947, 1302514674, 790015084, 290630308,
                                                   39332535,   720401,     242};
  constexpr std::int64_t kExpOfMinusEighth = 1895147668;
  constexpr std::int64_t kThird = 715827883;
  if (a == 0) {
    return INT32_MAX;
  }
  // a is a whole number of quarters, which the table serves, and a rest from −1/4 to 0.
  const std::int64_t quarter = std::int64_t{1} << (29 - integer_bits);
  const std::int64_t rest = (a & (quarter - 1)) - quarter;
  // Taylor's series to the fourth power, around −1/8.
  const std::int64_t x = rest * (std::int64_t{1} << integer_bits) + (1 << 28);
  const std::int64_t x2 = high_product(x, x);
  const std::int64_t higher = rounding_shift(high_product(x2, x2), 2) + high_product(x2, x);
  const std::int64_t series = x + rounding_shift(high_product(higher, kThird) + x2, 1);
  std::int64_t result = kExpOfMinusEighth + high_product(series, kExpOfMinusEighth);
  for (int bit = 0; bit < integer_bits + 2; ++bit) {
    if (((rest - a) & (quarter << bit)) != 0) {
      result = high_product(result, kPowers[bit]);
    }
  }
  return result;
}

std::int64_t fixed_two_over_one_plus(std::int64_t a) {
  const std::int64_t half_denominator = (a + (std::int64_t{1} << 31)) / 2;
  // 48/17 − 32/17 × d is the usual first guess.
  std::int64_t x = 1515870810 + high_product(half_denominator, -1010580540);
  for (int iteration = 0; iteration < 3; ++iteration) {
    x += saturate(4 * high_product(x, (1 << 29) - high_product(half_denominator, x)), 32);
  }
  return x;
}

std::int64_t fixed_one_over_one_plus(std::int64_t a) {
  return saturate(2 * fixed_two_over_one_plus(a), 32);
}

}  // namespace zeropoint::ops
