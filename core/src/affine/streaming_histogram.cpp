#include "affine/streaming_histogram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace zeropoint {
namespace {

// At least half of them span the data, whatever the range.
constexpr std::size_t kBins = 8192;

}  // namespace

double StreamingHistogram::start_of(std::size_t bin) const {
  return (origin_ + static_cast<double>(bin)) * width_;
}

void StreamingHistogram::cover(float min, float max) {
  // No bin needs to be finer than the spacing of float32 values in this range.
  const double spacing = std::max(std::fabs(min), std::fabs(max)) * 0x1p-24;
  const double needed = std::max({(static_cast<double>(max) - min) / (kBins - 2), spacing,
                                  double{std::numeric_limits<float>::denorm_min()}});
  const double width = std::max(width_, std::ldexp(1.0, std::ilogb(needed) + 1));
  const double origin = std::floor(min / width);
  if (!bins_.empty() && (width != width_ || origin != origin_)) {
    std::vector<Bin> merged(kBins);
    for (std::size_t i = 0; i < kBins; ++i) {
      const Bin& old = bins_[i];
      if (old.count > 0) {
        const double position = std::floor(start_of(i) / width);
        const double offset = start_of(i) - position * width;
        Bin& bin = merged[static_cast<std::size_t>(position - origin)];
        bin.count += old.count;
        bin.sum += old.sum + old.count * offset;
        bin.sum_of_squares += old.sum_of_squares + offset * (2 * old.sum + old.count * offset);
      }
    }
    bins_ = std::move(merged);
  }
  width_ = width;
  origin_ = origin;
}

void StreamingHistogram::add(float value) {
  if (!bins_.empty()) {
    add_to_bins(value);
    return;
  }
  values_.push_back(value);
  if (values_.size() > kBins) {
    bins_.resize(kBins);
    for (const float kept : std::exchange(values_, {})) {
      add_to_bins(kept);
    }
  }
}

void StreamingHistogram::add_to_bins(float value) {
  const auto index = static_cast<std::size_t>(std::floor(value / width_) - origin_);
  const double offset = value - start_of(index);
  Bin& bin = bins_[index];
  bin.count += 1;
  bin.sum += offset;
  bin.sum_of_squares += offset * offset;
}

std::vector<Cluster> StreamingHistogram::clusters() const {
  std::vector<Cluster> clusters;
  std::vector<float> sorted = values_;
  std::sort(sorted.begin(), sorted.end());
  clusters.reserve(sorted.size());
  for (const float value : sorted) {
    clusters.push_back({1, value, 0});
  }
  for (std::size_t i = 0; i < bins_.size(); ++i) {
    const Bin& bin = bins_[i];
    if (bin.count > 0) {
      const double offset = bin.sum / bin.count;
      const double variance = std::max(0.0, bin.sum_of_squares / bin.count - offset * offset);
      clusters.push_back({bin.count, start_of(i) + offset, variance});
    }
  }
  return clusters;
}

}  // namespace zeropoint
