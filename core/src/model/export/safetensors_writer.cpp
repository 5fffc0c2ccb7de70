#include <algorithm>

#include "io/bytes.hpp"
#include "model/export/json_text.hpp"
#include "model/export/names.hpp"
#include "model/export/writers.hpp"

namespace zeropoint::model::exports {
namespace {

struct HeaderEntry {
  std::string name;
  const Array* array;
};

std::string dtype_name(io::ElementType type) {
  const std::size_t bits = 8 * width_of(type);
  switch (io::traits_of(type).kind) {
    case 'b': return "BOOL";
    case 'i': return concat("I", bits);
    case 'u': return concat("U", bits);
    default: return concat(type == io::ElementType::bfloat16 ? "BF" : "F", bits);
  }
}

/// The widest elements come first, so that every array is aligned without gaps.
std::vector<HeaderEntry> header_entries_of(const Groups& groups) {
  std::vector<HeaderEntry> entries;
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      entries.push_back({group.name + array.suffix, &array});
    }
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const HeaderEntry& left, const HeaderEntry& right) {
                     return width_of(left.array->type) > width_of(right.array->type);
                   });
  return entries;
}

std::string metadata_of(const Groups& groups) {
  std::string members;
  for (const Group& group : groups) {
    if (!group.comments.empty()) {
      const auto same = [](const std::string& line) { return line; };
      members += concat(members.empty() ? "" : ",", json_string(group.name), ":",
                        json_string(join(group.comments, same, "\n")));
    }
  }
  return "{" + members + "}";
}

}  // namespace

void write_safetensors(const Groups& groups, const Sink& sink) {
  const std::vector<HeaderEntry> entries = header_entries_of(groups);
  std::string header = concat("{", json_string(safetensors_metadata_key), ":", metadata_of(groups));
  std::uint64_t offset = 0;
  for (const HeaderEntry& entry : entries) {
    const std::uint64_t end = offset + byte_count(*entry.array);
    header +=
        concat(",", json_string(entry.name), R"(:{"dtype":")", dtype_name(entry.array->type),
               R"(","shape":)", entry.array->shape, R"(,"data_offsets":[)", offset, ",", end, "]}");
    offset = end;
  }
  header += '}';
  header.append((8 - header.size() % 8) % 8, ' ');

  std::string length;
  io::append_little_endian(length, header.size(), 8);
  sink(length + header);
  for (const HeaderEntry& entry : entries) {
    sink(entry.array->read());
  }
}

}  // namespace zeropoint::model::exports
