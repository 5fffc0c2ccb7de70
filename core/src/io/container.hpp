#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace zeropoint::io {

/// Replaces `length` bytes of a file, from `offset` on.
struct Splice {
  std::uint64_t offset = 0;
  std::size_t length = 0;
  std::string bytes = {};
};

/// The new content of storages, each as long as it was.
using ChangedStorages = std::map<std::size_t, std::string>;

/// The runs of bytes that a file keeps its tensors in, and the way to put changed ones back.
class Container {
 public:
  Container() = default;
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  virtual ~Container() = default;

  /// It does not touch the data, so that opening a file stays quick.
  virtual std::uint64_t storage_size(std::size_t storage) const = 0;

  /// Exactly storage_size() bytes, inflated or decoded if need be, that stay until the next call.
  virtual std::string_view storage(std::size_t storage) = 0;

  /// Some of those bytes, which lie within the storage.
  virtual std::string_view slice(std::size_t number, std::uint64_t first, std::uint64_t count) {
    return storage(number).substr(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
  }
  /// Splices that do not overlap, in any order.
  virtual std::vector<Splice> rewrite(const ChangedStorages& changed) = 0;
};

}  // namespace zeropoint::io
