#pragma once

// The TypeScript type that to_js.hpp makes of a C++ type, and the one that from_js.hpp takes for
// it.

#include <string>

#include "fields/catalogue.hpp"

namespace zeropoint::typescript {

/// "a" | "b"
template <class Enum>
std::string union_of() {
  return fields::quoted_names<Enum>(" | ");
}

template <class T>
std::string result_type() {
  if constexpr (std::is_same_v<T, bool>) {
    return "boolean";
  } else if constexpr (std::is_arithmetic_v<T>) {
    return "number";
  } else if constexpr (std::is_enum_v<T>) {
    return union_of<T>();
  } else if constexpr (fields::Text<T>) {
    return "string";
  } else if constexpr (fields::is_optional<T>) {
    return result_type<typename T::value_type>() + " | null";
  } else if constexpr (fields::List<T>) {
    const std::string item = result_type<typename T::value_type>();
    return (item.find(' ') == std::string::npos ? item : "(" + item + ")") + "[]";
  } else if constexpr (fields::HasTable<T>) {
    return fields::Table<T>::name;
  } else if constexpr (std::is_same_v<T, Tensor<float>>) {
    return "Tensor<Float32Array>";
  } else if constexpr (std::is_same_v<T, Tensor<double>>) {
    return "Tensor<Float64Array>";
  } else {
    static_assert(std::is_same_v<T, Tensor<std::int32_t>>);
    return "Tensor<Int32Array>";
  }
}

template <class T>
std::string option_type() {
  if constexpr (fields::is_optional<T>) {
    return option_type<typename T::value_type>();
  } else if constexpr (std::is_same_v<T, DType>) {
    return "DType | (string & {})";  // PyTorch's spellings are read too
  } else if constexpr (std::is_same_v<T, Params>) {
    return "ParamsOptions";
  } else if constexpr (std::is_same_v<T, Rule>) {
    return "RuleOptions";
  } else if constexpr (std::is_same_v<T, Tensor<float>> || std::is_same_v<T, Tensor<double>>) {
    return "TensorLike";
  } else if constexpr (std::is_same_v<T, OneOrMany>) {
    return "OneOrMany";
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return "Sides";
  } else if constexpr (fields::is_number_list<T>) {
    return "ArrayLike<number>";
  } else if constexpr (fields::List<T>) {
    return "readonly " + option_type<typename T::value_type>() + "[]";
  } else {
    return result_type<T>();
  }
}

}  // namespace zeropoint::typescript
