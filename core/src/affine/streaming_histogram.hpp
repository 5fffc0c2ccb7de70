#pragma once

#include <vector>

namespace zeropoint::affine {

/// Values that lie close together, summed up.
struct Cluster {
  double count;
  double mean;
  double variance;
};

/// A histogram that takes values before their range is known. Its bins are the leading bits of the
/// floats themselves, so each is a fixed share of its values wide, and no outlier can blur the
/// rest.
class StreamingHistogram {
 public:
  /// `value` is finite.
  void add(float value);

  /// The data in ascending order: the values themselves while they are few, else the bins in use.
  std::vector<Cluster> clusters() const;

 private:
  /// The sums keep a spike, such as ReLU's zeros, in its exact place.
  struct Bin {
    double count = 0;
    double sum = 0;
    double sum_of_squares = 0;
  };

  void add_to_bins(float value);

  std::vector<float> values_;
  /// The bins for each sign and exponent, in ascending order. Most of these stay empty.
  std::vector<std::vector<Bin>> octaves_;
};

}  // namespace zeropoint::affine
