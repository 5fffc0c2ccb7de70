#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "io/bytes.hpp"
#include "io/limits.hpp"
#include "io/reader.hpp"
#include "io/strings.hpp"

// Eight bytes of length, that much JSON, and then the data.

namespace zeropoint::io::safetensors {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kLengthSize = 8;

constexpr std::array<std::pair<std::string_view, ElementType>, 13> kTypes = {{
    {"BOOL", ElementType::boolean},
    {"U8", ElementType::uint8},
    {"I8", ElementType::int8},
    {"U16", ElementType::uint16},
    {"I16", ElementType::int16},
    {"U32", ElementType::uint32},
    {"I32", ElementType::int32},
    {"U64", ElementType::uint64},
    {"I64", ElementType::int64},
    {"F16", ElementType::float16},
    {"BF16", ElementType::bfloat16},
    {"F32", ElementType::float32},
    {"F64", ElementType::float64},
}};

struct Entry {
  std::string name;
  std::string dtype;
  Shape shape;
  std::string_view data;
};

bool is_safetensors(std::string_view file) {
  return file.size() > kLengthSize && trim(file.substr(kLengthSize, 64)).starts_with('{') &&
         little_endian(file.substr(0, kLengthSize)) <= UINT32_MAX;
}

/// Refuses nesting beyond a tensor's shape before the parser builds it.
void check_nesting(std::string_view text) {
  constexpr int deepest = 8;
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (in_string) {
      in_string = text[i] != '"';
      i += text[i] == '\\' ? 1 : 0;
      continue;
    }
    in_string = text[i] == '"';
    depth += static_cast<int>(contains("[{", text[i])) - static_cast<int>(contains("]}", text[i]));
    if (depth > deepest) {
      fail("the safetensors header is damaged: it is nested more than ", deepest, " deep");
    }
  }
}

std::vector<std::int64_t> sizes_in(const Json& record, const char* key, std::string_view name) {
  const auto list = record.find(key);
  const auto is_size = [](const Json& each) {
    return each.is_number_unsigned() && each.get<std::uint64_t>() <= INT64_MAX;
  };
  if (list == record.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), is_size)) {
    fail("the safetensors header is damaged: the tensor ", quote(name), " has no valid ", key);
  }
  return list->get<std::vector<std::int64_t>>();
}

Entry read_entry(const std::string& name, const Json& record, std::string_view data) {
  const auto dtype = record.find("dtype");
  const std::vector<std::int64_t> ends = sizes_in(record, "data_offsets", name);
  if (dtype == record.end() || !dtype->is_string() || ends.size() != 2 || ends[0] > ends[1]) {
    fail("the safetensors header is damaged: the tensor ", quote(name),
         " needs a dtype, and two data_offsets in order");
  }
  return {name, dtype->get<std::string>(), checked_shape(sizes_in(record, "shape", name), name),
          part_of(data, ends[0], ends[1] - ends[0], "the tensor " + quote(name))};
}

/// In the order of their data, which is the order that they were written in.
std::vector<Entry> read_entries(std::string_view file) {
  const std::uint64_t length = little_endian(file.substr(0, kLengthSize));
  if (length > max_metadata_bytes) {
    fail("the safetensors header claims ", length, " bytes, and the limit is ", max_metadata_bytes);
  }
  const std::string_view text = part_of(file, kLengthSize, length, "the safetensors header");
  check_nesting(text);
  const Json header = Json::parse(text.begin(), text.end(), nullptr, false);
  if (!header.is_object()) {
    fail("the safetensors header is damaged: it is not valid JSON");
  }
  std::vector<Entry> entries;
  for (const auto& member : header.items()) {
    if (member.key() != "__metadata__") {
      entries.push_back(
          read_entry(member.key(), member.value(), file.substr(kLengthSize + text.size())));
    }
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.data.data() < b.data.data(); });
  return entries;
}

Contents open_safetensors(std::string_view file, const OpenOptions& options) {
  auto container = std::make_unique<PlainContainer>(file);
  PlainContainer& parts = *container;
  Contents contents;
  contents.description.format = "safetensors";
  contents.container = std::move(container);
  for (const Entry& entry : read_entries(file)) {
    options.on_progress(static_cast<double>(entry.data.data() - file.data()) /
                        static_cast<double>(file.size()));
    const auto type = std::find_if(kTypes.begin(), kTypes.end(),
                                   [&](const auto& each) { return each.first == entry.dtype; });
    if (type == kTypes.end()) {
      contents.add_tensor({entry.name, to_lower(entry.dtype), entry.shape},
                          {.obstacle = "its dtype, " + quote(entry.dtype) + ", is not supported"});
      continue;
    }
    if (element_count(entry.shape) * bytes_per_element(type->second) != entry.data.size()) {
      fail("the safetensors header is damaged: the ", entry.dtype, " tensor ", quote(entry.name),
           " of shape ", entry.shape, " is given ", count_of(entry.data.size(), "byte"));
    }
    contents.add_tensor({.name = entry.name, .shape = entry.shape},
                        {.type = type->second, .storage = parts.add(entry.data)});
  }
  add_layers_by_name(contents);
  return contents;
}

}  // namespace

Reader reader() { return {is_safetensors, open_safetensors}; }

}  // namespace zeropoint::io::safetensors
