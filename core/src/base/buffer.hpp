#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <zeropoint/any_tensor.hpp>
#include <zeropoint/dtype.hpp>

namespace zeropoint::inline base {

/// The alternatives of AnyTensor::Elements, in their order.
enum class ValueType : std::uint8_t { float64, float32, uint8, int8, int16, int32, int64 };

std::string_view type_name(ValueType type);
/// The type that holds a dtype of this name, if any does.
std::optional<ValueType> value_type_named(std::string_view name);
std::size_t size_of(ValueType type);

inline bool is_float(ValueType type) { return type <= ValueType::float32; }
inline bool is_byte(ValueType type) { return type == ValueType::uint8 || type == ValueType::int8; }

/// For a type of codes.
inline DType dtype_of(ValueType type) {
  return type == ValueType::uint8   ? DType::uint8
         : type == ValueType::int8  ? DType::int8
         : type == ValueType::int16 ? DType::int16
                                    : DType::int32;
}

/// What, XORed with a byte of this type, makes its codes count from 0.
inline std::uint8_t flip_of(ValueType type) { return type == ValueType::int8 ? 0x80 : 0; }

/// Whether `number` is one of the type's values. Any number rounds to a float.
bool holds(ValueType type, double number);

/// Elements of any type, in memory that belongs to another.
struct Buffer {
  template <class Function>
  decltype(auto) visit(Function&& function) const {
    switch (type) {
      case ValueType::float64: return function(static_cast<double*>(data));
      case ValueType::float32: return function(static_cast<float*>(data));
      case ValueType::uint8: return function(static_cast<std::uint8_t*>(data));
      case ValueType::int8: return function(static_cast<std::int8_t*>(data));
      case ValueType::int16: return function(static_cast<std::int16_t*>(data));
      case ValueType::int32: return function(static_cast<std::int32_t*>(data));
      default: return function(static_cast<std::int64_t*>(data));
    }
  }

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }

  /// The elements from this one on.
  Buffer from(std::size_t flat) const {
    return {type, visit([flat](auto* first) -> void* { return first + flat; })};
  }

  double operator[](std::size_t flat) const {
    return visit([flat](const auto* first) { return static_cast<double>(first[flat]); });
  }

  /// The type must hold the number.
  void set(std::size_t flat, double number) const {
    visit([=]<class T>(T* first) {
      if constexpr (std::is_same_v<T, std::int64_t>) {
        // As a double, the greatest int64 is one more than that.
        first[flat] = number >= 0x1p63 ? INT64_MAX : static_cast<T>(number);
      } else {
        first[flat] = static_cast<T>(number);
      }
    });
  }

  ValueType type = ValueType::float32;
  void* data = nullptr;
};

/// A view for reading, or for writing if `tensor` is not const.
Buffer buffer_of(const AnyTensor& tensor);

AnyTensor zeros_of(ValueType type, Shape shape);

/// Where two lists of this length differ. NaN equals NaN here.
struct Differences {
  std::size_t count = 0;
  std::size_t first = 0;
};
Differences differences(Buffer a, Buffer b, std::size_t size);

/// Copies the elements of a tensor of this shape.
AnyTensor copy_of(Buffer buffer, Shape shape);

}  // namespace zeropoint::inline base
