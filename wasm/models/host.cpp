#include "host.hpp"

#include <cstdint>
#include <memory>

#include "from_js.hpp"
#include "guarded.hpp"
#include "read_tensor.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{1} << 20U;

val bytes_view(std::string_view bytes) {
  return view_of(std::span(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()));
}

/// Callbacks return their errors, as the bindings do, so that only C++ exceptions unwind C++.
val checked_result(val result) {
  if (result.instanceof(val::global("Error"))) {
    throw Error(result[key("message")].as<std::string>());
  }
  return result;
}

/// Room for a file, which JavaScript fills through bytes_of.
val allocate_file(double size) {
  if (size >= 0x1p31) {
    throw std::bad_alloc();
  }
  const auto room = std::make_shared<const Staging<char>>(static_cast<std::size_t>(size));
  return val(FileBytes{{room->span().data(), room->span().size()}, room});
}

val bytes_of(const FileBytes& file) { return bytes_view(file.content); }

}  // namespace

OpenOptions open_options_from(const val& host) {
  return {
      .inflate =
          [host](std::string_view deflated, std::span<char> inflated) {
            checked_result(host.call<val>("inflate", bytes_view(deflated),
                                          bytes_view({inflated.data(), inflated.size()})));
          },
      .open_external =
          [host](std::string_view name) {
            return checked_result(host.call<val>("openExternal", to_js(name))).as<FileBytes>();
          },
      .on_progress = progress_from(host[key("progress")]),
      .packing = options_from<PackingOptions>(host[key("packing")]),
  };
}

FileSlices slices_from(double size, const val& read) {
  return {static_cast<std::uint64_t>(size),
          [function = val(read)](std::uint64_t offset, std::span<char> slice) mutable {
            checked_result(
                function(static_cast<double>(offset), bytes_view({slice.data(), slice.size()})));
          }};
}

std::function<void(double)> progress_from(const val& callback) {
  return
      [function = val(callback)](double fraction) mutable { checked_result(function(fraction)); };
}

void Writer::write(std::string_view piece) {
  while (!piece.empty()) {
    const std::string_view part = piece.substr(0, kPieceBytes - waiting_.size());
    waiting_ += part;
    piece.remove_prefix(part.size());
    if (waiting_.size() == kPieceBytes) {
      flush();
    }
  }
}

void Writer::flush() {
  if (!waiting_.empty()) {
    checked_result(callback_(bytes_view(waiting_)));
    waiting_.clear();
  }
}

EMSCRIPTEN_BINDINGS(host) {
  emscripten::class_<FileBytes>("FileBytes");
  expose<allocate_file>("allocateFile");
  expose<bytes_of>("bytesOf");
  expose<read_tensor_bytes>("readTensor");
}

}  // namespace zeropoint::js
