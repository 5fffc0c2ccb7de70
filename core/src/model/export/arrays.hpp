#pragma once

// An *export* is a list of named *arrays*, with a *group* of them for each layer, which a *writer*
// lays out in one file format. *Golden vectors* are an input with the exact sums and outputs that
// it gives, for checking a port.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>
#include <zeropoint/tensor.hpp>

#include "io/elements.hpp"

namespace zeropoint::model::exports {

enum class Origin : std::uint8_t { other, stored_without_scale, dequantized };

struct Array {
  /// What follows the name of its group, such as ".weight".
  std::string suffix;
  io::ElementType type;
  Shape shape;
  /// What it is, in a few words.
  std::string about;
  /// The elements, little-endian, each in whole bytes. A model's tensors are read only now.
  std::function<std::string()> read;
  Origin origin = Origin::other;
};

/// A length or a switch that follows from the arrays, and that C code needs as it compiles.
struct Macro {
  std::string suffix;
  std::int64_t value;
};

/// The arrays of one layer, or of one tensor.
struct Group {
  std::string name;
  /// Lines that describe it, for the formats that have room for them.
  std::vector<std::string> comments = {};
  std::vector<Array> arrays = {};
  std::vector<Macro> macros = {};
};

using Groups = std::vector<Group>;

/// The bytes that one element takes in Array::read.
inline std::size_t width_of(io::ElementType type) { return (io::traits_of(type).bits + 7) / 8; }

std::uint64_t byte_count(const Array& array);

/// The type that a tensor's dtype names.
io::ElementType element_type_of(std::string_view dtype);

/// Takes integers, float32 or float64.
void append_element(std::string& bytes, double number, io::ElementType type);

template <class Numbers>
std::string bytes_of(const Numbers& numbers, io::ElementType type) {
  if constexpr (std::is_same_v<Numbers, std::vector<float>>) {
    if (type == io::ElementType::float32) {
      // Every target that the kernels support is little-endian.
      return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float)};
    }
  }
  std::string bytes;
  bytes.reserve(numbers.size() * width_of(type));
  for (const auto number : numbers) {
    append_element(bytes, static_cast<double>(number), type);
  }
  return bytes;
}

template <class Numbers>
Array array_of(std::string suffix, io::ElementType type, Shape shape, const Numbers& numbers,
               std::string about) {
  return {std::move(suffix), type, std::move(shape), std::move(about),
          [bytes = bytes_of(numbers, type)] { return bytes; }};
}

template <class Numbers>
Array list_of(std::string suffix, io::ElementType type, const Numbers& numbers, std::string about) {
  return array_of(std::move(suffix), type, {numbers.size()}, numbers, std::move(about));
}

Array scalar_of(std::string suffix, io::ElementType type, double number, std::string about);

/// The same values as float32, for a format that lacks the array's type.
Array as_float32(Array array);

/// The elements of an array, read once.
class Elements {
 public:
  explicit Elements(const Array& array);

  std::size_t size() const { return bytes_.size() / width_; }

  /// Its bits; those of a signed integer are extended to all 64.
  std::uint64_t bits(std::size_t flat) const;
  double number(std::size_t flat) const;

  /// An integer exactly, and a float in digits that give the same double.
  std::string text(std::size_t flat) const;

 private:
  std::string bytes_;
  io::ElementType type_;
  char kind_;
  std::size_t width_;
};

}  // namespace zeropoint::model::exports
