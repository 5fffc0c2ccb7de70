#pragma once

#include <vector>
#include <zeropoint/calibration.hpp>

#include "affine/choose_params.hpp"
#include "affine/range_search.hpp"
#include "affine/streaming_histogram.hpp"

namespace zeropoint {

/// The running statistics of every group.
struct Observer::State {
  static const State& of(const Observer& observer) { return *observer.state_; }

  /// The real range that the method picks for one group. The error is set by Method::histogram.
  affine::Fit chosen_range(std::size_t group) const;

  CalibrationOptions options;
  affine::Target target;
  /// The batches that held any values.
  std::size_t batches = 0;
  /// The extremes, or their moving averages.
  std::vector<float> mins = {};
  std::vector<float> maxs = {};
  /// For a moving average: the last batch's extremes, and the averages before it.
  std::vector<float> batch_mins = {};
  std::vector<float> batch_maxs = {};
  std::vector<float> earlier_mins = {};
  std::vector<float> earlier_maxs = {};
  std::vector<affine::StreamingHistogram> histograms = {};
};

inline const Observer::State& state_of(const Observer& observer) {
  return Observer::State::of(observer);
}

}  // namespace zeropoint
