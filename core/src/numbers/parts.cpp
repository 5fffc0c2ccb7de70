#include "numbers/parts.hpp"

#include <utility>

namespace zeropoint::numbers {

Parts::Parts(std::span<const std::uint8_t> whole) : names_(1), whole_(whole.data()) {}

Parts::Parts(std::vector<std::string> names, Fetch fetch)
    : names_(std::move(names)), fetch_(std::move(fetch)), windows_(names_.size()) {}

const std::uint8_t* Parts::bytes(std::size_t part, std::uint64_t first, std::size_t count) {
  if (!fetch_) {
    return whole_ + first;
  }
  Window& window = windows_[part];
  if (first < window.first || first + count > window.first + window.bytes.size()) {
    window = fetch_(part, first, count);
  }
  return reinterpret_cast<const std::uint8_t*>(window.bytes.data()) + (first - window.first);
}

std::uint64_t Parts::read(std::size_t part, Bits bits) {
  const auto shift = static_cast<unsigned>(bits.first % 8);
  const std::size_t count = (shift + bits.count + 7) / 8;
  const std::uint8_t* const first = bytes(part, bits.first / 8, count);
  std::uint64_t word = 0;
  for (std::size_t byte = count; byte-- > 0;) {
    word = word << 8U | first[byte];
  }
  return word >> shift & ~std::uint64_t{0} >> (64 - bits.count);
}

std::uint64_t Parts::read(std::size_t part, const Place& place) {
  const std::uint64_t low = read(part, place.low);
  return place.high.count == 0 ? low : low | read(part, place.high) << place.low.count;
}

}  // namespace zeropoint::numbers
