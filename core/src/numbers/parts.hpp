#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace zeropoint::numbers {

/// Neighbouring bits of a part, counted from the lowest bit of its first byte.
struct Bits {
  std::uint64_t first = 0;
  unsigned count = 0;
};

/// Where a stored number lies. Some have their higher bits elsewhere.
struct Place {
  Bits low;
  Bits high = {};
};

/// The runs of bytes that a packed tensor is kept in, such as its codes and its scales.
class Parts {
 public:
  struct Window {
    std::uint64_t first = 0;
    std::string bytes = {};
  };
  /// Gives at least `count` bytes of a part, from `first` on.
  using Fetch = std::function<Window(std::size_t part, std::uint64_t first, std::size_t count)>;

  /// One part, which is in memory.
  explicit Parts(std::span<const std::uint8_t> whole);
  Parts(std::vector<std::string> names, Fetch fetch);

  /// Empty for a part that has none.
  const std::string& name(std::size_t part) const { return names_[part]; }
  /// They stay until the next call for that part.
  const std::uint8_t* bytes(std::size_t part, std::uint64_t first, std::size_t count);
  std::uint64_t read(std::size_t part, const Place& place);

 private:
  std::uint64_t read(std::size_t part, Bits bits);

  std::vector<std::string> names_;
  const std::uint8_t* whole_ = nullptr;
  Fetch fetch_;
  std::vector<Window> windows_;
};

/// Puts a number in its place. `byte_at` gives a reference to the byte at an offset.
template <class ByteAt>
void write_bits(const Place& place, std::uint64_t pattern, const ByteAt& byte_at) {
  for (Bits bits : {place.low, place.high}) {
    while (bits.count > 0) {
      const auto shift = static_cast<unsigned>(bits.first % 8);
      const unsigned taken = bits.count < 8 - shift ? bits.count : 8 - shift;
      const unsigned mask = ((1U << taken) - 1) << shift;
      std::uint8_t& byte = byte_at(bits.first / 8);
      byte = static_cast<std::uint8_t>((byte & ~mask) | (pattern << shift & mask));
      pattern >>= taken;
      bits = {bits.first + taken, bits.count - taken};
    }
  }
}

}  // namespace zeropoint::numbers
