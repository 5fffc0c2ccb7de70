#include "io/zip/zip_directory.hpp"

#include <algorithm>
#include <initializer_list>

#include "io/bytes.hpp"
#include "io/limits.hpp"

// Offsets within records are those of PKWARE's APPNOTE, section 4.3.

namespace zeropoint::io::zip {
namespace {

constexpr std::size_t kEndSize = 22;
constexpr std::size_t kLocatorSize = 20;
constexpr std::size_t kCentralSize = 46;
constexpr std::size_t kLocalSize = 30;
/// Stands in a 32-bit field whose value is in a ZIP64 record.
constexpr std::uint64_t kWidened = 0xFFFFFFFF;

/// A record of fixed size that starts with a signature.
class Record {
 public:
  Record(std::string_view file, std::uint64_t offset, std::size_t size, std::string_view signature,
         std::string_view what)
      : bytes_(part_of(file, offset, size, what)), offset_(static_cast<std::size_t>(offset)) {
    if (!bytes_.starts_with(signature)) {
      fail("the archive is damaged: ", what, " is not at offset ", offset);
    }
  }

  ZipField field(std::size_t at, std::size_t size) const {
    return {offset_ + at, size, little_endian(bytes_.substr(at, size))};
  }

  std::size_t length(std::size_t at) const { return static_cast<std::size_t>(field(at, 2).value); }

 private:
  std::string_view bytes_;
  std::size_t offset_;
};

/// The 64-bit fields of the ZIP64 block among the extra data.
std::vector<ZipField> wide_fields(std::string_view file, std::size_t offset, std::size_t length) {
  const std::string_view extra = part_of(file, offset, length, "an entry's extra data");
  std::vector<ZipField> fields;
  for (std::size_t at = 0; at + 4 <= extra.size();) {
    const bool is_zip64 = little_endian(extra.substr(at, 2)) == 1;
    const auto size = static_cast<std::size_t>(little_endian(extra.substr(at + 2, 2)));
    const std::size_t end = std::min(at + 4 + size, extra.size());
    for (at += 4; is_zip64 && at + 8 <= end; at += 8) {
      fields.push_back({offset + at, 8, little_endian(extra.substr(at, 8))});
    }
    at = end;
  }
  return fields;
}

/// Reads one record of the central directory, and moves `offset` past it.
ZipEntry take_entry(std::string_view file, std::uint64_t& offset) {
  const Record record(file, offset, kCentralSize, "PK\x01\x02", "a directory entry");
  const std::size_t name_offset = static_cast<std::size_t>(offset) + kCentralSize;
  ZipField size = record.field(24, 4);
  ZipEntry entry{.name = part_of(file, name_offset, record.length(28), "an entry's name"),
                 .flags = record.field(8, 2),
                 .method = record.field(10, 2),
                 .checksum = record.field(16, 4),
                 .stored_size = record.field(20, 4),
                 .header_offset = record.field(42, 4)};
  const std::vector<ZipField> wide =
      wide_fields(file, name_offset + entry.name.size(), record.length(30));
  std::size_t taken = 0;
  for (ZipField* field : {&size, &entry.stored_size, &entry.header_offset}) {
    if (field->value == kWidened && taken < wide.size()) {
      *field = wide[taken++];
    }
  }
  entry.size = size.value;
  offset += kCentralSize + entry.name.size() + record.length(30) + record.length(32);
  return entry;
}

std::size_t find_end(std::string_view file) {
  const std::size_t searched = std::min<std::size_t>(file.size(), kEndSize + 0xFFFF);
  const std::size_t start = file.size() - searched;
  const std::size_t found = searched < kEndSize
                                ? std::string_view::npos
                                : file.substr(start).rfind("PK\x05\x06", searched - kEndSize);
  if (found == std::string_view::npos) {
    fail("the file is cut short: it starts as a ZIP archive, but lacks the directory at its end");
  }
  return start + found;
}

/// Adds the fields of the descriptor that a streaming writer puts after the data.
void add_descriptor(std::string_view file, std::size_t offset, const ZipEntry& entry,
                    ZipLocalEntry& local) {
  offset += file.substr(offset).starts_with("PK\x07\x08") ? 4 : 0;
  const Record descriptor(file, offset, 20, "", "an entry's descriptor");
  const bool is_wide = descriptor.field(4, 8).value == entry.stored_size.value &&
                       descriptor.field(12, 8).value == entry.size;
  local.checksums.push_back(descriptor.field(0, 4));
  local.stored_sizes.push_back(descriptor.field(4, is_wide ? 8 : 4));
}

}  // namespace

ZipDirectory read_zip_directory(std::string_view file) {
  const std::size_t end_offset = find_end(file);
  const Record end(file, end_offset, kEndSize, "PK\x05\x06", "the directory's end");
  ZipDirectory directory;
  std::uint64_t count = end.field(10, 2).value;
  std::uint64_t offset = end.field(16, 4).value;
  if (offset != kWidened) {
    directory.trailer_offsets.push_back(end.field(16, 4));
  }
  if (end_offset >= kLocatorSize &&
      file.substr(end_offset - kLocatorSize).starts_with("PK\x06\x07")) {
    const ZipField place =
        Record(file, end_offset - kLocatorSize, kLocatorSize, "", "").field(8, 8);
    const Record wide_end(file, place.value, 56, "PK\x06\x06", "the ZIP64 directory's end");
    count = wide_end.field(32, 8).value;
    offset = wide_end.field(48, 8).value;
    directory.trailer_offsets.push_back(place);
    directory.trailer_offsets.push_back(wide_end.field(48, 8));
  }
  if (count > max_items) {
    fail("the archive has ", count, " entries, and the limit is ", max_items);
  }
  while (directory.entries.size() < count) {
    directory.entries.push_back(take_entry(file, offset));
  }
  return directory;
}

ZipLocalEntry read_local_entry(std::string_view file, const ZipEntry& entry) {
  const std::string what = "the entry " + quote(entry.name);
  const Record header(file, entry.header_offset.value, kLocalSize, "PK\x03\x04", what);
  const std::size_t extra_offset =
      static_cast<std::size_t>(entry.header_offset.value) + kLocalSize + header.length(26);
  const std::vector<ZipField> wide = wide_fields(file, extra_offset, header.length(28));
  const std::size_t data_offset = extra_offset + header.length(28);

  ZipLocalEntry local;
  local.data = part_of(file, data_offset, entry.stored_size.value, what);
  local.method = header.field(8, 2);
  const bool has_descriptor = (entry.flags.value & 8U) != 0;
  if (has_descriptor) {
    add_descriptor(file, data_offset + local.data.size(), entry, local);
  }
  if (!has_descriptor || header.field(14, 4).value != 0) {
    local.checksums.push_back(header.field(14, 4));
  }
  if (header.field(18, 4).value == entry.stored_size.value) {
    local.stored_sizes.push_back(header.field(18, 4));
  }
  if (wide.size() >= 2 && wide[1].value == entry.stored_size.value) {
    local.stored_sizes.push_back(wide[1]);
  }
  return local;
}

}  // namespace zeropoint::io::zip
