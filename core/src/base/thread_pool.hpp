#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>
#include <zeropoint/interruption.hpp>

namespace zeropoint::inline base {

#ifdef __EMSCRIPTEN__
constexpr bool kHasThreads = false;
#else
constexpr bool kHasThreads = true;
#endif

/// Persistent threads that share out numbered tasks. The calling thread works too, as worker 0.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t workers);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::size_t workers() const { return threads_.size() + 1; }

  /// Calls function(task, worker) for every task below `count`, and returns when all are done.
  template <class Function>
  void run(std::size_t count, const Function& function) {
    if (!kHasThreads || count <= 1 || threads_.empty()) {
      for (std::size_t task = 0; task < count; ++task) {
        Interruption::poll();
        function(task, 0);
      }
      return;
    }
    const auto call = [](const void* erased, std::size_t task, std::size_t worker) {
      (*static_cast<const Function*>(erased))(task, worker);
    };
    share({call, &function, count});
  }

 private:
  struct Job {
    void (*call)(const void* function, std::size_t task, std::size_t worker);
    const void* function;
    std::size_t count;
  };

  void share(const Job& job);
  void serve(std::size_t worker);
  void take_tasks(std::size_t worker);
  void stop();

  template <class Condition>
  void wait_until(Condition condition);

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Job job_{};
  std::exception_ptr error_;
  std::atomic<std::size_t> generation_ = 0;
  std::atomic<std::size_t> next_task_ = 0;
  std::atomic<std::size_t> busy_threads_ = 0;
  std::atomic<bool> stopping_ = false;
};

}  // namespace zeropoint::inline base
