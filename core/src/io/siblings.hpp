#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "io/reader.hpp"
#include "io/strings.hpp"

namespace zeropoint::io {

/// Finds the tensors that can be read by their names, in a format that has no graph to relate them.
class Siblings {
 public:
  explicit Siblings(const Contents& contents) : contents_(contents) {
    for (std::size_t i = 0; i < contents.placements.size(); ++i) {
      if (contents.placements[i].obstacle.empty()) {
        positions_.try_emplace(contents.description.tensors[i].name, i);
      } else {
        unreadable_.insert(contents.description.tensors[i].name);
      }
    }
  }

  std::optional<std::size_t> find(const std::string& name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }

  /// For one that a file may do without. Throws if it is there but cannot be read.
  std::optional<std::size_t> find_whole(const std::string& name) const {
    return unreadable_.contains(name) ? require(name) : find(name);
  }

  /// Throws if it is not there.
  std::size_t require(const std::string& name) const {
    const std::optional<std::size_t> found = find(name);
    if (!found) {
      fail("it needs ", quote(name), ", which is missing from this file, or cut short");
    }
    return *found;
  }

  /// The value of a tensor that holds just one.
  std::optional<double> number(const std::string& name) const {
    const std::optional<std::size_t> tensor = find(name);
    if (!tensor || element_count(contents_.description.tensors[*tensor].shape) != 1) {
      return std::nullopt;
    }
    return contents_.numbers(*tensor).front();
  }

  /// The same for a count or an axis.
  std::optional<int> small_integer(const std::string& name) const {
    const std::optional<double> value = number(name);
    const bool is_small = value && *value >= -64 && *value <= INT32_MAX;
    return is_small ? std::optional(static_cast<int>(*value)) : std::nullopt;
  }

 private:
  const Contents& contents_;
  std::map<std::string, std::size_t> positions_;
  std::set<std::string> unreadable_;
};

}  // namespace zeropoint::io
