#include "io/pytorch/scalar_types.hpp"

#include <array>

namespace zeropoint::io::pytorch {
namespace {

// The types with no class of their own are kept in an UntypedStorage, which counts bytes.
constexpr std::array<ScalarType, 26> scalar_types{{
    {"uint8", "ByteStorage", 1, ElementType::uint8},
    {"int8", "CharStorage", 1, ElementType::int8},
    {"int16", "ShortStorage", 2, ElementType::int16},
    {"int32", "IntStorage", 4, ElementType::int32},
    {"int64", "LongStorage", 8, ElementType::int64},
    {"uint16", "", 2, ElementType::uint16},
    {"uint32", "", 4, ElementType::uint32},
    {"uint64", "", 8, ElementType::uint64},
    {"bool", "BoolStorage", 1, ElementType::boolean},
    {"float16", "HalfStorage", 2, ElementType::float16},
    {"bfloat16", "BFloat16Storage", 2, ElementType::bfloat16},
    {"float32", "FloatStorage", 4, ElementType::float32},
    {"float64", "DoubleStorage", 8, ElementType::float64},
    {"float8_e4m3fn", "", 1, ElementType::float8_e4m3fn},
    {"float8_e5m2", "", 1, ElementType::float8_e5m2},
    {"float8_e4m3fnuz", "", 1, ElementType::float8_e4m3fnuz},
    {"float8_e5m2fnuz", "", 1, ElementType::float8_e5m2fnuz},
    {"float8_e8m0fnu", "", 1, ElementType::float8_e8m0fnu},
    {"float4_e2m1fn_x2", "", 1, ElementType::uint8},
    {"complex64", "ComplexFloatStorage", 8, std::nullopt},
    {"complex128", "ComplexDoubleStorage", 16, std::nullopt},
    {"quint8", "QUInt8Storage", 1, ElementType::uint8},
    {"qint8", "QInt8Storage", 1, ElementType::int8},
    {"qint32", "QInt32Storage", 4, ElementType::int32},
    {"quint4x2", "QUInt4x2Storage", 1, ElementType::uint4},
    {"quint2x4", "QUInt2x4Storage", 1, ElementType::uint2},
}};

}  // namespace

const ScalarType* scalar_type_named(std::string_view name) {
  for (const ScalarType& type : scalar_types) {
    if (type.name == name) {
      return &type;
    }
  }
  return nullptr;
}

const ScalarType* type_of_storage(const Node& persistent) {
  const std::string_view name = persistent.argument(1).text;
  if (name == "UntypedStorage" || name == "_UntypedStorage") {
    return scalar_type_named("uint8");
  }
  for (const ScalarType& type : scalar_types) {
    if (!name.empty() && type.storage_class == name) {
      return &type;
    }
  }
  return nullptr;
}

}  // namespace zeropoint::io::pytorch
