#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace zeropoint {

/// Values that lie close together, summed up.
struct Cluster {
  double count;
  double mean;
  double variance;
};

/// A histogram that takes values before their range is known. Bins are a power of two wide and
/// start at multiples of that, so widening the range merges them without moving any value.
class StreamingHistogram {
 public:
  /// Makes room for values from `min` to `max`, which must take in all earlier ones.
  void cover(float min, float max);
  void add(float value);

  /// The data in ascending order: the values themselves while they are few, else the bins in use.
  std::vector<Cluster> clusters() const;

 private:
  /// The sums are of distances from the bin's start. They keep a spike, such as ReLU's zeros, in
  /// its exact place.
  struct Bin {
    double count = 0;
    double sum = 0;
    double sum_of_squares = 0;
  };

  double start_of(std::size_t bin) const;
  void add_to_bins(float value);

  std::vector<float> values_;
  std::vector<Bin> bins_;
  double width_ = 0;
  /// The start of bin 0, in widths.
  double origin_ = 0;
};

}  // namespace zeropoint
