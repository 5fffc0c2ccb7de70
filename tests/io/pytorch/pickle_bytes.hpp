#pragma once

// Builds pickles, and the files that PyTorch keeps them in, byte by byte.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include <zeropoint/model.hpp>

#include "support/helpers.hpp"
#include "support/zip_builder.hpp"

namespace zeropoint::test::pickle {

inline std::string repeat(std::string_view part, std::size_t count) {
  std::string whole;
  for (std::size_t index = 0; index < count; ++index) {
    whole += part;
  }
  return whole;
}

inline std::string integer(std::int64_t number) {
  return "\x8a\x08" + little_endian_bytes(static_cast<std::uint64_t>(number), 8);
}
inline std::string real(const std::string& digits) { return "F" + digits + "\n"; }
inline std::string text(const std::string& value) {
  return "X" + little_endian_bytes(value.size(), 4) + value;
}
inline std::string put(std::uint64_t index) { return "r" + little_endian_bytes(index, 4); }
inline std::string get(std::uint64_t index) { return "j" + little_endian_bytes(index, 4); }
inline std::string tuple(const std::string& items) { return "(" + items + "t"; }
inline std::string dict(const std::string& pairs) { return "}(" + pairs + "u"; }

inline std::string integers(std::initializer_list<std::int64_t> numbers) {
  std::string items;
  for (const std::int64_t number : numbers) {
    items += integer(number);
  }
  return tuple(items);
}

inline std::string global(const std::string& module, const std::string& name) {
  return "c" + module + "\n" + name + "\n";
}

inline std::string call(const std::string& module, const std::string& name,
                        const std::string& arguments) {
  return global(module, name) + tuple(arguments) + "R";
}

inline std::string object(const std::string& module, const std::string& name,
                          const std::string& state) {
  return global(module, name) + ")\x81" + state + "b";
}

/// Every file here has one storage, "0", which holds the bytes 1, 2, 3 and 4.
inline std::string storage(const std::string& type = "CharStorage", const std::string& key = "0",
                           const std::string& view = "") {
  return tuple(text("storage") + global("torch", type) + text(key) + text("cpu") + integer(4) +
               view) +
         "Q";
}

inline std::string tensor(const std::string& size = integers({4}),
                          const std::string& stride = integers({1}), std::int64_t offset = 0,
                          const std::string& in = storage()) {
  return call("torch._utils", "_rebuild_tensor_v2", in + integer(offset) + size + stride + "\x89}");
}

/// Of shape [2, 2].
inline std::string quantized(const std::string& qparams = global("torch", "per_tensor_affine") +
                                                          real("0.5") + integer(0)) {
  return call("torch._utils", "_rebuild_qtensor",
              storage("QInt8Storage") + integer(0) + integers({2, 2}) + integers({2, 1}) +
                  tuple(qparams) + "\x89}");
}

inline std::string whole(const std::string& root) { return "\x80\x02" + root + "."; }

inline std::uint32_t checksum(std::string_view bytes) {
  std::uint32_t sum = ~0U;
  for (const char byte : bytes) {
    sum ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) {
      sum = sum >> 1U ^ ((sum & 1U) != 0 ? 0xEDB88320U : 0);
    }
  }
  return ~sum;
}

using Entries = std::vector<std::pair<std::string, std::string>>;

/// A ZIP archive of stored entries in one folder, with the storage.
inline std::string archive(Entries entries) {
  entries.emplace_back("data/0", "\1\2\3\4");
  std::vector<ZipItem> items;
  for (const auto& [name, content] : entries) {
    items.push_back({.name = "model/" + name, .data = content, .checksum = checksum(content)});
  }
  return zip_of(items);
}

inline std::string saved(const std::string& root) { return archive({{"data.pkl", whole(root)}}); }

inline std::string legacy_header() {
  return whole("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") + whole(integer(1001)) +
         whole("}");
}

inline std::string legacy(const std::string& root, std::uint64_t count = 4) {
  return legacy_header() + whole(root) + whole(tuple(text("0"))) + little_endian_bytes(count, 8) +
         "\1\2\3\4";
}

using Names = std::vector<std::string>;

inline Names tensor_names(const Model& model) {
  Names names;
  for (const ModelTensor& each : model.description().tensors) {
    names.push_back(each.name);
  }
  return names;
}

inline std::string error_in(const std::string& file) {
  return error_of([&] { open_model(file); });
}

inline std::string notes_of(const Model& model) {
  std::string notes;
  for (const std::string& note : model.description().notes) {
    notes += note;
  }
  return notes;
}

inline void check_says(const std::string& message, const std::string& part) {
  CAPTURE(message);
  CAPTURE(part);
  CHECK_NE(message.find(part), std::string::npos);
}

}  // namespace zeropoint::test::pickle
