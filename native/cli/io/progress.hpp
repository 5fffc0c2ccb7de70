#pragma once

#include <chrono>
#include <string>

namespace zeropoint::cli {

/// Shows on standard error how far long work has come: in place on a terminal, and otherwise in a
/// line now and then. Short work shows nothing.
class ProgressLine {
 public:
  explicit ProgressLine(std::string work) : work_(std::move(work)) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void operator()(double fraction);

 private:
  using Clock = std::chrono::steady_clock;

  std::string work_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace zeropoint::cli
