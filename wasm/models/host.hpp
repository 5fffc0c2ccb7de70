#pragma once

// What the readers need from JavaScript: files, inflation, and somewhere to write and report.

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <zeropoint/model.hpp>

#include "keys.hpp"

namespace zeropoint::js {

/// `host` has the functions `inflate`, `openExternal` and `progress`, and the options `packing`.
OpenOptions open_options_from(const val& host);

/// `read` fills a view from an offset on.
FileSlices slices_from(double size, const val& read);

std::function<void(double)> progress_from(const val& callback);

/// Hands output to a JavaScript function, in views that are good only during the call.
class Writer {
 public:
  explicit Writer(val callback) : callback_(std::move(callback)) {}

  Sink sink() {
    return [this](std::string_view piece) { write(piece); };
  }
  void flush();

 private:
  void write(std::string_view piece);

  val callback_;
  /// Small pieces wait here, since each call into JavaScript has a price.
  std::string waiting_;
};

}  // namespace zeropoint::js
