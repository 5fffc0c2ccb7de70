#include "io/elements.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/bytes.hpp"
#include "io/limits.hpp"

namespace zeropoint::io {
namespace {

constexpr ElementTraits small(ElementType type, const numbers::SmallFloat& format) {
  return {type, format.name, static_cast<unsigned>(format.bits()), 'f', {}, &format};
}

constexpr std::array<ElementTraits, 23> kTraits = {{
    {ElementType::boolean, "bool", 8, 'b', {}},
    {ElementType::uint2, "uint2", 2, 'u', DType::uint2},
    {ElementType::int2, "int2", 2, 'i', DType::int2},
    {ElementType::uint4, "uint4", 4, 'u', DType::uint4},
    {ElementType::int4, "int4", 4, 'i', DType::int4},
    {ElementType::uint8, "uint8", 8, 'u', DType::uint8},
    {ElementType::int8, "int8", 8, 'i', DType::int8},
    {ElementType::uint16, "uint16", 16, 'u', DType::uint16},
    {ElementType::int16, "int16", 16, 'i', DType::int16},
    {ElementType::uint32, "uint32", 32, 'u', {}},
    {ElementType::int32, "int32", 32, 'i', DType::int32},
    {ElementType::uint64, "uint64", 64, 'u', {}},
    {ElementType::int64, "int64", 64, 'i', {}},
    small(ElementType::float16, numbers::kFloat16),
    small(ElementType::bfloat16, numbers::kBfloat16),
    {ElementType::float32, "float32", 32, 'f', {}},
    {ElementType::float64, "float64", 64, 'f', {}},
    small(ElementType::float8_e4m3fn, numbers::kE4M3),
    small(ElementType::float8_e5m2, numbers::kE5M2),
    small(ElementType::float8_e4m3fnuz, numbers::kE4M3Fnuz),
    small(ElementType::float8_e5m2fnuz, numbers::kE5M2Fnuz),
    small(ElementType::float8_e8m0fnu, numbers::kE8M0),
    small(ElementType::float4_e2m1fn, numbers::kE2M1),
}};

template <class Float, class Bits>
double float_from_bits(Bits bits) {
  static_assert(sizeof(Float) == sizeof(Bits));
  Float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return static_cast<double>(value);
}

/// Whether the last element lies within `capacity` elements.
bool fits(const Placement& placement, const Shape& shape, std::uint64_t capacity) {
  if (placement.offset >= capacity) {
    return false;
  }
  std::uint64_t room = capacity - 1 - placement.offset;
  if (placement.strides.empty()) {
    return element_count(shape) - 1 <= room;
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::uint64_t steps = shape[axis] - 1;
    if (steps > 0 && placement.strides[axis] > room / steps) {
      return false;
    }
    room -= steps * placement.strides[axis];
  }
  return true;
}

bool is_row_major(const Placement& placement, const Shape& shape) {
  std::uint64_t expected = 1;
  for (std::size_t axis = placement.strides.size(); axis-- > 0;) {
    if (shape[axis] > 1 && placement.strides[axis] != expected) {
      return false;
    }
    expected *= shape[axis];
  }
  return true;
}

/// One element of a type narrower than a byte, widened to a byte.
char narrow_element(std::string_view data, std::uint64_t place, const ElementTraits& traits) {
  const std::uint64_t bit = place * traits.bits;
  const auto byte = static_cast<unsigned char>(data[static_cast<std::size_t>(bit / 8)]);
  const int field = (byte >> (bit % 8)) & ((1 << traits.bits) - 1);
  const bool is_negative = traits.kind == 'i' && field >= 1 << (traits.bits - 1);
  return static_cast<char>(is_negative ? field - (1 << traits.bits) : field);
}

}  // namespace

const ElementTraits& traits_of(ElementType type) {
  return kTraits.at(static_cast<std::size_t>(type));
}

std::optional<ElementType> element_type_named(std::string_view name) {
  for (const ElementTraits& traits : kTraits) {
    if (traits.name == name) {
      return traits.type;
    }
  }
  return std::nullopt;
}

std::size_t bytes_per_element(ElementType type) { return std::max(traits_of(type).bits / 8, 1U); }

void check_extent(const Shape& shape, std::string_view name) {
  if (shape.size() > max_rank) {
    fail("the tensor ", quote(name), " has ", shape.size(), " axes, and the limit is ", max_rank);
  }
  const bool is_empty = std::find(shape.begin(), shape.end(), std::size_t{0}) != shape.end();
  const std::uint64_t limit = is_empty ? max_repeated_elements : SIZE_MAX / 8;
  std::uint64_t extent = 1;
  for (const std::size_t length : shape) {
    if (length > limit / extent) {
      fail("the tensor ", quote(name), " has the shape ", shape, ", which is too large");
    }
    extent *= std::max<std::size_t>(length, 1);
  }
}

Shape checked_shape(const std::vector<std::int64_t>& lengths, std::string_view name) {
  Shape shape;
  for (const std::int64_t length : lengths) {
    if (length < 0 || static_cast<std::uint64_t>(length) > SIZE_MAX / 16) {
      fail("the tensor ", quote(name), " has an axis of length ", length,
           length < 0 ? ", which cannot be" : ", which is too long to hold in memory");
    }
    shape.push_back(static_cast<std::size_t>(length));
  }
  check_extent(shape, name);
  return shape;
}

void check_placement(const Placement& placement, const Shape& shape, std::uint64_t storage_bytes,
                     std::string_view name) {
  check_extent(shape, name);
  if (!placement.strides.empty() && placement.strides.size() != shape.size()) {
    fail("the tensor ", quote(name), " has ", count_of(placement.strides.size(), "stride"),
         " for the shape ", shape);
  }
  const std::size_t count = element_count(shape);
  if (count == 0) {
    return;
  }
  const ElementTraits& traits = traits_of(placement.type);
  const std::uint64_t bytes = storage_bytes - std::min(storage_bytes, placement.skipped_bytes);
  const std::uint64_t capacity = std::min(bytes, UINT64_MAX / 8) * 8 / traits.bits;
  if (!fits(placement, shape, capacity)) {
    fail("the file is cut short or damaged: the ", traits.name, " tensor ", quote(name),
         " of shape ", shape, " reaches beyond its ", bytes, " bytes of data");
  }
  if (count > std::max(capacity, max_repeated_elements)) {
    fail("the tensor ", quote(name), " repeats its data to fill the shape ", shape,
         ", and the limit for that is ", max_repeated_elements, " elements");
  }
}

std::uint64_t place_of(const Placement& placement, const Shape& shape, std::size_t flat) {
  if (placement.strides.empty()) {
    return placement.offset + flat;
  }
  std::uint64_t place = placement.offset;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    place += flat % shape[axis] * placement.strides[axis];
    flat /= shape[axis];
  }
  return place;
}

std::string gather_elements(std::string_view storage, const Placement& placement,
                            const Shape& shape, std::size_t first, std::size_t count) {
  if (count == 0) {
    return {};
  }
  const ElementTraits& traits = traits_of(placement.type);
  const std::size_t size = bytes_per_element(placement.type);
  const std::string_view data = storage.substr(static_cast<std::size_t>(placement.skipped_bytes));
  if (traits.bits >= 8 && !placement.big_endian && is_row_major(placement, shape)) {
    const auto start = static_cast<std::size_t>(placement.offset + first);
    return std::string(data.substr(start * size, count * size));
  }
  std::string elements(count * size, '\0');
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t place = place_of(placement, shape, first + i);
    char* const target = &elements[i * size];
    if (traits.bits < 8) {
      *target = narrow_element(data, place, traits);
      continue;
    }
    std::copy_n(&data[static_cast<std::size_t>(place) * size], size, target);
    if (placement.big_endian) {
      std::reverse(target, target + size);
    }
  }
  return elements;
}

std::vector<double> gather_numbers(std::string_view storage, const Placement& placement,
                                   const Shape& shape, std::size_t first, std::size_t count) {
  return decode_elements(gather_elements(storage, placement, shape, first, count), placement.type);
}

void store_bits(std::string& storage, const Placement& placement, std::uint64_t place,
                std::uint64_t pattern) {
  const unsigned bits = traits_of(placement.type).bits;
  const auto start = static_cast<std::size_t>(placement.skipped_bytes + place * bits / 8);
  if (bits < 8) {
    const auto shift = static_cast<unsigned>(place * bits % 8);
    const unsigned mask = ((1U << bits) - 1) << shift;
    const auto byte = static_cast<unsigned char>(storage[start]);
    storage[start] = static_cast<char>((byte & ~mask) | (pattern << shift & mask));
    return;
  }
  std::string element;
  append_little_endian(element, pattern, bits / 8);
  if (placement.big_endian) {
    std::reverse(element.begin(), element.end());
  }
  storage.replace(start, element.size(), element);
}

double decode_element(const char* element, ElementType type) {
  const std::size_t size = bytes_per_element(type);
  const std::uint64_t bits = little_endian({element, size});
  switch (type) {
    case ElementType::boolean: return bits != 0 ? 1 : 0;
    case ElementType::bfloat16:
      return float_from_bits<float>(static_cast<std::uint32_t>(bits << 16U));
    case ElementType::float32: return float_from_bits<float>(static_cast<std::uint32_t>(bits));
    case ElementType::float64: return float_from_bits<double>(bits);
    default: break;
  }
  if (const numbers::SmallFloat* const format = traits_of(type).small_float) {
    return format->value_of(static_cast<std::uint32_t>(bits));
  }
  const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
  const bool is_negative = traits_of(type).kind == 'i' && (bits & sign) != 0;
  return is_negative ? -static_cast<double>(sign - (bits ^ sign)) : static_cast<double>(bits);
}

std::vector<double> decode_elements(std::string_view elements, ElementType type) {
  const std::size_t size = bytes_per_element(type);
  std::vector<double> numbers(elements.size() / size);
  // The commonest type is spared a choice for each element.
  if (type == ElementType::float32 && std::endian::native == std::endian::little) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      float value = 0;
      std::memcpy(&value, elements.data() + i * sizeof(value), sizeof(value));
      numbers[i] = value;
    }
    return numbers;
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = decode_element(&elements[i * size], type);
  }
  return numbers;
}

}  // namespace zeropoint::io
