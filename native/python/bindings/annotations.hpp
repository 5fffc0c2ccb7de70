#pragma once

// The Python type that to_python.hpp makes of a C++ type, and the one that from_python.hpp takes
// for it.

#include <string>

#include "fields/catalogue.hpp"

namespace zeropoint::python {

template <class T>
std::string result_type() {
  if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else if constexpr (std::is_arithmetic_v<T>) {
    return std::is_integral_v<T> ? "int" : "float";
  } else if constexpr (std::is_enum_v<T>) {
    return "Literal[" + fields::quoted_names<T>(", ") + "]";
  } else if constexpr (fields::Text<T>) {
    return "str";
  } else if constexpr (fields::is_optional<T>) {
    return result_type<typename T::value_type>() + " | None";
  } else if constexpr (std::is_same_v<T, Steps>) {
    return "Steps";
  } else if constexpr (std::is_same_v<T, ConvGeometry>) {
    return "Geometry";
  } else if constexpr (fields::List<T>) {
    const std::string item = result_type<typename T::value_type>();
    return std::is_arithmetic_v<typename T::value_type> ? "tuple[" + item + ", ...]"
                                                        : "list[" + item + "]";
  } else if constexpr (fields::HasTable<T>) {
    return fields::Table<T>::name;
  } else if constexpr (std::is_same_v<T, Tensor<float>>) {
    return "NDArray[numpy.float32]";
  } else if constexpr (std::is_same_v<T, Tensor<double>>) {
    return "NDArray[numpy.float64]";
  } else {
    static_assert(std::is_same_v<T, Tensor<std::int32_t>>);
    return "NDArray[numpy.int32]";
  }
}

template <class T>
std::string option_type() {
  if constexpr (fields::is_optional<T>) {
    return option_type<typename T::value_type>();
  } else if constexpr (std::is_same_v<T, DType>) {
    return "DTypeLike";
  } else if constexpr (std::is_same_v<T, Params>) {
    return "ParamsLike";
  } else if constexpr (std::is_same_v<T, QuantizedTensor>) {
    return "QuantizedLike";
  } else if constexpr (std::is_same_v<T, Tensor<float>> || std::is_same_v<T, Tensor<double>> ||
                       fields::is_number_list<T>) {
    return "TensorLike";
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return "int | Sequence[int]";
  } else if constexpr (fields::List<T>) {
    return "Sequence[" + option_type<typename T::value_type>() + "]";
  } else {
    return result_type<T>();
  }
}

template <class Row>
std::string result_annotation() {
  if constexpr (Row::about.choices != nullptr) {
    return "Literal[" + fields::quoted_choices(Row::about.choices, ", ") + "]";
  } else {
    return result_type<typename Row::Type>();
  }
}

}  // namespace zeropoint::python
