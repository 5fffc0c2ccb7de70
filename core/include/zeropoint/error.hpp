#pragma once

#include <stdexcept>

namespace zeropoint {

/// Bad input. The message names the value and the rule that it breaks.
class Error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace zeropoint
