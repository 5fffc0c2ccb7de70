#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace zeropoint::model {

/// Finds tensors or layers by name.
class NameIndex {
 public:
  /// Returns the name as it is kept: valid UTF-8, and with "#2" and so on if it was taken.
  std::string add(std::string_view name, std::size_t position);

  /// Another name for a position, unless it is taken.
  void add_alias(std::string name, std::size_t position);

  /// The error for an unknown name lists those that are close to it.
  std::size_t find(std::string_view name, std::string_view noun) const;

 private:
  std::map<std::string, std::size_t, std::less<>> positions_;
  std::map<std::string, std::size_t> uses_;
};

}  // namespace zeropoint::model
