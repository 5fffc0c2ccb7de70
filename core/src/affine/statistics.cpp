#include <algorithm>
#include <cmath>
#include <limits>
#include <zeropoint/statistics.hpp>

#include "base/message.hpp"

namespace zeropoint {
namespace {

void check_same_length(std::span<const float> original, std::span<const float> approximate) {
  if (original.size() != approximate.size()) {
    fail("cannot compare ", count_of(original.size(), "value"), " with ", approximate.size(),
         ": the two must be equally long");
  }
}

}  // namespace

ErrorStatistics measure_error(std::span<const float> original, std::span<const float> approximate) {
  check_same_length(original, approximate);
  double signal = 0;
  double noise = 0;
  double count = 0;
  ErrorStatistics statistics;
  for (std::size_t i = 0; i < original.size(); ++i) {
    const double value = original[i];
    const double error = approximate[i] - value;
    if (std::isfinite(error)) {
      statistics.max_abs = std::max(statistics.max_abs, std::fabs(error));
      signal += value * value;
      noise += error * error;
      count += 1;
    } else {
      ++statistics.left_out;
    }
  }
  statistics.rms = count > 0 ? std::sqrt(noise / count) : 0;
  statistics.sqnr_db =
      noise > 0 ? 10 * std::log10(signal / noise) : std::numeric_limits<double>::infinity();
  return statistics;
}

std::vector<float> errors_of(std::span<const float> original, std::span<const float> approximate) {
  check_same_length(original, approximate);
  std::vector<float> errors(original.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = approximate[i] - original[i];
  }
  return errors;
}

Histogram histogram_of(std::span<const float> values, std::size_t bins) {
  constexpr std::size_t kMostBins = 1 << 20;
  if (bins == 0 || bins > kMostBins) {
    fail("a histogram cannot have ", bins, " bins: it has from 1 to ", kMostBins);
  }
  Histogram histogram{0, 0, std::vector<std::size_t>(bins)};
  bool is_first = true;
  for (const float value : values) {
    if (std::isfinite(value)) {
      histogram.min = is_first ? value : std::min(histogram.min, value);
      histogram.max = is_first ? value : std::max(histogram.max, value);
      is_first = false;
    }
  }
  const double min = histogram.min;
  const double bins_per_unit =
      histogram.max > min ? static_cast<double>(bins) / (histogram.max - min) : 0;
  for (const float value : values) {
    if (std::isfinite(value)) {
      ++histogram
            .counts[std::min(bins - 1, static_cast<std::size_t>((value - min) * bins_per_unit))];
    }
  }
  return histogram;
}

}  // namespace zeropoint
