#pragma once

// A *table* lists the fields of a struct that crosses to a front end, one *row* for each. The JSON
// writer, the flags, both sets of bindings and the writers of types visit the rows, so none of
// them names a field. Where a front end has released another spelling, it overrides that field
// itself.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace zeropoint::fields {

enum class Role : std::uint8_t {
  plain,
  merged,  ///< its own fields stand beside its parent's, with no object around them
  custom,  ///< each front end reads or writes it by hand
};

/// An option's flag on the command line.
struct Flag {
  bool exists = false;
  /// What the help calls the value. A switch has none.
  const char* value = "";
  /// Empty for a flag that another table declares.
  const char* help = "";
  /// That of --no-NAME, which an optional<bool> has too.
  const char* help_for_off = "";
};

/// All that a row says, but for where its value is.
struct About {
  /// In snake_case. JavaScript gets it in camelCase, and the command line with dashes.
  const char* name = "";
  /// As the struct spells it.
  const char* member = "";
  Role role = Role::plain;
  bool is_required = false;
  bool is_whole = false;
  const char* choices = nullptr;
  Flag flag = {};
};

/// `Access` is a pointer to a member, or a function of the struct for a value that is computed.
template <class Access>
struct Field {
  constexpr Field merged() const { return with(&About::role, Role::merged); }
  constexpr Field custom() const { return with(&About::role, Role::custom); }
  constexpr Field spelt(const char* name) const { return with(&About::name, name); }
  /// An option with no default.
  constexpr Field required() const { return with(&About::is_required, true); }
  /// A double that mostly holds an integer, which JSON then writes as one.
  constexpr Field whole() const { return with(&About::is_whole, true); }
  /// The values that a string can have, as "a|b".
  constexpr Field one_of(const char* choices) const { return with(&About::choices, choices); }
  constexpr Field flag(const char* value = "", const char* help = "", const char* off = "") const {
    return with(&About::flag, Flag{true, value, help, off});
  }

  template <class T>
  constexpr Field with(T About::* trait, T value) const {
    Field changed = *this;
    changed.about.*trait = value;
    return changed;
  }

  About about;
  Access access;
};

template <class Access>
constexpr Field<Access> field(const char* name, Access access) {
  return {{.name = name, .member = name}, access};
}

template <class Struct>
struct Table;

template <class T>
concept HasTable = requires { Table<T>::rows; };

/// A row as a type, so that a visitor can branch on it at compile time.
template <class Struct, std::size_t Position>
struct Row {
  static constexpr About about = std::get<Position>(Table<Struct>::rows).about;
  static constexpr auto access = std::get<Position>(Table<Struct>::rows).access;
  // Apart from `about`, these leave the help texts out of the wasm.
  static constexpr const char* name = about.name;
  static constexpr Role role = about.role;
  using Type = std::remove_cvref_t<std::invoke_result_t<decltype(access), const Struct&>>;

  template <class Object>
  static decltype(auto) of(Object& object) {
    return std::invoke(access, object);
  }
};

template <class Struct, class Visit>
void for_each_row(const Visit& visit) {
  [&]<std::size_t... Positions>(std::index_sequence<Positions...>) {
    (visit(Row<Struct, Positions>()), ...);
  }(std::make_index_sequence<std::tuple_size_v<decltype(Table<Struct>::rows)>>());
}

template <class Struct>
constexpr bool has_row(std::string_view name) {
  return std::apply([&](const auto&... rows) { return ((name == rows.about.name) || ...); },
                    Table<Struct>::rows);
}

/// Fills in the defaults that depend on what else was given, after a front end has read options.
/// `is_given` takes a row's name.
template <class Options, class IsGiven>
void settle(Options& /*options*/, const IsGiven& /*is_given*/) {}

/// The names of an enum's values, in order, where the library has no name_of() for it.
template <class Enum>
inline constexpr std::array<const char*, 0> names = {};

template <class Enum>
std::string_view spelling_of(Enum value) {
  if constexpr (names<Enum>.empty()) {
    return name_of(value);
  } else {
    return names<Enum>.at(static_cast<std::size_t>(value));
  }
}

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
concept Text = std::is_convertible_v<T, std::string_view>;

template <class T>
concept List = !Text<T> && requires(const T& list) { list.begin(); };

/// Whether a braced initializer has a place for each stored row, and for nothing after them.
template <class Struct, class... Stored>
constexpr bool is_complete() {
  return requires { Struct{std::declval<Stored>()...}; } &&
         !requires { Struct{std::declval<Stored>()..., {}}; };
}

template <class Struct, class... Stored, class Access, class... Rest>
constexpr bool is_complete(const Field<Access>& /*row*/, const Rest&... rest) {
  if constexpr (!std::is_aggregate_v<Struct>) {
    return true;
  } else if constexpr (std::is_member_object_pointer_v<Access>) {
    return is_complete<Struct, Stored..., std::invoke_result_t<Access, Struct&>>(rest...);
  } else {
    return is_complete<Struct, Stored...>(rest...);
  }
}

}  // namespace zeropoint::fields

/// Defines a struct's table. It does not compile unless it has each field, in the struct's order.
#define ZEROPOINT_TABLE(Struct, ...)                                                       \
  template <>                                                                              \
  struct Table<Struct> {                                                                   \
    using Self = Struct;                                                                   \
    static constexpr const char* name = #Struct;                                           \
    static constexpr auto rows = std::tuple(__VA_ARGS__);                                  \
  };                                                                                       \
  static_assert(std::apply([](const auto&... all) { return is_complete<Struct>(all...); }, \
                           Table<Struct>::rows),                                           \
                "the table of " #Struct " must have a row for each field, in order")

/// The row of a data member, or of a member function that takes no argument.
#define FIELD(member) field(#member, &Self::member)
