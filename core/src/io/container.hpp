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
  std::size_t offset = 0;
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

  /// Splices that do not overlap, in any order.
  virtual std::vector<Splice> rewrite(const ChangedStorages& changed) = 0;
};

/// Storages that are plain parts of the file, with no checksum over them.
class PlainContainer : public Container {
 public:
  explicit PlainContainer(std::string_view file) : file_(file) {}

  /// Returns the storage's number; the same part gets the same one. `part` lies within the file.
  std::size_t add(std::string_view part);

  std::uint64_t storage_size(std::size_t storage) const override { return parts_[storage].size(); }
  std::string_view storage(std::size_t storage) override { return parts_[storage]; }
  std::vector<Splice> rewrite(const ChangedStorages& changed) override;

 private:
  std::string_view file_;
  std::vector<std::string_view> parts_;
  std::map<std::pair<const char*, std::size_t>, std::size_t> numbers_;
};

}  // namespace zeropoint::io
