#pragma once

// The types of stored elements, and where a tensor's lie.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/dtype.hpp>
#include <zeropoint/tensor.hpp>

#include "numbers/small_float.hpp"

namespace zeropoint::io {

/// Types narrower than a byte are packed, the first element in the lowest bits.
enum class ElementType : std::uint8_t {
  boolean,
  uint2,
  int2,
  uint4,
  int4,
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float16,
  bfloat16,
  float32,
  float64,
  float8_e4m3fn,
  float8_e5m2,
  float8_e4m3fnuz,
  float8_e5m2fnuz,
  float8_e8m0fnu,
  float4_e2m1fn,
};

struct ElementTraits {
  ElementType type;
  std::string_view name;
  unsigned bits;
  /// NumPy's letter: 'b', 'u', 'i' or 'f'.
  char kind;
  /// Set for the types that hold codes.
  std::optional<DType> dtype;
  /// Set for a float of 16 bits or fewer.
  const numbers::SmallFloat* small_float = nullptr;
};

const ElementTraits& traits_of(ElementType type);

/// Narrow types count as a byte, as gather_elements gives them.
std::size_t bytes_per_element(ElementType type);

/// The type of this name, if there is one.
std::optional<ElementType> element_type_named(std::string_view name);

/// Where a tensor's elements lie within one storage of its container.
struct Placement {
  ElementType type = ElementType::uint8;
  std::size_t storage = 0;
  /// Bytes of the storage that precede the elements, such as a header.
  std::uint64_t skipped_bytes = 0;
  /// Offset and strides count elements. No strides means row-major order.
  std::uint64_t offset = 0;
  std::vector<std::uint64_t> strides = {};
  bool big_endian = false;
  /// If set, the tensor is listed but cannot be read, and this says why: "it is sparse".
  std::string obstacle = {};
};

/// Checks the rank, and that neither the elements nor the rows of an empty tensor are too many.
void check_extent(const Shape& shape, std::string_view name);

/// Throws unless the shape is within the limits and every element lies within the storage.
void check_placement(const Placement& placement, const Shape& shape, std::uint64_t storage_bytes,
                     std::string_view name);

/// A shape from a file's numbers. Throws for a negative length, or one beyond the limits.
Shape checked_shape(const std::vector<std::int64_t>& lengths, std::string_view name);

/// The place in the storage, in elements, of the element at a row-major position.
std::uint64_t place_of(const Placement& placement, const Shape& shape, std::size_t flat);

// These three take a placement that has been checked against `storage`.

/// `count` elements from a row-major position on, little-endian, each in whole bytes.
std::string gather_elements(std::string_view storage, const Placement& placement,
                            const Shape& shape, std::size_t first, std::size_t count);

/// The same as numbers. An integer beyond 2^53 is rounded.
std::vector<double> gather_numbers(std::string_view storage, const Placement& placement,
                                   const Shape& shape, std::size_t first, std::size_t count);

void store_bits(std::string& storage, const Placement& placement, std::uint64_t place,
                std::uint64_t pattern);

/// The value of one little-endian element, which takes up whole bytes.
double decode_element(const char* element, ElementType type);
std::vector<double> decode_elements(std::string_view elements, ElementType type);

}  // namespace zeropoint::io
