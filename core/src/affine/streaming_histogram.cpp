#include "affine/streaming_histogram.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/float_bits.hpp"

namespace zeropoint::affine {
namespace {

constexpr std::size_t kMostKeptValues = 8192;
constexpr int kMantissaBits = 23;
constexpr int kBinBits = 9;
constexpr std::size_t kOctaves = 512;
constexpr std::size_t kBinsPerOctave = 1 << kBinBits;

/// The bits of a float, rearranged so that they count up as the floats do.
std::uint32_t ordered_bits(float value) {
  constexpr std::uint32_t kSign = 1U << 31;
  const std::uint32_t bits = bits_of_float(value);
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}

}  // namespace

void StreamingHistogram::add(float value) {
  if (!octaves_.empty()) {
    add_to_bins(value);
    return;
  }
  values_.push_back(value);
  if (values_.size() > kMostKeptValues) {
    octaves_.resize(kOctaves);
    for (const float kept : std::exchange(values_, {})) {
      add_to_bins(kept);
    }
  }
}

void StreamingHistogram::add_to_bins(float value) {
  const std::uint32_t bits = ordered_bits(value);
  std::vector<Bin>& octave = octaves_[bits >> kMantissaBits];
  if (octave.empty()) {
    octave.resize(kBinsPerOctave);
  }
  Bin& bin = octave[(bits >> (kMantissaBits - kBinBits)) % kBinsPerOctave];
  bin.count += 1;
  bin.sum += value;
  bin.sum_of_squares += static_cast<double>(value) * value;
}

std::vector<Cluster> StreamingHistogram::clusters() const {
  std::vector<Cluster> clusters;
  std::vector<float> sorted = values_;
  std::sort(sorted.begin(), sorted.end());
  clusters.reserve(sorted.size());
  for (const float value : sorted) {
    clusters.push_back({1, value, 0});
  }
  for (const std::vector<Bin>& octave : octaves_) {
    for (const Bin& bin : octave) {
      if (bin.count > 0) {
        const double mean = bin.sum / bin.count;
        clusters.push_back(
            {bin.count, mean, std::max(0.0, bin.sum_of_squares / bin.count - mean * mean)});
      }
    }
  }
  return clusters;
}

}  // namespace zeropoint::affine
