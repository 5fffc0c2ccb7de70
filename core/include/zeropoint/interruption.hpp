#pragma once

#include <functional>

namespace zeropoint {

/// While one lives, the library's calls on its thread call `check` between pieces of their work:
/// layers, blocks of a product, the rules of a diagnosis. An exception from it, other than an
/// Error, ends the call and reaches the caller. What the call was working with can be used again.
class Interruption {
 public:
  explicit Interruption(std::function<void()> check);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  /// Calls the check of this thread's newest Interruption, if it has one.
  static void poll();

 private:
  std::function<void()> check_;
  Interruption* outer_;
};

}  // namespace zeropoint
