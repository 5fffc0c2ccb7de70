#pragma once

#include <cstdint>
#include <string_view>

namespace zeropoint {

/// The integer type of a tensor's codes. Types narrower than a byte are held one code to a byte.
enum class DType : std::uint8_t { uint8, int8, uint4, int4, uint2, int2, uint16, int16, int32 };

/// An inclusive range of codes.
struct Range {
  std::int32_t min = 0;
  std::int32_t max = 0;

  bool operator==(const Range&) const = default;
};

/// Reads "uint8" and its like, and PyTorch's spellings such as "torch.quint8".
DType parse_dtype(std::string_view name);

/// The name that parse_dtype reads.
std::string_view name_of(DType dtype);
/// The width of a code.
int bits_of(DType dtype);
/// Every code that the type holds.
Range range_of(DType dtype);

/// The type that holds one code in memory: uint8 for uint4, int8 for int2, and so on.
DType storage_of(DType dtype);

/// Returns `value` as a code, or throws if it is no whole number within the range of `dtype`.
std::int32_t checked_code(double value, DType dtype);

/// Inverts one bit of a code, in two's complement for signed types. Bit 0 is the lowest.
std::int32_t flip_bit(std::int32_t code, int bit, DType dtype);

}  // namespace zeropoint
