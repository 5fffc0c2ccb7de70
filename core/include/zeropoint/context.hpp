#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace zeropoint {

/// The kernels that this CPU can run, fastest first. The last is always "scalar".
std::vector<std::string_view> available_kernels();

struct ContextOptions {
  /// One of available_kernels(). Empty means $ZEROPOINT_KERNEL if that is set, else the fastest.
  std::string kernel = {};
  /// Threads for large calls, the caller's included. Every count gives the same bits.
  int threads = 1;
};

/// Owns the kernel choice, the thread pool and scratch memory. Use it from one thread at a time.
class Context {
 public:
  explicit Context(const ContextOptions& options = {});
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;
  ~Context();

  std::string_view kernel() const;
  int threads() const;

  /// The scratch memory that calls have needed so far.
  std::size_t scratch_bytes() const;

  /// Opaque outside the library.
  struct State;
  State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace zeropoint
