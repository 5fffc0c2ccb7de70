#include "base/thread_pool.hpp"

#include <utility>

namespace zeropoint::inline base {

ThreadPool::ThreadPool(std::size_t workers) {
  try {
    for (std::size_t worker = 1; kHasThreads && worker < workers; ++worker) {
      threads_.emplace_back([this, worker] { serve(worker); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  if (!kHasThreads) {
    return;
  }
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

// Waking a sleeping thread can take longer than a small layer does, so poll for a moment first.
template <class Condition>
void ThreadPool::wait_until(Condition condition) {
  constexpr int kPolls = 2000;
  for (int poll = 0; poll < kPolls; ++poll) {
    if (condition()) {
      return;
    }
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, condition);
}

void ThreadPool::share(const Job& job) {
  {
    const std::lock_guard lock(mutex_);
    job_ = job;
    next_task_ = 0;
    busy_threads_ = threads_.size();
    ++generation_;
  }
  changed_.notify_all();
  take_tasks(0);
  wait_until([this] { return busy_threads_ == 0; });
  if (error_) {
    std::rethrow_exception(std::exchange(error_, nullptr));
  }
}

void ThreadPool::serve(std::size_t worker) {
  for (std::size_t served = 0;; ++served) {
    wait_until([&] { return stopping_ || generation_ != served; });
    if (stopping_) {
      return;
    }
    take_tasks(worker);
    const std::lock_guard lock(mutex_);
    if (--busy_threads_ == 0) {
      changed_.notify_all();
    }
  }
}

void ThreadPool::take_tasks(std::size_t worker) {
  try {
    for (std::size_t task = next_task_++; task < job_.count; task = next_task_++) {
      Interruption::poll();
      job_.call(job_.function, task, worker);
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    error_ = std::current_exception();
    next_task_ = job_.count;
  }
}

}  // namespace zeropoint::inline base
