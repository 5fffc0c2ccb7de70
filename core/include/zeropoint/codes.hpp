#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <zeropoint/dtype.hpp>

namespace zeropoint {

/// The C++ types that hold codes.
template <class T>
concept CodeStorage = std::is_same_v<T, std::uint8_t> || std::is_same_v<T, std::int8_t> ||
                      std::is_same_v<T, std::uint16_t> || std::is_same_v<T, std::int16_t> ||
                      std::is_same_v<T, std::int32_t>;

/// The dtype that spans the whole of T.
template <CodeStorage T>
constexpr DType dtype_of() {
  if constexpr (sizeof(T) == 1) {
    return std::is_signed_v<T> ? DType::int8 : DType::uint8;
  } else if constexpr (sizeof(T) == 2) {
    return std::is_signed_v<T> ? DType::int16 : DType::uint16;
  } else {
    return DType::int32;
  }
}

/// A view of codes in any storage type. A vector, an array or a span converts to it.
template <class Void>
class BasicCodeSpan {
  template <class Container>
  using Pointer = decltype(std::data(std::declval<Container&>()));
  template <class Container>
  using Element = std::remove_cv_t<std::remove_pointer_t<Pointer<Container>>>;

 public:
  /// Views `size` codes of `dtype`, held in its storage type.
  BasicCodeSpan(Void* data, std::size_t size, DType dtype)
      : data_(data), size_(size), storage_(storage_of(dtype)) {}

  /// Views the elements of a contiguous container.
  template <class Container>
    requires CodeStorage<Element<Container>> && std::is_convertible_v<Pointer<Container>, Void*>
  BasicCodeSpan(Container&& codes)  // NOLINT(bugprone-forwarding-reference-overload): constrained
      : BasicCodeSpan(std::data(codes), std::size(codes), dtype_of<Element<Container>>()) {}

  /// A writable view converts to a read-only one.
  operator BasicCodeSpan<const void>() const
    requires(!std::is_const_v<Void>)
  {
    return {data_, size_, storage_};
  }

  /// As in std::span.
  Void* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t size_bytes() const { return size_ * static_cast<std::size_t>(bits_of(storage_) / 8); }
  /// The type of the elements in memory.
  DType storage() const { return storage_; }

  /// Calls `function` with a pointer to the first code, in its real type.
  template <class Function>
  decltype(auto) visit(Function&& function) const {
    switch (storage_) {
      case DType::uint8: return function(as<std::uint8_t>());
      case DType::int8: return function(as<std::int8_t>());
      case DType::uint16: return function(as<std::uint16_t>());
      case DType::int16: return function(as<std::int16_t>());
      default: return function(as<std::int32_t>());
    }
  }

  /// Reads one code. Like std::span, it does not check the index.
  std::int32_t operator[](std::size_t index) const {
    return visit([index](auto* codes) -> std::int32_t { return codes[index]; });
  }

  /// Writes one code, checking neither the index nor the value.
  void set(std::size_t index, std::int32_t code) const
    requires(!std::is_const_v<Void>)
  {
    visit([=]<class T>(T* codes) { codes[index] = static_cast<T>(code); });
  }

  /// A part of the view. It does not check the bounds.
  BasicCodeSpan subspan(std::size_t offset, std::size_t count) const {
    return {visit([offset](auto* codes) -> Void* { return codes + offset; }), count, storage_};
  }

 private:
  template <class T>
  auto* as() const {
    return static_cast<std::conditional_t<std::is_const_v<Void>, const T, T>*>(data_);
  }

  Void* data_;
  std::size_t size_;
  DType storage_;
};

/// Codes to write, and codes to read.
using CodeSpan = BasicCodeSpan<void>;
using ConstCodeSpan = BasicCodeSpan<const void>;

}  // namespace zeropoint
