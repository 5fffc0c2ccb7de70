#pragma once

#include <emscripten/val.h>

namespace zeropoint::js {

using emscripten::val;

/// The JavaScript name, in camelCase, for a literal in snake_case. Making the string anew for each
/// property would cost more than a small call's own work.
const val& key(const char* literal);

}  // namespace zeropoint::js
