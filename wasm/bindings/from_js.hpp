#pragma once

#include <emscripten/val.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>
#include <zeropoint/zeropoint.hpp>

#include "keys.hpp"

// Reads the objects of src/types.ts. Tensors arrive as {shape, values}; src/tensors.ts flattens
// them.

namespace zeropoint::js {

inline bool is_set(const val& value) { return !value.isUndefined() && !value.isNull(); }

std::size_t length_of(const val& array);

/// One bulk copy, which also converts between number types.
template <class T>
void copy_in(const val& array, std::span<T> target) {
  val(emscripten::typed_memory_view(target.size(), target.data())).call<void>("set", array);
}

template <class T>
std::vector<T> vector_from(const val& array) {
  std::vector<T> values(is_set(array) ? length_of(array) : 0);
  if (!values.empty()) {
    copy_in<T>(array, values);
  }
  return values;
}

/// Memory for data on its way in or out of a fast call, which std::vector would first fill.
template <class T>
class Staging {
 public:
  explicit Staging(std::size_t size) : data_(new T[size]), size_(size) {}
  explicit Staging(const val& array) : Staging(length_of(array)) { copy_in(array, span()); }

  std::span<T> span() const { return {data_.get(), size_}; }

 private:
  std::unique_ptr<T[]> data_;
  std::size_t size_;
};

double number_from(const val& value, const char* name);
std::size_t count_from(const val& value, const char* name);
int int_from(const val& value, const char* name);
std::string text_from(const val& value, const char* name);
bool flag_of(const val& options, const char* name);
OneOrMany numbers_of(const val& options, const char* name, double fallback);

Shape shape_from(const val& lengths);
/// A flat position, from itself or from one index per axis.
std::size_t position_from(const val& index, const Shape& shape);

template <class T>
Tensor<T> tensor_from(const val& tensor) {
  return {shape_from(tensor[key("shape")]), vector_from<T>(tensor[key("values")])};
}

/// The dtype of an Int8Array, a Uint8Array and so on; nothing for any other array.
std::optional<DType> storage_from(const val& array);

Rule rule_from(const val& options);
Params params_from(const val& options);
QuantizedTensor codes_from(Params params, Shape shape, const val& codes);
QuantizedTensor quantized_from(const val& tensor);
Tensor<std::int32_t> accumulators_from(const val& tensor);
CalibrationOptions calibration_from(const val& options);
DynamicOptions dynamic_from(const val& options);
RequantizeOptions requantize_from(const val& options);
LayerOptions layer_from(const val& options);
ConvGeometry geometry_from(const val& options);
FloatLayer float_layer_from(const val& layer);

}  // namespace zeropoint::js
