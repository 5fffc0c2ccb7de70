#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/model.hpp>

#include "io/container.hpp"
#include "io/zip/zip_directory.hpp"

namespace zeropoint::io::zip {

/// A ZIP archive whose entries, stored or deflated, are the storages. An entry's checksum is
/// verified when it is first read.
class ZipArchive : public Container {
 public:
  /// Reads the central directory alone.
  ZipArchive(std::string_view file, const OpenOptions& options);

  const std::vector<ZipEntry>& entries() const { return directory_.entries; }
  std::optional<std::size_t> find(std::string_view name) const;

  /// A copy of a pickle, a header or code, within the limit on metadata.
  std::string read_metadata(std::size_t entry);

  /// At least the first `count` bytes of an entry that has as many, as storage() gives them.
  std::string_view start_of(std::size_t entry, std::size_t count);

  std::uint64_t storage_size(std::size_t entry) const override { return entries()[entry].size; }
  std::string_view storage(std::size_t entry) override;
  std::vector<Splice> rewrite(const ChangedStorages& changed) override;

 private:
  std::string_view file_;
  const OpenOptions& options_;
  ZipDirectory directory_;
  std::map<std::string_view, std::size_t> by_name_;
  std::vector<bool> is_verified_;
  std::optional<std::size_t> inflated_entry_;
  std::string inflated_;
};

}  // namespace zeropoint::io::zip
