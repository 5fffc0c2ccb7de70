#include <algorithm>
#include <array>
#include <cmath>
#include <zeropoint/network.hpp>

#include "affine/checks.hpp"
#include "kernels/scalar/reference.hpp"
#include "ops/float_functions.hpp"

namespace zeropoint {
namespace {

constexpr std::size_t kCodes = 256;
// Beyond this the output is at either end, however exp is rounded.
constexpr float kSaturatedBeyond = 30;

using ops::logistic_float32;
using ops::rounded_exp;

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

void apply(ConstCodeSpan input, const Params& params, float (*logistic)(float), Ties ties,
           CodeSpan output) {
  const Range range = range_of(params.dtype());
  const auto scale = static_cast<float>(params.scale());
  std::array<std::int32_t, kCodes> table{};
  for (std::int32_t code = range.min; code <= range.max; ++code) {
    const float x = static_cast<float>(code - params.zero_point()) * scale;
    const float real = logistic(std::clamp(x, -kSaturatedBeyond, kSaturatedBeyond));
    const double shifted =
        kernels::reference::round(real * kCodes, ties) + static_cast<double>(range.min);
    table[code - range.min] = kernels::reference::clamp(shifted, range.min, range.max);
  }
  for (std::size_t i = 0; i < input.size(); ++i) {
    output.set(i, table[input[i] - range.min]);
  }
}

}  // namespace

QuantizedTensor sigmoid(const QuantizedTensor& input, const Rule& rule) {
  const Params& params = input.params();
  affine::check_per_tensor(params, "sigmoid");
  affine::check_integer_zero_point(params, "the input");
  if (bits_of(params.dtype()) != 8) {
    fail("the input has codes of ", params.dtype(), ", but sigmoid takes int8 or uint8");
  }
  const double lowest = range_of(params.dtype()).min;
  QuantizedTensor output(
      Params({.dtype = params.dtype(), .scale = 1.0 / kCodes, .zero_point = lowest}),
      input.shape());
  const Ties ties = rule.quantize.ties;
  if (rule.sigmoid != SigmoidFormula::by_blocks) {
    const auto rational = rule.fused ? logistic_rational<true> : logistic_rational<false>;
    apply(input.codes(), params,
          rule.sigmoid == SigmoidFormula::rational ? rational : logistic_float32, ties,
          output.codes());
    return output;
  }
  const std::size_t rest = input.size() % 64;
  const std::size_t blocks = input.size() - rest;
  apply(input.codes().subspan(0, blocks), params, rule.fused ? logistic_in_block : logistic_float32,
        ties, output.codes());
  apply(input.codes().subspan(blocks, rest), params, logistic_after_blocks, ties,
        output.codes().subspan(blocks, rest));
  return output;
}

}  // namespace zeropoint
