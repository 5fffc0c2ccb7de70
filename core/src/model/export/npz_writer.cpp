// A ZIP archive of stored .npy files. A group's comments are those of its first entry.

#include "io/bytes.hpp"
#include "io/npy/npy_header.hpp"
#include "io/zip/crc32.hpp"
#include "model/export/names.hpp"
#include "model/export/writers.hpp"

namespace zeropoint::model::exports {
namespace {

// The highest value of each field announces ZIP64.
constexpr std::uint64_t max_archive_bytes = 0xFFFFFFFE;
constexpr std::size_t max_short = 0xFFFE;

struct Entry {
  const Array* array;
  std::string name;
  std::string comment;
  std::string npy_header;
};

std::vector<Entry> entries_of(const Groups& groups) {
  std::vector<Entry> entries;
  for (const Group& group : groups) {
    std::string comment = join(group.comments, comment_text, "\n").substr(0, max_short);
    for (const Array& array : group.arrays) {
      const io::npy::NpyHeader header{.kind = io::traits_of(array.type).kind,
                                      .item_size = width_of(array.type),
                                      .shape = array.shape};
      entries.push_back(
          {&array, group.name + array.suffix + ".npy", comment, io::npy::write_npy_header(header)});
      comment.clear();
    }
  }
  return entries;
}

void check_limits(const std::vector<Entry>& entries) {
  constexpr std::size_t record_bytes = 30 + 46;
  std::uint64_t total = 0;
  for (const Entry& entry : entries) {
    if (entry.name.size() > max_short) {
      fail("a name of ", entry.name.size(), " bytes is too long for an .npz file");
    }
    total += record_bytes + 2 * entry.name.size() + entry.comment.size() + entry.npy_header.size() +
             byte_count(*entry.array);
  }
  if (total > max_archive_bytes || entries.size() > max_short) {
    fail("the export has ", total, " bytes in ", count_of(entries.size(), "array"),
         ", but an .npz file is written up to 4 GiB and ", max_short,
         " arrays: export to .safetensors, or one layer at a time");
  }
}

/// The fields that an entry's local header and its record in the directory share.
std::string shared_fields(const Entry& entry, std::uint32_t checksum, std::uint64_t size) {
  constexpr unsigned version = 20;
  constexpr unsigned names_are_utf8 = 0x800;
  constexpr unsigned first_day_of_1980 = 0x21;
  std::string fields;
  io::append_little_endian(fields, version, 2);
  io::append_little_endian(fields, names_are_utf8, 2);
  io::append_little_endian(fields, 0, 4);  // stored, at midnight
  io::append_little_endian(fields, first_day_of_1980, 2);
  io::append_little_endian(fields, checksum, 4);
  io::append_little_endian(fields, size, 4);
  io::append_little_endian(fields, size, 4);
  io::append_little_endian(fields, entry.name.size(), 2);
  io::append_little_endian(fields, 0, 2);  // no extra field
  return fields;
}

std::string directory_record(const Entry& entry, const std::string& fields, std::uint64_t offset) {
  constexpr unsigned made_on_unix = 0x314;
  constexpr std::uint64_t readable_file = 0100644;
  std::string record = "PK\x01\x02";
  io::append_little_endian(record, made_on_unix, 2);
  record += fields;
  io::append_little_endian(record, entry.comment.size(), 2);
  io::append_little_endian(record, 0, 4);  // the first disk, and binary content
  io::append_little_endian(record, readable_file << 16U, 4);
  io::append_little_endian(record, offset, 4);
  return record + entry.name + entry.comment;
}

std::string end_record(std::size_t count, std::size_t directory_bytes, std::uint64_t offset) {
  std::string record = "PK\x05\x06";
  io::append_little_endian(record, 0, 4);  // one disk
  io::append_little_endian(record, count, 2);
  io::append_little_endian(record, count, 2);
  io::append_little_endian(record, directory_bytes, 4);
  io::append_little_endian(record, offset, 4);
  io::append_little_endian(record, 0, 2);  // no comment
  return record;
}

}  // namespace

void write_npz(const Groups& groups, const Sink& sink) {
  const std::vector<Entry> entries = entries_of(groups);
  check_limits(entries);
  std::string directory;
  std::uint64_t offset = 0;
  for (const Entry& entry : entries) {
    const std::string data = entry.array->read();
    const std::string fields =
        shared_fields(entry, io::zip::crc32_of(data, io::zip::crc32_of(entry.npy_header)),
                      entry.npy_header.size() + data.size());
    const std::string start = concat("PK\x03\x04", fields, entry.name, entry.npy_header);
    sink(start);
    sink(data);
    directory += directory_record(entry, fields, offset);
    offset += start.size() + data.size();
  }
  sink(directory + end_record(entries.size(), directory.size(), offset));
}

}  // namespace zeropoint::model::exports
