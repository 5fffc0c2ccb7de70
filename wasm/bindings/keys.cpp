#include "keys.hpp"

#include <unordered_map>

#include "camel_case.hpp"

namespace zeropoint::js {

const val& key(const char* literal) {
  static std::unordered_map<const char*, val> keys;
  const auto found = keys.find(literal);
  return found != keys.end() ? found->second
                             : keys.emplace(literal, val(camel_case(literal))).first->second;
}

}  // namespace zeropoint::js
