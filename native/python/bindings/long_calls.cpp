#include "long_calls.hpp"

#include <chrono>
#include <deque>

#include "from_python.hpp"

namespace zeropoint::python {
namespace {

constexpr std::chrono::milliseconds kBetweenSignalChecks(50);

struct Contexts {
  Context& lend() {
    if (lent == all.size()) {
      all.emplace_back();
    }
    return all[lent++];
  }

  std::deque<Context> all;
  std::size_t lent = 0;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it starts empty
thread_local Contexts contexts;

}  // namespace

LentContext::LentContext() : context_(contexts.lend()) {}

LentContext::~LentContext() { --contexts.lent; }

std::function<void()> signal_check() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()]() mutable {
    if (Clock::now() - last > kBetweenSignalChecks) {
      const nb::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0) {
        throw nb::python_error();
      }
      last = Clock::now();
    }
  };
}

Turns::Turn::Turn(Turns& turns) : turns_(turns) {
  if (turns.holder_ == std::this_thread::get_id()) {
    throw Error("this object is in the middle of a call, so its callback cannot use it");
  }
  while (!turns.mutex_.try_lock_for(kBetweenSignalChecks)) {
    Interruption::poll();
  }
  turns.holder_ = std::this_thread::get_id();
}

Turns::Turn::~Turn() {
  turns_.holder_ = std::thread::id();
  turns_.mutex_.unlock();
}

std::function<void(double)> progress_from(nb::handle callback) {
  const bool is_given = is_set(callback);
  if (is_given && PyCallable_Check(callback.ptr()) == 0) {
    refuse(callback, "on_progress", "a function");
  }
  return [callback, is_given, told = -1.0](double fraction) mutable {
    Interruption::poll();
    if (is_given && (fraction >= told + 0.01 || (fraction == 1 && told < 1))) {
      told = fraction;
      const nb::gil_scoped_acquire gil;
      callback(fraction);
    }
  };
}

}  // namespace zeropoint::python
