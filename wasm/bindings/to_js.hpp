#pragma once

#include <emscripten/val.h>

#include <span>
#include <string>
#include <vector>
#include <zeropoint/zeropoint.hpp>

#include "keys.hpp"

// Builds the plain objects of src/types.ts.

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

val to_js(std::string_view text);
val to_js(const Params& params);
val to_js(const QuantizedTensor& tensor, const val& out = val::undefined());
val to_js(const Quantity& quantity);
val to_js(const Step& step);
val to_js(const Trace& trace);
val to_js(const Variant& variant);
val to_js(const Slip& slip);
val to_js(const SlipResult& result);
val to_js(const Refusal& refusal);
val to_js(const Diagnosis& diagnosis);
val to_js(const ErrorStatistics& statistics);
val to_js(const LayerReport& report);
val to_js(const Rule& rule);

template <class T>
val to_js(const Tensor<T>& tensor) {
  val object = val::object();
  object.set(key("shape"), plain_array(tensor.shape));
  object.set(key("values"), typed_array(tensor.values));
  return object;
}

/// An array of objects, for short lists.
template <class Items>
val list_of(const Items& items) {
  val list = val::array();
  for (const auto& item : items) {
    list.call<void>("push", to_js(item));
  }
  return list;
}

}  // namespace zeropoint::js
