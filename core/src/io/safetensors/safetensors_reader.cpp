#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "io/bytes.hpp"
#include "io/json.hpp"
#include "io/limits.hpp"
#include "io/packings/packer.hpp"
#include "io/reader.hpp"
#include "io/strings.hpp"

// Eight bytes of length, that much JSON, and then the data.

namespace zeropoint::io::safetensors {
namespace {

constexpr std::size_t kLengthSize = 8;
constexpr int kDeepest = 8;

constexpr std::array<std::pair<std::string_view, ElementType>, 19> kTypes = {{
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
    {"F8_E4M3", ElementType::float8_e4m3fn},
    {"F8_E5M2", ElementType::float8_e5m2},
    {"F8_E4M3FNUZ", ElementType::float8_e4m3fnuz},
    {"F8_E5M2FNUZ", ElementType::float8_e5m2fnuz},
    {"F8_E8M0", ElementType::float8_e8m0fnu},
    {"F4", ElementType::float4_e2m1fn},
}};

struct Entry {
  std::string name;
  std::string dtype;
  Shape shape;
  /// Within the data.
  std::uint64_t offset;
  std::uint64_t size;
};

bool is_safetensors(std::string_view start) {
  return start.size() > kLengthSize && trim(start.substr(kLengthSize, 64)).starts_with('{') &&
         little_endian(start.substr(0, kLengthSize)) <= UINT32_MAX;
}

std::vector<std::int64_t> sizes_in(const Json& record, const char* key, std::string_view name) {
  const auto sizes = integers_in(member(record, key));
  if (!sizes || std::any_of(sizes->begin(), sizes->end(), [](auto size) { return size < 0; })) {
    fail("the safetensors header is damaged: the tensor ", quote(name), " has no valid ", key);
  }
  return *sizes;
}

Entry read_entry(const std::string& name, const Json& record) {
  const Json& dtype = member(record, "dtype");
  const std::vector<std::int64_t> ends = sizes_in(record, "data_offsets", name);
  if (!dtype.is_string() || ends.size() != 2 || ends[0] > ends[1]) {
    fail("the safetensors header is damaged: the tensor ", quote(name),
         " needs a dtype, and two data_offsets in order");
  }
  return {name, dtype.get<std::string>(), checked_shape(sizes_in(record, "shape", name), name),
          static_cast<std::uint64_t>(ends[0]), static_cast<std::uint64_t>(ends[1] - ends[0])};
}

/// In the order of their data, which is the order that they were written in.
std::vector<Entry> read_entries(const Json& header) {
  std::vector<Entry> entries;
  for (const auto& item : header.items()) {
    if (item.key() != "__metadata__") {
      entries.push_back(read_entry(item.key(), item.value()));
    }
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.offset < b.offset; });
  return entries;
}

/// torchao keeps the members of "fc.weight" as "fc._weight_qdata" and so on, and describes it in
/// the metadata.
std::vector<packings::TorchaoTensor> read_subclasses(const Json& metadata) {
  std::vector<packings::TorchaoTensor> subclasses;
  for (const auto& item : metadata.items()) {
    if (!metadata.is_object() || item.key().size() > max_name_bytes ||
        text_in(item.value()).find("\"_tensor_data_names\"") == std::string_view::npos) {
      continue;
    }
    const std::string& name = item.key();
    const Json record = parse_object(text_in(item.value()), "the metadata of " + quote(name));
    const Json& data = member(record, "_data");
    const auto text_of = [&](const char* key) {
      const Json& value = member(data, key);
      return std::string(text_in(value.is_object() ? member(value, "_data") : value));
    };
    const Json& block = member(data, "block_size");
    const std::size_t last = name.rfind('.') + 1;
    subclasses.push_back(
        {.name = name,
         .prefix = concat(name.substr(0, last), "_", name.substr(last), "_"),
         .type = std::string(text_in(member(record, "_type"))),
         .dtype = text_of(data.contains("dtype") ? "dtype" : "orig_dtype"),
         .block = checked_shape(
             integers_in(block).value_or(std::vector{integer_in(block).value_or(0)}), name),
         .element = text_of("elem_dtype"),
         .has_swizzled_scales = member(data, "is_swizzled_scales") == true});
  }
  return subclasses;
}

Contents open_safetensors(File& file, const OpenOptions& options) {
  const std::uint64_t length = little_endian(file.read(0, kLengthSize, "the safetensors header"));
  if (length > max_metadata_bytes) {
    fail("the safetensors header claims ", length, " bytes, and the limit is ", max_metadata_bytes);
  }
  const Json header = parse_object(file.read(kLengthSize, length, "the safetensors header"),
                                   "the safetensors header", kDeepest);
  const std::uint64_t data = kLengthSize + length;
  const std::uint64_t room = file.size() - data;

  auto container = std::make_unique<PlainContainer>(file);
  PlainContainer& parts = *container;
  Contents contents;
  contents.description.format = "safetensors";
  contents.container = std::move(container);
  std::optional<Entry> first_lost;
  for (const Entry& entry : read_entries(header)) {
    options.on_progress(static_cast<double>(std::min(entry.offset, room)) /
                        static_cast<double>(file.size()));
    const auto type = std::find_if(kTypes.begin(), kTypes.end(),
                                   [&](const auto& each) { return each.first == entry.dtype; });
    const bool is_known = type != kTypes.end();
    ModelTensor tensor{entry.name,
                       is_known ? std::string(traits_of(type->second).name) : to_lower(entry.dtype),
                       entry.shape};
    if (entry.offset + entry.size > room) {
      first_lost = first_lost ? first_lost : entry;
      const std::string reason =
          concat("the file is cut short, and ends after ", file.size(), " bytes");
      contents.refuse(contents.add_tensor(std::move(tensor), {.obstacle = reason}), reason);
    } else if (!is_known) {
      contents.add_tensor(std::move(tensor),
                          {.obstacle = "its dtype, " + quote(entry.dtype) + ", is not supported"});
    } else if (const unsigned bits = traits_of(type->second).bits;
               bits < 8 ? element_count(entry.shape) != entry.size * (8 / bits)
                        : std::uint64_t{element_count(entry.shape)} * (bits / 8) != entry.size) {
      fail("the safetensors header is damaged: the ", entry.dtype, " tensor ", quote(entry.name),
           " of shape ", entry.shape, " is given ", entry.size,
           entry.size == 1 ? " byte" : " bytes");
    } else {
      contents.add_tensor(
          std::move(tensor),
          {.type = type->second, .storage = parts.add(data + entry.offset, entry.size)});
    }
  }
  const std::size_t stored = contents.placements.size();
  packings::read_packings(contents, options, read_subclasses(member(header, "__metadata__")));
  // A low-bit checkpoint is worth a look even so. Any other file, such as a dump, is used whole.
  if (first_lost && contents.packed.empty() && contents.placements.size() == stored) {
    check_within(room, first_lost->offset, first_lost->size,
                 "the tensor " + quote(first_lost->name));
  }
  add_layers_by_name(contents);
  return contents;
}

}  // namespace

SliceReader reader() { return {is_safetensors, open_safetensors}; }

}  // namespace zeropoint::io::safetensors
