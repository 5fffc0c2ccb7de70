#include <algorithm>
#include <array>
#include <cmath>
#include <zeropoint/network.hpp>

#include "affine/checks.hpp"
#include "kernels/scalar/reference.hpp"
#include "ops/fixed_point.hpp"
#include "ops/float_functions.hpp"

namespace zeropoint {
namespace {

constexpr std::size_t kCodes = 256;

/// In 256ths.
double logistic_in_fixed_point(std::int32_t steps, float scale) {
  const ops::CurveInput input(scale);
  if (std::abs(steps) >= input.radius) {
    return steps <= -input.radius ? 0 : kCodes;
  }
  const std::int64_t x = ops::rounding_shift(
      ops::high_product(
          ops::saturate(steps * (std::int64_t{1} << std::max(input.multiplier.shift, 0)), 32),
          input.multiplier.multiplier),
      std::max(-input.multiplier.shift, 0));
  return static_cast<double>(ops::rounding_shift(ops::fixed_logistic(x), 23));
}

void apply(ConstCodeSpan input, const Params& params, float (*logistic)(float), const Rule& rule,
           CodeSpan output) {
  const Range range = range_of(params.dtype());
  const auto scale = static_cast<float>(params.scale());
  std::array<std::int32_t, kCodes> table{};
  for (std::int32_t code = range.min; code <= range.max; ++code) {
    const auto steps = static_cast<std::int32_t>(code - params.zero_point());
    const float scaled = logistic(static_cast<float>(steps) * scale) * kCodes;
    const double shifted = rule.sigmoid == SigmoidFormula::shifted_double
                               ? std::round(scaled + static_cast<float>(range.min))
                           : rule.sigmoid == SigmoidFormula::fixed_point && range.min < 0
                               ? logistic_in_fixed_point(steps, scale) + range.min
                               : kernels::reference::round(scaled, rule.quantize.ties) +
                                     static_cast<double>(range.min);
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

  const ops::Logistic logistic = ops::logistic_of(rule);
  const std::size_t rest = input.size() % 64;
  const std::size_t blocks = input.size() - rest;
  apply(input.codes().subspan(0, blocks), params, logistic.in_blocks, rule, output.codes());
  apply(input.codes().subspan(blocks, rest), params, logistic.after_blocks, rule,
        output.codes().subspan(blocks, rest));
  return output;
}

}  // namespace zeropoint
