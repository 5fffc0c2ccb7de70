#pragma once

// Runs the core without the GIL, so that other threads go on and Ctrl-C still ends the call.

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <zeropoint/context.hpp>
#include <zeropoint/interruption.hpp>

#include "define.hpp"

namespace zeropoint::python {

/// Lends one of this thread's contexts. A callback that calls the package again gets another.
class LentContext {
 public:
  LentContext();
  LentContext(const LentContext&) = delete;
  LentContext& operator=(const LentContext&) = delete;
  ~LentContext();

  Context& get() { return context_; }

 private:
  Context& context_;
};

/// Lets Python's signal handlers run now and then. What they raise ends the call.
std::function<void()> signal_check();

/// `work` may take a Context, and must touch no Python object.
template <class Work>
auto with_context(const Work& work) {
  if constexpr (std::is_invocable_v<Work, Context&>) {
    return work(LentContext().get());
  } else {
    return work();
  }
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  const Interruption interruption(signal_check());
  return with_context(work);
}

/// The same for one pass over `size` values. Getting the GIL back can take longer than a short one.
template <class Work>
auto without_gil_if_large(std::size_t size, const Work& work) {
  constexpr std::size_t kLeastLarge = std::size_t{1} << 18U;
  return size < kLeastLarge ? with_context(work) : without_gil(work);
}

/// Lets threads take turns with an object of the core, which serves one at a time.
class Turns {
 public:
  template <class Work>
  auto take(const Work& work) {
    return without_gil([&] {
      const Turn turn(*this);
      return with_context(work);
    });
  }

 private:
  class Turn {
   public:
    explicit Turn(Turns& turns);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    Turns& turns_;
  };

  std::timed_mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

/// Calls a Python function, or None, from work without the GIL: at most once for each hundredth.
/// It does not keep the function alive.
std::function<void(double)> progress_from(nb::handle callback);

}  // namespace zeropoint::python
