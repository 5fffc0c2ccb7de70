#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include <zeropoint/model.hpp>

#include "io/container.hpp"

namespace zeropoint::io {

/// A model's file, which is in memory or is read slice by slice.
class File {
 public:
  File() = default;
  explicit File(FileBytes bytes) : bytes_(std::move(bytes)), slices_{bytes_.content.size()} {}
  explicit File(FileSlices slices) : slices_(std::move(slices)) {}

  std::uint64_t size() const { return slices_.size; }
  /// They stay until the next call. The error says that `what` is cut short.
  std::string_view read(std::uint64_t offset, std::uint64_t length, std::string_view what);
  /// Brings all of it into memory, for good.
  std::string_view whole();
  /// Hands over a stretch, in pieces that are not too large.
  void copy(std::uint64_t offset, std::uint64_t length, const Sink& write);

 private:
  const std::string& page(std::uint64_t number);

  FileBytes bytes_;
  FileSlices slices_;
  std::string last_read_;
  /// By number, the most recently used first.
  std::list<std::pair<std::uint64_t, std::string>> pages_;
};

/// Storages that are plain parts of the file, with no checksum over them.
class PlainContainer : public Container {
 public:
  explicit PlainContainer(File& file) : file_(file) {}
  explicit PlainContainer(std::string_view file) : in_memory_(FileBytes{file}), file_(in_memory_) {}

  /// Returns the storage's number; the same part gets the same one. The part lies within the file.
  std::size_t add(std::uint64_t offset, std::uint64_t size);
  std::size_t add(std::string_view part) {
    return add(part.empty() ? 0 : static_cast<std::uint64_t>(part.data() - file_.whole().data()),
               part.size());
  }

  std::uint64_t storage_size(std::size_t storage) const override { return parts_[storage].second; }
  std::string_view storage(std::size_t storage) override {
    return slice(storage, 0, storage_size(storage));
  }
  std::string_view slice(std::size_t storage, std::uint64_t first, std::uint64_t count) override {
    return file_.read(parts_[storage].first + first, count, "a tensor");
  }
  std::vector<Splice> rewrite(const ChangedStorages& changed) override;

 private:
  using Part = std::pair<std::uint64_t, std::uint64_t>;

  File in_memory_;
  File& file_;
  std::vector<Part> parts_;
  std::map<Part, std::size_t> numbers_;
};

}  // namespace zeropoint::io
