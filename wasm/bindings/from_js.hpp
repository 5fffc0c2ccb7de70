#pragma once

#include <emscripten/val.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fields/options.hpp"
#include "keys.hpp"

// Reads JavaScript values, and options by their tables of fields. Tensors arrive as
// {shape, values}; src/tensors.ts flattens them.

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

Shape shape_from(const val& lengths);
/// A flat position, from itself or from one index per axis.
std::size_t position_from(const val& index, const Shape& shape);

template <class T>
Tensor<T> tensor_from(const val& tensor) {
  return {shape_from(tensor[key("shape")]), vector_from<T>(tensor[key("values")])};
}

/// The dtype of an Int8Array, a Uint8Array and so on; nothing for any other array.
std::optional<DType> storage_from(const val& array);

/// The rule that `like` names, or else `fallback`.
Rule rule_from(const val& options, const Rule& fallback = default_rule());
Params params_from(const val& options);
QuantizedTensor codes_from(Params params, Shape shape, const val& codes);
QuantizedTensor quantized_from(const val& tensor);
Tensor<std::int32_t> accumulators_from(const val& tensor);

// Each reads a value that is set into a field. `name` is for messages.
void read(const val& value, const char* name, bool& field);
void read(const val& value, const char* name, int& field);
void read(const val& value, const char* name, std::int64_t& field);
void read(const val& value, const char* name, std::uint32_t& field);
void read(const val& value, const char* name, std::size_t& field);
void read(const val& value, const char* name, double& field);
void read(const val& value, const char* name, std::string& field);
void read(const val& value, const char* name, DType& field);
void read(const val& value, const char* name, Method& field);
void read(const val& value, const char* name, LayerKind& field);
void read(const val& value, const char* name, OneOrMany& field);
void read(const val& value, const char* name, Shape& field);
void read(const val& value, const char* name, std::vector<float>& field);
void read(const val& value, const char* name, std::vector<std::int32_t>& field);
void read(const val& value, const char* name, Params& field);
void read(const val& value, const char* name, QuantizedTensor& field);
/// Each side of a window, from one number for all, a pair for height and width, or one for each.
void read(const val& value, const char* name, std::span<std::size_t> field);

/// The position of a name among `names`, or an error that lists them.
std::size_t choice_from(const val& value, const char* name, std::span<const char* const> names);

template <class Options>
Options options_from(const val& object, Options options = {});

template <class T>
void read(const val& value, const char* name, T& field) {
  if constexpr (fields::is_optional<T>) {
    read(value, name, field.emplace(typename T::value_type{}));
  } else if constexpr (std::is_enum_v<T>) {
    field = static_cast<T>(choice_from(value, name, fields::names<T>));
  } else if constexpr (fields::HasTable<T>) {
    field = options_from<T>(value);
  } else if constexpr (!fields::List<T>) {
    field = tensor_from<typename decltype(field.values)::value_type>(value);
  } else if constexpr (std::is_convertible_v<T&, std::span<std::size_t>>) {
    read(value, name, std::span<std::size_t>(field));
  } else {
    field.resize(length_of(value));
    for (std::size_t position = 0; position < field.size(); ++position) {
      read(value[position], name, field[position]);
    }
  }
}

/// The value of an option, or an error if it is required and not set.
val option_of(const val& object, const char* name, bool is_required);

/// Overrides `options` with the fields that `object` sets. The caller reads the custom ones.
template <class Options>
Options options_from(const val& object, Options options) {
  fields::for_each_row<Options>([&](auto row) {
    using Type = typename decltype(row)::Type;
    auto& field = row.of(options);
    if constexpr (std::is_same_v<Type, Rule>) {
      field = rule_from(object, field);
    } else if constexpr (std::is_same_v<Type, std::optional<Rule>>) {
      field = rule_from(object, field.value_or(default_rule()));
    } else if constexpr (row.role == fields::Role::merged) {
      field = options_from(object, std::move(field));
    } else if constexpr (row.role == fields::Role::plain) {
      constexpr bool is_required = row.about.is_required;
      if (const val value = option_of(object, row.name, is_required); is_set(value)) {
        read(value, row.name, field);
      }
    }
  });
  fields::settle(options, [&](const char* name) { return is_set(object[key(name)]); });
  return options;
}

}  // namespace zeropoint::js
