#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <zeropoint/dtype.hpp>
#include <zeropoint/error.hpp>
#include <zeropoint/numbers.hpp>
#include <zeropoint/tensor.hpp>

// Text for errors and steps. std::format is missing from the older compilers that we support, and
// it and iostreams would each outweigh the rest of the wasm module.

namespace zeropoint::inline base {

template <class T>
void append(std::string& text, const T& part) {
  if constexpr (std::is_floating_point_v<T>) {
    text += format_number(part);
  } else if constexpr (std::is_integral_v<T>) {
    text += std::to_string(part);
  } else if constexpr (std::is_same_v<T, Shape>) {
    text += format_shape(part);
  } else if constexpr (std::is_same_v<T, DType>) {
    text += name_of(part);
  } else if constexpr (std::is_same_v<T, Range>) {
    text += std::to_string(part.min) + " to " + std::to_string(part.max);
  } else {
    text += part;
  }
}

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(concat(parts...));
}

/// "1 scale", "3 scales".
inline std::string count_of(std::size_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

/// "a, b, c".
template <class Items, class Name>
std::string join(const Items& items, Name name, std::string_view separator = ", ") {
  std::string text;
  for (const auto& item : items) {
    text += text.empty() ? "" : separator;
    text += name(item);
  }
  return text;
}

/// "a, b, c and 5 more". One name is shown in place of "1 more".
template <class Names>
std::string join_some(const Names& names, std::size_t most_named = 3) {
  const std::size_t named = names.size() <= most_named + 1 ? names.size() : most_named;
  return join(std::span(names).first(named), [](const auto& name) { return name; }) +
         (named < names.size() ? concat(" and ", names.size() - named, " more") : "");
}

/// The entry of a table whose `name` is this, or an error that lists the valid names.
template <class Table>
const auto& find_named(const Table& table, std::string_view name, std::string_view what) {
  for (const auto& entry : table) {
    if (entry.name == name) {
      return entry;
    }
  }
  fail("unknown ", what, " \"", name, "\": the valid names are ",
       join(table, [](const auto& entry) { return entry.name; }));
}

/// Throws unless `size` elements fill `shape`.
inline void check_size(std::size_t size, const Shape& shape, std::string_view what) {
  if (size != element_count(shape)) {
    fail("the shape ", shape, " needs ", count_of(element_count(shape), "element"), ", but ", what,
         " has ", size);
  }
}

/// Returns the shape of a result. A few bytes of input can ask for any amount, so it has a limit.
inline Shape checked_result(Shape shape) {
  constexpr std::size_t kMostElements = std::size_t{1} << 31U;
  if (element_count(shape) > kMostElements) {
    fail("a result of shape ", shape, " is too large: the limit is ", kMostElements, " elements");
  }
  return shape;
}

/// Throws unless `flat` is a position within `shape`.
inline void check_position(std::size_t flat, const Shape& shape) {
  if (flat >= element_count(shape)) {
    fail("position ", flat, " is outside a tensor of shape ", shape, ", which has ",
         count_of(element_count(shape), "element"));
  }
}

}  // namespace zeropoint::inline base
