#pragma once

#include <zeropoint/any_tensor.hpp>

#include "from_js.hpp"

namespace zeropoint::js {

/// A typed array keeps its type, and any other numbers have none.
inline AnyTensor any_tensor_from(const val& given) {
  const val values = given[key("values")];
  AnyTensor tensor{.shape = shape_from(given[key("shape")]),
                   .name = text_from(given[key("name")], "name")};
  if (const val params = given[key("params")]; is_set(params)) {
    tensor.params = params_from(params);
  }
  const std::optional<DType> dtype = storage_from(values);
  if (values.instanceof(val::global("Float32Array"))) {
    tensor.elements = vector_from<float>(values);
  } else if (dtype == DType::uint8) {
    tensor.elements = vector_from<std::uint8_t>(values);
  } else if (dtype == DType::int8) {
    tensor.elements = vector_from<std::int8_t>(values);
  } else if (dtype) {
    tensor.elements = vector_from<std::int32_t>(values);
  } else {
    tensor.elements = vector_from<double>(values);
  }
  return tensor;
}

}  // namespace zeropoint::js
