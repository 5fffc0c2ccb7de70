#pragma once

// Which elements and bits a campaign tries. All of it is the same on every platform.

#include <cstddef>
#include <cstdint>
#include <map>

namespace zeropoint::runtime {

/// SplitMix64. The standard library's distributions differ from one library to the next.
class RandomStream {
 public:
  /// Each tensor and bit has a stream to itself, so that no pick depends on the others.
  RandomStream(std::uint32_t seed, std::uint32_t tensor, int bit)
      : state_((std::uint64_t{seed} << 32) + (std::uint64_t{tensor} << 8) +
               static_cast<std::uint64_t>(bit)) {}

  std::uint64_t next();

  /// How many bits are sound before the next faulty one.
  std::uint64_t gap(double bit_error_rate);

 private:
  std::uint64_t state_;
};

/// The elements for one tensor and bit: all in order if there are trials enough, and otherwise the
/// start of a Fisher–Yates shuffle.
class ElementPicks {
 public:
  ElementPicks(std::size_t elements, std::size_t trials, RandomStream stream)
      : elements_(elements), trials_(trials), stream_(stream) {}

  bool is_exhaustive() const { return elements_ <= trials_; }
  std::size_t count() const { return is_exhaustive() ? elements_ : trials_; }
  std::size_t next();

 private:
  std::size_t at(std::size_t place) const;

  std::size_t elements_;
  std::size_t trials_;
  RandomStream stream_;
  std::size_t taken_ = 0;
  /// The places of the shuffle that no longer hold their own number.
  std::map<std::size_t, std::size_t> moved_;
};

}  // namespace zeropoint::runtime
