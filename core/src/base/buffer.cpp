#include "base/buffer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace zeropoint {
namespace {

// In the order of the enum.
constexpr std::array<std::string_view, 7> kValueTypes = {"float64", "float32", "uint8", "int8",
                                                         "int16",   "int32",   "int64"};

}  // namespace

std::string_view base::type_name(ValueType type) {
  return kValueTypes.at(static_cast<std::size_t>(type));
}

std::optional<ValueType> base::value_type_named(std::string_view name) {
  const auto position =
      std::find(kValueTypes.begin(), kValueTypes.end(), name) - kValueTypes.begin();
  return position == std::ssize(kValueTypes) ? std::nullopt
                                             : std::optional(static_cast<ValueType>(position));
}

std::size_t base::size_of(ValueType type) {
  return Buffer{type}.visit([]<class T>(T* /*first*/) { return sizeof(T); });
}

bool base::holds(ValueType type, double number) {
  return is_float(type) || Buffer{type}.visit([number]<class T>(T* /*first*/) {
    using Limits = std::numeric_limits<T>;
    return number == std::floor(number) && number >= static_cast<double>(Limits::lowest()) &&
           number < static_cast<double>(Limits::max()) + 1;
  });
}

Buffer base::buffer_of(const AnyTensor& tensor) {
  const auto first = [](const auto& elements) -> const void* { return elements.data(); };
  return {static_cast<ValueType>(tensor.elements.index()),
          const_cast<void*>(std::visit(first, tensor.elements))};
}

AnyTensor base::zeros_of(ValueType type, Shape shape) {
  const std::size_t count = element_count(shape);
  return {std::move(shape), Buffer{type}.visit([count]<class T>(T* /*first*/) {
            return AnyTensor::Elements(std::vector<T>(count));
          })};
}

Differences base::differences(Buffer a, Buffer b, std::size_t size) {
  Differences found;
  for (std::size_t flat = 0; flat < size; ++flat) {
    if (a[flat] != b[flat] && !(std::isnan(a[flat]) && std::isnan(b[flat]))) {
      found.first = found.count++ == 0 ? flat : found.first;
    }
  }
  return found;
}

AnyTensor base::copy_of(Buffer buffer, Shape shape) {
  const std::size_t count = element_count(shape);
  return {std::move(shape), buffer.visit([count]<class T>(T* first) {
            return AnyTensor::Elements(std::vector<T>(first, first + count));
          })};
}

std::string_view AnyTensor::dtype() const { return type_name(buffer_of(*this).type); }

std::size_t AnyTensor::size() const {
  return std::visit([](const auto& all) { return all.size(); }, elements);
}

double AnyTensor::operator[](std::size_t flat) const { return buffer_of(*this)[flat]; }

}  // namespace zeropoint
