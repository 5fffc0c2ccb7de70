#include "io/progress.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "io/files.hpp"

namespace zeropoint::cli {
namespace {

constexpr const char* kClearLine = "\r\033[K";

bool is_terminal() { return isatty(STDERR_FILENO) == 1; }

}  // namespace

ProgressLine::~ProgressLine() {
  if (shown_ != start_ && is_terminal()) {
    static_cast<void>(std::fputs(kClearLine, stderr));
  }
}

void ProgressLine::operator()(double fraction) {
  static const bool is_in_place = is_terminal();
  const Clock::time_point now = Clock::now();
  if (now - shown_ < std::chrono::milliseconds(is_in_place ? 250 : 5000) || fraction <= 0) {
    return;
  }
  shown_ = now;
  const double left = std::chrono::duration<double>(now - start_).count() * (1 / fraction - 1);
  const std::string line = work_ + ": " + std::to_string(static_cast<int>(100 * fraction)) +
                           "%, about " + std::to_string(std::llround(left)) + " s left";
  if (is_in_place) {
    static_cast<void>(std::fputs((kClearLine + line).c_str(), stderr));
  } else {
    write_standard_error(line);
  }
}

}  // namespace zeropoint::cli
