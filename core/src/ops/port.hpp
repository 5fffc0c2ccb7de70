#pragma once

// A *port* is a computation as data, for other hardware: the name of a formula, its *switches* and
// its constants. model/export/c_functions.cpp has each formula in C.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <vector>
#include <zeropoint/any_tensor.hpp>
#include <zeropoint/rule.hpp>

namespace zeropoint::ops {

struct Port {
  /// A float stays one, and any integer becomes an int32.
  template <class T>
    requires std::is_arithmetic_v<T>
  void add(std::string name, T number) {
    using Held = std::conditional_t<std::is_floating_point_v<T>, T, std::int32_t>;
    constants.push_back({{}, std::vector{static_cast<Held>(number)}, {}, std::move(name)});
  }

  template <class T>
  void add(std::string name, std::vector<T> list) {
    constants.push_back({{list.size()}, std::move(list), {}, std::move(name)});
  }

  /// The output's zero point and clamp.
  void add_output(std::int32_t zero_point, Range range) {
    add("output_zero_point", zero_point);
    add("output_min", range.min);
    add("output_max", range.max);
  }

  void switch_on(std::string name, bool is_on = true) {
    if (is_on) {
      switches.insert(std::move(name));
    }
  }

  /// Given by the caller: a layer is then to rescale in integers, with multipliers this wide.
  std::optional<int> multiplier_bits = {};

  /// Empty where there is no formula.
  std::string kind = {};
  std::set<std::string> switches = {};
  std::vector<AnyTensor> constants = {};
  /// The positions of the operands that it reads as it runs.
  std::vector<std::size_t> operands = {0};
};

}  // namespace zeropoint::ops
