#pragma once

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <exception>
#include <new>
#include <stdexcept>
#include <string>

#include "keys.hpp"

namespace zeropoint::js {

constexpr const char* kNoMemory = "out of memory: the data is too large for WebAssembly's 2 GB";

inline val error(const std::string& message) { return val::global("Error").new_(message); }

template <auto Function>
struct Guarded;

/// Returns an Error for JavaScript to throw. Throwing from in here would skip the code that
/// restores the wasm stack.
template <class... Arguments, val (*Function)(Arguments...)>
struct Guarded<Function> {
  static val call(Arguments... arguments) {
    try {
      return Function(arguments...);
    } catch (const std::bad_alloc&) {
      return error(kNoMemory);
    } catch (const std::length_error&) {
      return error(kNoMemory);
    } catch (const std::exception& exception) {
      return error(exception.what());
    }
  }
};

template <auto Function>
void expose(const char* name) {
  emscripten::function(name, &Guarded<Function>::call);
}

}  // namespace zeropoint::js
