#pragma once

// Turns results into the dataclasses of _fields.py, by their tables of fields.

#include <string_view>

#include "annotations.hpp"
#include "arrays.hpp"
#include "fields/results.hpp"
#include "fields/rules.hpp"

namespace zeropoint::python {

/// A file's names need not be UTF-8.
nb::object text_to_python(std::string_view text);

/// Raises a rule's caveat as a warning, unless it is empty.
void warn(std::string_view caveat);

nb::object to_python(Params params);
nb::object to_python(QuantizedTensor tensor);
nb::object to_python(Steps steps);

/// Sets the custom fields of a table.
template <class T>
void set_custom(nb::dict& /*fields*/, T& /*value*/) {}
void set_custom(nb::dict& fields, ParsedTensor& parsed);
void set_custom(nb::dict& fields, AnyTensor& tensor);
void set_custom(nb::dict& fields, EncodedTensor& tensor);
void set_custom(nb::dict& fields, GraphNode& node);
void set_custom(nb::dict& fields, ModelTensor& tensor);
void set_custom(nb::dict& fields, ModelLayer& layer);

template <class T>
nb::object to_python(T value);  // NOLINT(performance-unnecessary-value-param): as below

template <class T>
void set_fields(nb::dict& fields, Tensor<T>& tensor) {
  fields["values"] = array_of(std::move(tensor.values), tensor.shape);
}

/// Moves arrays out of `value`.
template <fields::HasTable T>
void set_fields(nb::dict& fields, T& value) {
  fields::for_each_row<T>([&](auto row) {
    using Type = typename decltype(row)::Type;
    if constexpr (row.role == fields::Role::merged) {
      set_fields(fields, row.of(value));
    } else if constexpr (row.role == fields::Role::plain) {
      constexpr bool is_stored = std::is_member_object_pointer_v<decltype(row.access)>;
      if constexpr (is_stored && !std::is_same_v<T, AnyTensor>) {
        fields[row.name] = to_python(std::move(row.of(value)));
      } else {
        fields[row.name] = to_python(Type(row.of(value)));
      }
    }
  });
  set_custom(fields, value);
}

/// An instance of the dataclass `name`, which checks that it got each of its fields.
nb::object make_record(const char* name, const nb::dict& fields);

/// What is unset becomes None, and a list of numbers a tuple.
template <class T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a tensor among the Ts gives up its memory
nb::object to_python(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return nb::cast(value);
  } else if constexpr (std::is_enum_v<T>) {
    return text_to_python(fields::spelling_of(value));
  } else if constexpr (fields::Text<T>) {
    return text_to_python(value);
  } else if constexpr (fields::is_optional<T>) {
    return value ? to_python(std::move(*value)) : nb::none();
  } else if constexpr (fields::HasTable<T>) {
    nb::dict fields;
    set_fields(fields, value);
    return make_record(fields::Table<T>::name, fields);
  } else if constexpr (!fields::List<T>) {
    return array_of(std::move(value.values), value.shape);
  } else {
    nb::list list;
    for (auto& item : value) {
      list.append(to_python(std::move(item)));
    }
    if constexpr (std::is_arithmetic_v<typename T::value_type>) {
      return nb::tuple(list);
    } else {
      return list;
    }
  }
}

/// Gives a class a property for each plain row of a table. `get(self, row)` gives its value.
template <class Struct, class Class, class Get>
void define_rows(Class& scope, Get get) {
  fields::for_each_row<Struct>([&](auto row) {
    using Row = decltype(row);
    if constexpr (row.role == fields::Role::plain) {
      define_property(scope, row.name, result_annotation<Row>(),
                      [get](typename Class::Type& self) { return get(self, Row()); });
    }
  });
}

}  // namespace zeropoint::python
