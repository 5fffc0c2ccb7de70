#include "ops/averages.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/message.hpp"
#include "ops/fixed_point.hpp"

namespace zeropoint::ops {
namespace {

void add_sum_step(const Summed& summed, bool are_codes, Steps* steps) {
  if (steps != nullptr) {
    steps->push_back(
        make_step("sum", "Sum", "Σ x", {}, (are_codes ? steps::integer : float64)("S", summed.sum),
                  concat("There are ", count_of(static_cast<std::size_t>(summed.count), "element"),
                         are_codes ? ", which are added as they are, zero point and all."
                                   : ", which are added in double precision.")));
  }
}

std::int64_t centred_sum(const Summed& summed, std::int32_t zero_point, Steps* steps) {
  add_sum_step(summed, true, steps);
  const std::int64_t sum = static_cast<std::int64_t>(summed.sum) - summed.count * zero_point;
  if (sum != saturate(sum, 32)) {
    fail("the sum ", sum, " overflows int32, as it does in the engine");
  }
  if (steps != nullptr) {
    steps->push_back(
        make_step("accumulator", "Take out the zero point", "{0} − {1} × {2}",
                  {steps->back().result, whole("n", summed.count), whole("z_x", zero_point)},
                  whole("acc", sum), "The multiplier that follows has 1 / n in it."));
  }
  return sum;
}

void add_division_step(std::int64_t divisor, Quantity quotient, Steps* steps) {
  steps->push_back(make_step("rescale", "Divide", "{0} / {1}",
                             {steps->back().result, whole("n", divisor)}, std::move(quotient),
                             "This is the average."));
}

}  // namespace

AverageOf average_of_reals(const Setup& setup) {
  return [bounds = bounds_of(setup)](const Summed& summed, Steps* steps) {
    const auto mean = static_cast<float>(summed.sum / static_cast<double>(summed.divisor));
    add_sum_step(summed, false, steps);
    if (steps != nullptr) {
      add_division_step(summed.divisor, float32("y", mean), steps);
    }
    return clamp_real(mean, bounds, steps);
  };
}

AverageOf average_rounded_away(const Setup& setup) {
  return [output = OutputGrid(setup)](Summed summed, Steps* steps) {
    // Padding that counts stands for real zero.
    summed.sum += static_cast<double>((summed.divisor - summed.count) * output.zero_point);
    summed.count = summed.divisor;
    const double mean = summed.sum / static_cast<double>(summed.divisor);
    add_sum_step(summed, true, steps);
    if (steps != nullptr) {
      add_division_step(summed.divisor, float64("u", mean), steps);
      steps->push_back(
          steps::round_step(steps->back().result, std::round(mean), Ties::away_from_zero));
    }
    return output.clamp(std::round(mean), steps);
  };
}

AverageOf average_in_fixed_point(const Setup& setup) {
  const OutputGrid output(setup);
  const FixedPoint ratio =
      to_fixed_point(static_cast<double>(setup.input().scale()) / output.scale);
  return [=, zero_point = setup.input().zero_point()](const Summed& summed, Steps* steps) {
    const std::int64_t divisor = std::max<std::int64_t>(summed.divisor, 1);
    const int log2 = 63 - std::countl_zero(static_cast<std::uint64_t>(divisor));
    const int gained = std::min({log2, 32, 31 + ratio.shift});
    const FixedPoint multiplier = {
        static_cast<std::int32_t>((std::int64_t{ratio.multiplier} << gained) / divisor),
        ratio.shift - gained};
    return output.finish(scale_fixed(centred_sum(summed, zero_point, steps), multiplier, steps),
                         Ties::away_from_zero, steps);
  };
}

AverageOf average_with_addend(const Setup& setup) {
  return [output = OutputGrid(setup), scale = setup.input().scale(),
          zero_point = setup.input().zero_point()](const Summed& summed, Steps* steps) {
    const float multiplier = scale / output.scale * (1 / static_cast<float>(summed.divisor));
    const float addend = static_cast<float>(output.zero_point) -
                         static_cast<float>(summed.count * zero_point) * multiplier;
    const float shifted = static_cast<float>(summed.sum) * multiplier + addend;
    add_sum_step(summed, true, steps);
    if (steps != nullptr) {
      steps->push_back(
          make_step("rescale", "Rescale", "{0} × {1} + {2}",
                    {steps->back().result, float32("m", multiplier), float32("c", addend)},
                    float32("u", shifted), "m is s_x / s_y / n, and c is z_y − n × z_x × m."));
    }
    return output.round_and_clamp(shifted, Ties::away_from_zero, steps);
  };
}

AverageOf average_with_multiplier(const Setup& setup) {
  return [output = OutputGrid(setup), scale = setup.input().scale(),
          zero_point = setup.input().zero_point()](const Summed& summed, Steps* steps) {
    const float multiplier = scale / (output.scale * static_cast<float>(summed.divisor));
    return output.finish(scale_float(centred_sum(summed, zero_point, steps), multiplier, steps),
                         Ties::to_even, steps);
  };
}

AverageOf average_as_aten(const Setup& setup, AtenAverage kernel) {
  return [kernel, output = OutputGrid(setup)](const Summed& summed, Steps* steps) {
    const auto divisor = static_cast<float>(summed.divisor);
    if (kernel == AtenAverage::channels_last || kernel == AtenAverage::window) {
      const float scaled =
          scale_float(centred_sum(summed, output.zero_point, steps), 1 / divisor, steps);
      return kernel == AtenAverage::window ? output.finish_shifted(scaled, Ties::to_even, steps)
                                           : output.finish(scaled, Ties::to_even, steps);
    }
    add_sum_step(summed, true, steps);
    float mean = static_cast<float>(summed.sum) / divisor;
    if (kernel == AtenAverage::adaptive) {
      const auto rows = static_cast<float>(summed.rows);
      mean = scale_float(static_cast<std::int64_t>(summed.sum), 1 / rows / (divisor / rows), steps);
    } else if (steps != nullptr) {
      add_division_step(summed.divisor, float32("u", mean), steps);
    }
    return output.round_and_clamp(mean, Ties::to_even, steps);
  };
}

double quantize_average(const OutputGrid& output, const QuantizeRule& rule, float sum,
                        std::int64_t divisor, Steps* steps, std::int32_t raised) {
  const float mean = sum / static_cast<float>(divisor);
  if (steps != nullptr) {
    steps->push_back(make_step("sum", "Sum", "Σ (q − z) × s", {}, float32("S", sum),
                               "The real values are added in float32, in the engine's order."));
    add_division_step(divisor, float32("x", mean), steps);
  }
  return output.quantize(mean, rule, steps, raised);
}

}  // namespace zeropoint::ops
