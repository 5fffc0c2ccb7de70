#pragma once

// The flags of a struct of options, declared and read by its table of fields.

#include <string_view>
#include <vector>

#include "arguments.hpp"
#include "command.hpp"
#include "fields/options.hpp"
#include "io/values.hpp"

namespace zeropoint::cli {

/// "--zero-point" for "zero_point". The text lasts as long as the program.
std::string_view flag_for(std::string_view field, std::string_view prefix = "--");

/// The flags that a table declares, for the help and the parser.
template <class Options>
std::vector<Option> flags_of() {
  std::vector<Option> flags;
  fields::for_each_row<Options>([&](auto row) {
    constexpr fields::Flag flag = row.about.flag;
    if (*flag.help != 0) {
      flags.push_back({flag_for(row.name), flag.value, flag.help});
    }
    if (*flag.help_for_off != 0) {
      flags.push_back({flag_for(row.name, "--no-"), "", flag.help_for_off});
    }
  });
  return flags;
}

/// The value of a flag that was given.
template <class T>
T read_flag(Arguments& arguments, std::string_view flag) {
  if constexpr (fields::is_optional<T>) {
    return read_flag<typename T::value_type>(arguments, flag);
  } else if constexpr (std::is_same_v<T, bool>) {
    return true;
  } else if constexpr (std::is_same_v<T, DType>) {
    return arguments.dtype(flag, {});
  } else if constexpr (std::is_same_v<T, Method>) {
    return parse_method(arguments.text(flag));
  } else if constexpr (std::is_enum_v<T>) {
    std::string choices;
    for (std::size_t number = 0; number < fields::names<T>.size(); ++number) {
      if (arguments.text(flag) == fields::names<T>[number]) {
        return static_cast<T>(number);
      }
      choices.append(number == 0 ? "" : ", ").append(fields::names<T>[number]);
    }
    throw Error(std::string(flag) + " must be one of " + choices);
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (arguments.text(flag).empty()) {
      throw Error(std::string(flag) + " needs a name");
    }
    return arguments.text(flag);
  } else {
    const Tensor<double> numbers = arguments.tensor(flag);
    return naming(flag, [&] { return numbers_as<T>(numbers); });
  }
}

/// Overrides `options` with those of the table's flags that were given.
template <class Options>
Options read_flags(Arguments& arguments, Options options = {}) {
  fields::for_each_row<Options>([&](auto row) {
    using Type = typename decltype(row)::Type;
    if constexpr (row.about.flag.exists) {
      const std::string_view flag = flag_for(row.name);
      if (arguments.has(flag)) {
        row.of(options) = read_flag<Type>(arguments, flag);
      }
      if constexpr (std::is_same_v<Type, std::optional<bool>>) {
        if (const std::string_view off = flag_for(row.name, "--no-"); arguments.has(flag)) {
          arguments.refuse({off}, "contradicts " + std::string(flag));
        } else if (arguments.has(off)) {
          row.of(options) = false;
        }
      }
    }
  });
  fields::settle(options, [&](const char* name) { return arguments.has(flag_for(name)); });
  return options;
}

}  // namespace zeropoint::cli
