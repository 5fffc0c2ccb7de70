#include "runtime/fault_sampling.hpp"

namespace zeropoint::runtime {

std::uint64_t RandomStream::next() {
  std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31);
}

// The binary digits of a geometric variable are independent. Drawing each needs no logarithm, whose
// last bit differs between libraries.
std::uint64_t RandomStream::gap(double bit_error_rate) {
  std::uint64_t length = 0;
  double all_sound = 1 - bit_error_rate;
  for (unsigned digit = 0; digit < 62 && all_sound > 0x1p-60; ++digit) {
    const double uniform = static_cast<double>(next() >> 11) * 0x1p-53;
    length |= uniform < all_sound / (1 + all_sound) ? std::uint64_t{1} << digit : 0;
    all_sound *= all_sound;
  }
  return length;
}

std::size_t ElementPicks::at(std::size_t place) const {
  const auto found = moved_.find(place);
  return found == moved_.end() ? place : found->second;
}

std::size_t ElementPicks::next() {
  const std::size_t place = taken_++;
  if (is_exhaustive()) {
    return place;
  }
  const auto other = place + static_cast<std::size_t>(stream_.next() % (elements_ - place));
  const std::size_t picked = at(other);
  const std::size_t displaced = at(place);
  moved_[other] = displaced;
  return picked;
}

}  // namespace zeropoint::runtime
