#pragma once

#include <emscripten/val.h>

namespace zeropoint::js {

using emscripten::val;

/// The JavaScript string for a literal. Making it anew for each property costs more than a small
/// call's own work.
const val& key(const char* literal);

}  // namespace zeropoint::js
