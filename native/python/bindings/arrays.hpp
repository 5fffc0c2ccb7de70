#pragma once

// NumPy arrays, in and out.

#include <nanobind/ndarray.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>
#include <zeropoint/any_tensor.hpp>
#include <zeropoint/codes.hpp>
#include <zeropoint/tensor.hpp>

#include "define.hpp"

namespace zeropoint::python {

/// A caller's numbers in row-major order. An array that already lies so is not copied. Make and
/// destroy it with the GIL; reading it needs none.
class Array {
 public:
  explicit Array(nb::handle given, const char* name = "the data");

  const Shape& shape() const { return shape_; }
  std::size_t size() const { return size_; }
  /// The caller's memory.
  std::span<const std::byte> bytes() const;
  /// Gives flat data the shape of the option `shape`, if that is set.
  void reshape(nb::handle shape);

  /// Nothing unless the elements are of a type that holds codes.
  std::optional<ConstCodeSpan> codes() const;
  /// Elements of another type are rounded into a copy, which this keeps.
  std::span<const float> floats();

  template <class T>
  Tensor<T> tensor() const {
    return visit([&]<class Stored>(const Stored* first) {
      Tensor<T> tensor{shape_, std::vector<T>(size_)};
      std::transform(first, first + size_, tensor.values.begin(),
                     [](Stored value) { return static_cast<T>(value); });
      return tensor;
    });
  }

  /// Throws for a value that int32 does not hold.
  Tensor<std::int32_t> int32s() const;
  /// In its own type.
  AnyTensor any_tensor() const;

 private:
  template <class Function>
  std::invoke_result_t<Function, const float*> visit(const Function& function) const {
    if (!view_.is_valid()) {
      return function(&number_);
    }
    if (view_.dtype() == nb::dtype<float>()) {
      return function(static_cast<const float*>(view_.data()));
    }
    if (const std::optional<ConstCodeSpan> integers = codes()) {
      return integers->visit(function);
    }
    if (view_.dtype() == nb::dtype<std::int64_t>()) {
      return function(static_cast<const std::int64_t*>(view_.data()));
    }
    return function(static_cast<const double*>(view_.data()));
  }

  bool take(nb::handle array);

  /// Unset for a plain number.
  nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu> view_;
  double number_ = 0;
  Shape shape_;
  std::size_t size_ = 1;
  std::vector<float> rounded_;
};

/// A view that keeps `owner` alive. It is read-only where T is const.
template <class T>
nb::object array_over(T* first, const Shape& shape, nb::handle owner) {
  return nb::ndarray<nb::numpy, T>(first, shape.size(), shape.data(), owner).cast();
}

/// Hands the values over to NumPy without a copy.
template <class Element, class T>
nb::object array_as(std::vector<T> values, const Shape& shape) {
  using Values = std::vector<T>;
  auto kept = std::make_unique<Values>(std::move(values));
  kept->reserve(1);  // NumPy takes a null pointer for a request to allocate.
  Element* const first = kept->data();
  const nb::capsule owner(kept.release(),
                          [](void* each) noexcept { delete static_cast<Values*>(each); });
  return array_over(first, shape, owner);
}

template <class T>
nb::object array_of(std::vector<T> values, const Shape& shape) {
  return array_as<T>(std::move(values), shape);
}

template <class T>
nb::object array_of(std::vector<T> values) {
  const Shape shape = {values.size()};
  return array_of(std::move(values), shape);
}

/// Where a result goes: the caller's `out` array, which must fit, or else new memory.
class Output {
 public:
  Output(nb::handle out, const Shape& shape, nb::dlpack::dtype dtype);

  void* data() const { return data_; }
  /// What keeps the memory alive.
  const nb::object& owner() const { return owner_; }

  template <class T>
  std::span<T> span(std::size_t size) const {
    return {static_cast<T*>(data_), size};
  }

  /// `out` itself, or a new array.
  template <class T>
  nb::object array(const Shape& shape) const {
    return given_.is_valid() ? nb::borrow(given_)
                             : array_over(static_cast<T*>(data_), shape, owner_);
  }

 private:
  nb::handle given_;
  nb::object owner_;
  void* data_ = nullptr;
};

std::span<const std::byte> bytes_of(ConstCodeSpan codes);

/// A kernel may read a value again after it has written its neighbours.
void check_apart(std::span<const std::byte> input, std::span<const std::byte> out);

nb::dlpack::dtype numpy_type_of(DType dtype);

}  // namespace zeropoint::python
