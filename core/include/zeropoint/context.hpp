#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace zeropoint {

/// The kernels that this CPU can run, fastest first. The last is always "scalar".
std::vector<std::string_view> available_kernels();

/// How a Context runs.
struct ContextOptions {
  /// One of available_kernels(). Empty means $ZEROPOINT_KERNEL if that is set, else the fastest.
  std::string kernel = {};
  /// Threads for large calls, the caller's included. Every count gives the same bits.
  int threads = 1;
};

/// Owns the kernel choice, the thread pool and scratch memory. Use it from one thread at a time.
class Context {
 public:
  /// Throws for a kernel that this CPU cannot run.
  explicit Context(const ContextOptions& options = {});
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;
  ~Context();

  /// What it runs with.
  std::string_view kernel() const;
  int threads() const;

  /// The scratch memory that calls have needed so far.
  std::size_t scratch_bytes() const;

  /// Opaque outside the library.
  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace zeropoint
