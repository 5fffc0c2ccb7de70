#include "model/export/arrays.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "base/message.hpp"
#include "io/bytes.hpp"
#include "model/export/json_text.hpp"

namespace zeropoint::model::exports {

std::uint64_t byte_count(const Array& array) {
  return std::uint64_t{element_count(array.shape)} * width_of(array.type);
}

io::ElementType element_type_of(std::string_view dtype) {
  const std::optional<io::ElementType> type = io::element_type_named(dtype);
  if (!type) {
    fail("a tensor of ", dtype, " cannot be exported");
  }
  return *type;
}

void append_element(std::string& bytes, double number, io::ElementType type) {
  std::uint64_t bits = 0;
  if (type == io::ElementType::float64) {
    std::memcpy(&bits, &number, sizeof number);
  } else if (type == io::ElementType::float32) {
    const auto narrow = static_cast<float>(number);
    std::uint32_t narrow_bits = 0;
    std::memcpy(&narrow_bits, &narrow, sizeof narrow);
    bits = narrow_bits;
  } else {
    bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(number));
  }
  io::append_little_endian(bytes, bits, width_of(type));
}

Array scalar_of(std::string suffix, io::ElementType type, double number, std::string about) {
  return array_of(std::move(suffix), type, {}, std::array{number}, std::move(about));
}

Array as_float32(Array array) {
  Array wide = array;
  wide.type = io::ElementType::float32;
  wide.read = [narrow = std::move(array)] {
    const Elements elements(narrow);
    std::string bytes;
    for (std::size_t flat = 0; flat < elements.size(); ++flat) {
      append_element(bytes, elements.number(flat), io::ElementType::float32);
    }
    return bytes;
  };
  return wide;
}

Elements::Elements(const Array& array)
    : bytes_(array.read()),
      type_(array.type),
      kind_(io::traits_of(array.type).kind),
      width_(width_of(array.type)) {}

std::uint64_t Elements::bits(std::size_t flat) const {
  const std::uint64_t stored = io::little_endian({bytes_.data() + flat * width_, width_});
  const std::uint64_t sign = kind_ == 'i' ? std::uint64_t{1} << (8 * width_ - 1) : 0;
  return (stored ^ sign) - sign;
}

double Elements::number(std::size_t flat) const {
  return io::decode_element(bytes_.data() + flat * width_, type_);
}

std::string Elements::text(std::size_t flat) const {
  switch (kind_) {
    case 'f': {
      const double value = number(flat);
      return std::isfinite(value) ? json_number(value) : format_number(value);
    }
    case 'i': return std::to_string(static_cast<std::int64_t>(bits(flat)));
    default: return std::to_string(bits(flat));
  }
}

}  // namespace zeropoint::model::exports
