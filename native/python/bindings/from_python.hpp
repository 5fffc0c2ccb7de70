#pragma once

// Reads Python values, and keyword options by their tables of fields.

#include <array>
#include <span>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "fields/options.hpp"

namespace zeropoint::python {

inline bool is_set(nb::handle value) { return value.is_valid() && !value.is_none(); }

[[noreturn]] void refuse(nb::handle value, const char* name, const char* rule);

// Each reads a value that is set into a field. `name` is for messages.
void read(nb::handle value, const char* name, bool& field);
void read(nb::handle value, const char* name, double& field);
void read(nb::handle value, const char* name, std::string& field);
void read(nb::handle value, const char* name, DType& field);
void read(nb::handle value, const char* name, Method& field);
void read(nb::handle value, const char* name, LayerKind& field);
void read(nb::handle value, const char* name, OneOrMany& field);
void read(nb::handle value, const char* name, std::vector<float>& field);
void read(nb::handle value, const char* name, std::vector<std::int32_t>& field);
void read(nb::handle value, const char* name, Params& field);
void read(nb::handle value, const char* name, QuantizedTensor& field);
/// Each side of a window, from one number for all, a pair for height and width, or one for each.
void read_sides(nb::handle value, const char* name, std::span<std::size_t> field);

std::int64_t whole_from(nb::handle value, const char* name, double min, double max);

/// The position of a name among `names`, or an error that lists them.
std::size_t choice_from(nb::handle value, const char* name, std::span<const char* const> names);

/// The items of a list, a tuple or any other iterable but text.
nb::list items_of(nb::handle value, const char* name);

/// A flat position, from itself or from one index per axis. A negative one counts from the end.
std::size_t position_from(nb::handle index, const Shape& shape);

/// Keyword arguments, or a dict of options. One that is None counts as left out.
class Options {
 public:
  explicit Options(nb::handle dict, const char* name = "the options");

  bool has(std::string_view name) const;
  /// The value of an option, which is not valid if it was left out.
  nb::handle take(const char* name);

  /// Makes an option that was taken count as left out from here on.
  void forget(std::string_view name);

  template <class T>
  T take_or(const char* name, T fallback);

  /// The rule that `like` names, or else `fallback`.
  Rule rule(const Rule& fallback = default_rule());

  /// Overrides `options` with the fields that are given. The caller takes the custom ones.
  template <class Struct>
  Struct fill(Struct options = {});

  /// Refuses any option that was not taken, since ignoring it would change a result.
  void finish() const;

  /// Both in one, for a call that takes nothing else.
  template <class Struct>
  Struct only(Struct options = {}) {
    options = fill(std::move(options));
    finish();
    return options;
  }

 private:
  struct Given {
    std::string_view name;
    nb::handle value;
    bool is_taken;
  };

  // More than any call takes. Fixed arrays keep a call on one value quick.
  static constexpr std::size_t kMost = 48;
  std::array<Given, kMost> given_;
  std::size_t given_count_ = 0;
  std::array<const char*, kMost> known_;
  std::size_t known_count_ = 0;
  /// Reading one value may run code that changes the caller's dict.
  nb::object kept_;
};

template <class T>
void read(nb::handle value, const char* name, T& field) {
  if constexpr (fields::is_optional<T>) {
    read(value, name, field.emplace(typename T::value_type{}));
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    field = static_cast<T>(whole_from(value, name, static_cast<double>(Limits::min()),
                                      static_cast<double>(Limits::max())));
  } else if constexpr (std::is_enum_v<T>) {
    field = static_cast<T>(choice_from(value, name, fields::names<T>));
  } else if constexpr (fields::HasTable<T>) {
    field = Options(value, name).only<T>();
  } else if constexpr (!fields::List<T>) {
    field = Array(value, name).tensor<typename decltype(field.values)::value_type>();
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    read_sides(value, name, field);
  } else {
    field.clear();
    for (const nb::handle item : items_of(value, name)) {
      read(item, name, field.emplace_back());
    }
  }
}

template <class T>
T value_from(nb::handle value, const char* name) {
  T field{};
  read(value, name, field);
  return field;
}

template <class T>
T Options::take_or(const char* name, T fallback) {
  if (const nb::handle value = take(name)) {
    read(value, name, fallback);
  }
  return fallback;
}

template <class Struct>
Struct Options::fill(Struct options) {
  fields::for_each_row<Struct>([&](auto row) {
    using Type = typename decltype(row)::Type;
    auto& field = row.of(options);
    if constexpr (std::is_same_v<Type, Rule>) {
      field = rule(field);
    } else if constexpr (std::is_same_v<Type, std::optional<Rule>>) {
      field = rule(field.value_or(default_rule()));
    } else if constexpr (row.role == fields::Role::merged) {
      field = fill(std::move(field));
    } else if constexpr (row.role == fields::Role::plain) {
      if (const nb::handle value = take(row.name)) {
        read(value, row.name, field);
      } else if (row.about.is_required) {
        throw Error(std::string("the option ") + row.name + " is missing");
      }
    }
  });
  fields::settle(options, [&](const char* name) { return has(name); });
  return options;
}

}  // namespace zeropoint::python
