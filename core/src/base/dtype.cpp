#include <array>
#include <cmath>
#include <zeropoint/dtype.hpp>

#include "base/message.hpp"

namespace zeropoint {
namespace {

struct DTypeFacts {
  std::string_view name;
  std::string_view pytorch_name;
  DType dtype;
  int bits;
  bool is_signed;
  DType storage;
};

// In the order of the enum.
constexpr std::array<DTypeFacts, 9> kDTypes = {{
    {"uint8", "quint8", DType::uint8, 8, false, DType::uint8},
    {"int8", "qint8", DType::int8, 8, true, DType::int8},
    {"uint4", "quint4x2", DType::uint4, 4, false, DType::uint8},
    {"int4", "int4", DType::int4, 4, true, DType::int8},
    {"uint2", "quint2x4", DType::uint2, 2, false, DType::uint8},
    {"int2", "int2", DType::int2, 2, true, DType::int8},
    {"uint16", "uint16", DType::uint16, 16, false, DType::uint16},
    {"int16", "int16", DType::int16, 16, true, DType::int16},
    {"int32", "qint32", DType::int32, 32, true, DType::int32},
}};

const DTypeFacts& facts_of(DType dtype) { return kDTypes.at(static_cast<std::size_t>(dtype)); }

}  // namespace

DType parse_dtype(std::string_view name) {
  constexpr std::string_view kPrefix = "torch.";
  const std::string_view bare = name.starts_with(kPrefix) ? name.substr(kPrefix.size()) : name;
  for (const DTypeFacts& facts : kDTypes) {
    if (bare == facts.name || bare == facts.pytorch_name) {
      return facts.dtype;
    }
  }
  if (bare.starts_with("float8") || bare.starts_with("fp8")) {
    fail("unknown dtype \"", name, "\": the valid names are ",
         join(kDTypes, [](const DTypeFacts& facts) { return facts.name; }),
         "; a small float is a number format, such as float8_e4m3fn");
  }
  return find_named(kDTypes, name, "dtype").dtype;
}

std::string_view name_of(DType dtype) { return facts_of(dtype).name; }

int bits_of(DType dtype) { return facts_of(dtype).bits; }

DType storage_of(DType dtype) { return facts_of(dtype).storage; }

Range range_of(DType dtype) {
  const std::int64_t count = std::int64_t{1} << bits_of(dtype);
  const std::int64_t min = facts_of(dtype).is_signed ? -count / 2 : 0;
  return {static_cast<std::int32_t>(min), static_cast<std::int32_t>(min + count - 1)};
}

std::int32_t checked_code(double value, DType dtype) {
  const Range range = range_of(dtype);
  if (!(value >= range.min && value <= range.max) || value != std::floor(value)) {
    fail("code ", value, " is not valid: codes of ", dtype, " are whole numbers from ", range);
  }
  return static_cast<std::int32_t>(value);
}

std::int32_t flip_bit(std::int32_t code, int bit, DType dtype) {
  const int bits = bits_of(dtype);
  if (bit < 0 || bit >= bits) {
    fail("bit ", bit, " does not exist: ", dtype, " has bits 0 to ", bits - 1);
  }
  // The sign bit also stands for all the bits above it in an int32.
  const bool is_sign = facts_of(dtype).is_signed && bit == bits - 1;
  const std::uint32_t mask = (is_sign ? ~0U : 1U) << bit;
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(checked_code(code, dtype)) ^ mask);
}

}  // namespace zeropoint
