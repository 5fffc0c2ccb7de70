// GGUF: a header of keys and tensors, and then the data. Only the header is read on opening.

#include <algorithm>
#include <array>
#include <memory>

#include "io/bytes.hpp"
#include "io/limits.hpp"
#include "io/packings/packer.hpp"
#include "io/reader.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::gguf {
namespace {

/// By number. Those that are no ElementType and no number format are only listed.
// clang-format off
constexpr std::array<std::string_view, 42> kTypes = {
    "float32", "float16", "q4_0", "q4_1", "", "", "q5_0", "q5_1", "q8_0", "q8_1",
    "q2_k", "q3_k", "q4_k", "q5_k", "q6_k", "q8_k", "iq2_xxs", "iq2_xs", "iq3_xxs", "iq1_s",
    "iq4_nl", "iq3_s", "iq2_s", "iq4_xs", "int8", "int16", "int32", "int64", "float64", "iq1_m",
    "bfloat16", "", "", "", "tq1_0", "tq2_0", "", "", "", "gguf_mxfp4", "gguf_nvfp4", "q1_0"};
// clang-format on

/// The bytes of each type of a key's value. A string and an array have 0.
constexpr std::array<std::uint64_t, 13> kValueBytes = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
constexpr std::uint64_t kString = 8;
constexpr std::uint64_t kArray = 9;

class Header {
 public:
  explicit Header(File& file) : file_(file) {}

  std::uint64_t end() const { return end_; }
  std::uint64_t number(std::uint64_t bytes) { return little_endian(take(bytes)); }

  std::string name() {
    const std::uint64_t length = number(8);
    if (length > UINT16_MAX) {
      fail("the GGUF header is damaged: a name is said to have ", length, " bytes");
    }
    return std::string(take(length));
  }

  /// Passes over a value, and returns it if it is a number.
  // NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
  std::uint64_t value(std::uint64_t type, std::size_t depth = 0) {
    if (type >= kValueBytes.size() || depth > max_nesting) {
      fail("the GGUF header is damaged: a key has ",
           depth > max_nesting ? "arrays that nest too deep" : concat("the unknown type ", type));
    }
    if (type == kString) {
      skip(number(8));
    } else if (type == kArray) {
      const std::uint64_t item_type = number(4);
      const std::uint64_t count = number(8);
      const std::uint64_t bytes =
          item_type < kValueBytes.size() ? kValueBytes[static_cast<std::size_t>(item_type)] : 0;
      skip(std::min(count, max_metadata_bytes + 1) * bytes);
      for (std::uint64_t item = 0; bytes == 0 && item < count; ++item) {
        value(item_type, depth + 1);
      }
    } else {
      return number(kValueBytes[static_cast<std::size_t>(type)]);
    }
    return 0;
  }

 private:
  void skip(std::uint64_t bytes) {
    check_within(file_.size(), end_, bytes, "the GGUF header");
    end_ += bytes;
    if (end_ > max_metadata_bytes) {
      fail("the GGUF header is larger than the limit of ", max_metadata_bytes, " bytes");
    }
  }

  std::string_view take(std::uint64_t bytes) {
    skip(bytes);
    return file_.read(end_ - bytes, bytes, "the GGUF header");
  }

  File& file_;
  std::uint64_t end_ = 4;
};

struct Entry {
  std::string name;
  /// In NumPy's order, which is the reverse of the file's.
  std::vector<std::int64_t> lengths;
  std::uint64_t type = 0;
  std::uint64_t offset = 0;
};

void check_version(std::uint64_t version) {
  if (version > UINT16_MAX && version % (1U << 24U) == 0) {
    fail("the GGUF file is big-endian, which is not supported: gguf-convert-endian turns it");
  }
  if (version != 2 && version != 3) {
    fail("the GGUF file has version ", version, ", and only 2 and 3 are supported");
  }
}

/// Returns the alignment of the data.
std::uint64_t read_keys(Header& header, std::uint64_t count, Contents& contents) {
  std::uint64_t alignment = 32;
  for (std::uint64_t key = 0; key < count; ++key) {
    const std::string name = header.name();
    const std::uint64_t value = header.value(header.number(4));
    if (name == "general.alignment") {
      alignment = value;
    } else if (name == "split.count" && value > 1) {
      contents.note_once(concat("This is one of the model's ", value,
                                " files, and has only some of its tensors."));
    }
  }
  if (alignment == 0 || alignment > UINT32_MAX) {
    fail("the GGUF header is damaged: its alignment is ", alignment);
  }
  return alignment;
}

Entry read_entry(Header& header) {
  Entry entry{.name = header.name(), .lengths = {}};
  const std::uint64_t rank = header.number(4);
  if (rank > max_rank) {
    fail("the tensor ", quote(entry.name), " has ", rank, " axes, and the limit is ", max_rank);
  }
  for (std::uint64_t axis = 0; axis < rank; ++axis) {
    entry.lengths.insert(entry.lengths.begin(), static_cast<std::int64_t>(header.number(8)));
  }
  entry.type = header.number(4);
  entry.offset = header.number(8);
  return entry;
}

class TensorReader {
 public:
  TensorReader(File& file, std::uint64_t data, Contents& contents)
      : file_size_(file.size()), data_(data), contents_(contents) {
    auto container = std::make_unique<PlainContainer>(file);
    container_ = container.get();
    contents.container = std::move(container);
  }

  /// One that cannot be read is listed, with the reason.
  void add(const Entry& entry) {
    const std::string_view type =
        entry.type < kTypes.size() ? kTypes[static_cast<std::size_t>(entry.type)] : "";
    ModelTensor tensor{.name = entry.name, .dtype = std::string(type.empty() ? "unknown" : type)};
    try {
      tensor.shape = checked_shape(entry.lengths, entry.name);
      if (type.empty()) {
        fail("its GGUF type, ", entry.type, ", is unknown");
      }
      if (const std::optional<ElementType> plain = element_type_named(type)) {
        const std::uint64_t bytes =
            std::uint64_t{element_count(tensor.shape)} * bytes_per_element(*plain);
        contents_.add_tensor(tensor, {.type = *plain, .storage = storage_of(entry, bytes)});
      } else {
        add_blocks(entry, tensor);
      }
    } catch (const Error& error) {
      contents_.refuse(contents_.add_tensor(tensor, {.obstacle = error.what()}), error.what());
    }
  }

 private:
  std::size_t storage_of(const Entry& entry, std::uint64_t bytes) {
    const std::uint64_t room = file_size_ - std::min(file_size_, data_);
    if (entry.offset > room || bytes > room - entry.offset) {
      fail("the file is cut short, and ends after ", file_size_, " bytes");
    }
    if (bytes > room - taken_) {
      fail("the file's tensors overlap until they exceed its size");
    }
    taken_ += bytes;
    return container_->add(std::min(file_size_, data_) + entry.offset, bytes);
  }

  void add_blocks(const Entry& entry, const ModelTensor& tensor) {
    const auto formats = numbers::all_formats();
    const auto format = std::find_if(formats.begin(), formats.end(),
                                     [&](const auto& each) { return each.name == tensor.dtype; });
    if (format == formats.end()) {
      fail("its GGUF type, ", tensor.dtype, ", is not supported");
    }
    const std::size_t row = tensor.shape.empty() ? 1 : tensor.shape.back();
    if (row % format->block_size != 0) {
      fail("a row of ", count_of(row, "value"), " does not fill whole blocks of ", format->name,
           ", which have ", format->block_size);
    }
    if (contents_.packed.size() >= max_packed_tensors) {
      fail("the file has more packed tensors than the limit of ", max_packed_tensors);
    }
    const std::size_t bytes =
        element_count(tensor.shape) / format->block_size * format->block_bytes;
    const std::size_t position = contents_.add_tensor({.name = entry.name, .shape = {bytes}},
                                                      {.storage = storage_of(entry, bytes)});
    const PackingOptions none;
    packings::Packer packer(contents_, none);
    packer.part(position);
    packer.finish(position, entry.name, "gguf", format->name,
                  format->lay_out(*format, {.shape = tensor.shape}));
  }

  std::uint64_t file_size_;
  std::uint64_t data_;
  std::uint64_t taken_ = 0;
  Contents& contents_;
  PlainContainer* container_;
};

Contents open(File& file, const OpenOptions& options) {
  Contents contents;
  contents.description.format = "gguf";
  Header header(file);
  check_version(header.number(4));
  const std::uint64_t count = header.number(8);
  if (count > max_items) {
    fail("the file has more tensors than the limit of ", max_items);
  }
  const std::uint64_t alignment = read_keys(header, header.number(8), contents);
  std::vector<Entry> entries;
  while (entries.size() < count) {
    entries.push_back(read_entry(header));
  }
  TensorReader tensors(file, (header.end() + alignment - 1) / alignment * alignment, contents);
  for (const Entry& entry : entries) {
    options.on_progress(static_cast<double>(contents.placements.size()) /
                        static_cast<double>(count));
    tensors.add(entry);
  }
  add_layers_by_name(contents);
  return contents;
}

}  // namespace

SliceReader reader() {
  return {[](std::string_view start) { return start.starts_with("GGUF"); }, open};
}

}  // namespace zeropoint::io::gguf
