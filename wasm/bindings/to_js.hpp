#pragma once

#include <emscripten/val.h>

#include <span>
#include <string>
#include <vector>

#include "fields/options.hpp"
#include "fields/results.hpp"
#include "fields/rules.hpp"
#include "keys.hpp"

// Turns results into plain JavaScript objects, by their tables of fields.

namespace zeropoint::js {

/// A view of wasm memory, which is good only until the next allocation.
template <class T>
val view_of(std::span<T> values) {
  return val(emscripten::typed_memory_view(values.size(), values.data()));
}

/// Copies a view into `out`, or into a typed array of its own where there is no `out`.
val copy_out(const val& view, const val& out);

template <class Values>
val typed_array(const Values& values, const val& out = val::undefined()) {
  return copy_out(view_of(std::span(values.data(), values.size())), out);
}

/// An ordinary array of numbers, in one bulk copy.
template <class Values>
val plain_array(const Values& values) {
  return val::global("Array").call<val>("from", view_of(std::span(values.data(), values.size())));
}

val text_to_js(std::string_view text);

/// Sets the custom fields of a table.
template <class T>
void set_custom(val& /*object*/, const T& /*value*/) {}
void set_custom(val& object, const Params& params);
void set_custom(val& object, const QuantizedTensor& tensor, const val& out = val::undefined());
void set_custom(val& object, const ParsedTensor& parsed);
void set_custom(val& object, const AnyTensor& tensor);
void set_custom(val& object, const EncodedTensor& tensor);
void set_custom(val& object, const GraphNode& node);
void set_custom(val& object, const ModelTensor& tensor);

template <class T>
val to_js(const T& value);

template <class T>
void set_fields(val& object, const Tensor<T>& tensor) {
  object.set(key("shape"), plain_array(tensor.shape));
  object.set(key("values"), typed_array(tensor.values));
}

/// Out of line, since the first view's download would grow by its code for every row.
void set_field(val& object, const char* name, const val& value);

/// Sets all but the custom fields.
template <fields::HasTable T>
void set_fields(val& object, const T& value) {
  fields::for_each_row<T>([&](auto row) {
    if constexpr (row.role == fields::Role::merged) {
      set_fields(object, row.of(value));
      set_custom(object, row.of(value));
    } else if constexpr (row.role == fields::Role::plain) {
      set_field(object, row.name, to_js(row.of(value)));
    }
  });
}

/// What is unset becomes null.
template <class T>
val to_js(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return val(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return val(static_cast<double>(value));
  } else if constexpr (std::is_enum_v<T>) {
    return text_to_js(fields::spelling_of(value));
  } else if constexpr (fields::Text<T>) {
    return text_to_js(value);
  } else if constexpr (fields::is_optional<T>) {
    return value ? to_js(*value) : val::null();
  } else if constexpr (!fields::List<T>) {
    val object = val::object();
    set_fields(object, value);
    set_custom(object, value);
    return object;
  } else if constexpr (std::is_arithmetic_v<typename T::value_type>) {
    return plain_array(value);
  } else {
    val list = val::array();
    unsigned position = 0;
    for (const auto& item : value) {
      list.set(position++, to_js(item));
    }
    return list;
  }
}

}  // namespace zeropoint::js
