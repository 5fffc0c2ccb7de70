#pragma once

#include <emscripten/val.h>

#include <unordered_map>

namespace zeropoint::js {

using emscripten::val;

/// The JavaScript string for a literal. Making it anew for each property costs more than a small
/// call's own work.
inline const val& key(const char* literal) {
  static std::unordered_map<const char*, val> keys;
  return keys.try_emplace(literal, literal).first->second;
}

}  // namespace zeropoint::js
