#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace zeropoint {

/// How far approximations are from their originals.
struct ErrorStatistics {
  double max_abs = 0;
  double rms = 0;
  /// Signal over noise power in decibels; infinite where there is no error.
  double sqnr_db = 0;
  /// The pairs that were not finite, and so count in none of these.
  std::size_t left_out = 0;
};

/// Compares two lists of the same length.
ErrorStatistics measure_error(std::span<const float> original, std::span<const float> approximate);

/// approximate − original, element by element.
std::vector<float> errors_of(std::span<const float> original, std::span<const float> approximate);

/// Counts of the finite values in equal bins from the least to the greatest.
struct Histogram {
  float min = 0;
  float max = 0;
  std::vector<std::size_t> counts;
};

/// Counts the values into `bins` bins.
Histogram histogram_of(std::span<const float> values, std::size_t bins);

}  // namespace zeropoint
