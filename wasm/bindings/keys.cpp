#include "keys.hpp"

#include <unordered_map>

namespace zeropoint::js {

const val& key(const char* literal) {
  static std::unordered_map<const char*, val> keys;
  return keys.try_emplace(literal, literal).first->second;
}

}  // namespace zeropoint::js
