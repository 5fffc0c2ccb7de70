#include "npy_reader.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <utility>
#include <vector>
#include <zeropoint/error.hpp>

#include "exact_integer.hpp"
#include "npy_header.hpp"
#include "text.hpp"

namespace zeropoint::formats {
namespace {

std::uint64_t load_bits(std::string_view item, bool big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t index = 0; index < item.size(); ++index) {
    const char byte = item[big_endian ? index : item.size() - 1 - index];
    bits = bits << 8U | static_cast<unsigned char>(byte);
  }
  return bits;
}

template <class Float, class Bits>
double float_from_bits(Bits bits) {
  static_assert(sizeof(Float) == sizeof(Bits));
  Float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return static_cast<double>(value);
}

double half_from_bits(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10U & 0x1FU);
  const auto fraction = static_cast<double>(bits & 0x3FFU);
  double magnitude = 0;
  if (exponent == 0x1F) {
    magnitude = fraction == 0 ? std::numeric_limits<double>::infinity()
                              : std::numeric_limits<double>::quiet_NaN();
  } else if (exponent == 0) {
    magnitude = std::ldexp(fraction, -24);
  } else {
    magnitude = std::ldexp(1024 + fraction, exponent - 25);
  }
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

double decode_float(std::uint64_t bits, std::size_t size) {
  switch (size) {
    case 2: return half_from_bits(bits);
    case 4: return float_from_bits<float>(static_cast<std::uint32_t>(bits));
    default: return float_from_bits<double>(bits);
  }
}

double decode_integer(std::uint64_t bits, const NpyHeader& header, std::size_t flat) {
  const std::uint64_t sign_bit = std::uint64_t{1} << (8 * header.item_size - 1);
  const bool negative = header.kind == 'i' && (bits & sign_bit) != 0;
  const std::uint64_t magnitude = negative ? sign_bit - (bits ^ sign_bit) : bits;
  if (!fits_double(magnitude)) {
    throw Error("the value " + std::string(negative ? "-" : "") + std::to_string(magnitude) +
                " at " + format_shape(unflatten_index(header.shape, flat)) +
                " cannot be held exactly; a double has 53 significant bits");
  }
  return negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

double decode(std::string_view item, const NpyHeader& header, std::size_t flat) {
  const std::uint64_t bits = load_bits(item, header.big_endian);
  switch (header.kind) {
    case 'b': return bits != 0 ? 1 : 0;
    case 'f': return decode_float(bits, header.item_size);
    default: return decode_integer(bits, header, flat);
  }
}

/// Where Fortran order stores the element at a row-major position.
std::size_t column_major_position(const Shape& shape, std::size_t flat) {
  std::size_t position = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    position = position * shape[axis] + flat % shape[axis];
    flat /= shape[axis];
  }
  return position;
}

}  // namespace

ParsedTensor read_npy(std::string_view file) {
  const NpyHeader header = take_npy_header(file);
  const std::size_t count = element_count(header.shape);
  const std::size_t stored = file.size() / header.item_size;
  if (stored < count) {
    throw Error("the .npy file holds " + count_of(stored, "value") + " but its shape " +
                format_shape(header.shape) + " needs " + std::to_string(count) +
                "; it is cut short");
  }
  ParsedTensor parsed{.tensor = {header.shape, std::vector<double>(count)}, .notes = {}};
  for (std::size_t flat = 0; flat < count; ++flat) {
    const std::size_t position =
        header.fortran_order ? column_major_position(header.shape, flat) : flat;
    const std::string_view item = file.substr(position * header.item_size, header.item_size);
    parsed.tensor.values[flat] = decode(item, header, flat);
  }
  if (const std::size_t extra = file.size() - count * header.item_size; extra > 0) {
    parsed.notes.push_back("Skipped " + count_of(extra, "byte") + " after the array.");
  }
  return parsed;
}

}  // namespace zeropoint::formats
