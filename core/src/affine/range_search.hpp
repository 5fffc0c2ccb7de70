#pragma once

#include <span>

#include "affine/choose_params.hpp"
#include "affine/streaming_histogram.hpp"

// Choosing a real range from a histogram. `clusters` are in ascending order, and not empty.

namespace zeropoint::affine {

/// The value at this share of the way through the sorted data, interpolated as NumPy does.
float quantile(std::span<const Cluster> clusters, double share);

struct Fit {
  float min;
  float max;
  double mean_squared_error;
};

/// The error of quantizing the data with the parameters that this range gives.
Fit fit_range(std::span<const Cluster> clusters, float min, float max, const Target& target);

/// Searches around the data's extremes for the range with the least error.
Fit best_fit(std::span<const Cluster> clusters, float min, float max, const Target& target);

}  // namespace zeropoint::affine
