#pragma once

#include <string>
#include <zeropoint/model.hpp>

#include "base/message.hpp"

namespace zeropoint::model::exports {

/// Gathers small pieces of text, and hands them to a sink in large ones.
class TextOutput {
 public:
  explicit TextOutput(const Sink& sink) : sink_(sink) {}

  template <class... Parts>
  void write(const Parts&... parts) {
    (append(pending_, parts), ...);
    if (pending_.size() >= piece_bytes) {
      flush();
    }
  }

  void flush() {
    sink_(pending_);
    pending_.clear();
  }

 private:
  static constexpr std::size_t piece_bytes = std::size_t{1} << 16U;

  const Sink& sink_;
  std::string pending_;
};

}  // namespace zeropoint::model::exports
