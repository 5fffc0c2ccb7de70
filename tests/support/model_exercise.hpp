#pragma once

#include <string>
#include <zeropoint/error.hpp>

namespace zeropoint::test {

/// Whether `action` gets by without an Error. Any other exception is a fault, and passes through.
template <class Action>
bool succeeds(const Action& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Opens a file, and reads, runs, audits, exports and edits all that it can. Returns whether it
/// opened.
bool exercise_model(const std::string& file);

}  // namespace zeropoint::test
