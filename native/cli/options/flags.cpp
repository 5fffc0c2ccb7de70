#include "options/flags.hpp"

#include <algorithm>
#include <set>
#include <string>

namespace zeropoint::cli {

std::string_view flag_for(std::string_view field, std::string_view prefix) {
  static std::set<std::string> flags;
  std::string flag = std::string(prefix).append(field);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return *flags.insert(std::move(flag)).first;
}

}  // namespace zeropoint::cli
