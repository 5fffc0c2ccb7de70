#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace zeropoint::io::zip {

/// A little-endian number in the file, and where it is.
struct ZipField {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::uint64_t value = 0;
};

struct ZipEntry {
  std::string_view name;
  /// Once inflated.
  std::uint64_t size = 0;
  /// These are fields of its record in the central directory.
  ZipField flags;
  ZipField method;
  ZipField checksum;
  ZipField stored_size;
  ZipField header_offset;
};

struct ZipDirectory {
  std::vector<ZipEntry> entries;
  /// The fields at the end of the file that hold offsets into it.
  std::vector<ZipField> trailer_offsets;
};

/// An entry's local header and what follows it.
struct ZipLocalEntry {
  std::string_view data;
  /// Copies of the central directory's fields, in the header or in a descriptor after the data.
  ZipField method;
  std::vector<ZipField> checksums;
  std::vector<ZipField> stored_sizes;
};

inline bool is_zip(std::string_view file) {
  return file.starts_with("PK\x03\x04") || file.starts_with("PK\x05\x06");
}

/// Throws for an archive that is cut short or damaged.
ZipDirectory read_zip_directory(std::string_view file);

ZipLocalEntry read_local_entry(std::string_view file, const ZipEntry& entry);

}  // namespace zeropoint::io::zip
