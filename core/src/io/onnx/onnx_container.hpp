#pragma once

// The three places where ONNX keeps a tensor's data, each presented as the bytes of raw_data.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>
#include <zeropoint/model.hpp>

#include "io/container.hpp"
#include "io/protobuf/wire.hpp"

namespace zeropoint::io::onnx {

/// A message, by its number in the container. Unset stands for the model itself.
using MessageNumber = std::optional<std::size_t>;

/// A part of the file that needs no decoding.
struct RawData {
  std::string_view bytes = {};
};

/// A repeated field of numbers, packed or not. An entry holds an element, or a byte of narrow ones.
struct ListedData {
  std::size_t message = 0;
  std::uint32_t field = 0;
  protobuf::WireType entry_type = protobuf::WireType::varint;
  std::size_t entry_bytes = 1;
  bool is_signed = false;
};

struct ExternalData {
  std::size_t message = 0;
  std::string location = {};
  std::uint64_t offset = 0;
};

class OnnxContainer : public Container {
 public:
  using Source = std::variant<RawData, ListedData, ExternalData>;

  OnnxContainer(std::string_view file, const OpenOptions& options)
      : file_(file), options_(options) {}

  /// Notes a message whose length an edit within it may change. Its parent is added first.
  std::size_t add_message(const protobuf::Field& field, MessageNumber parent);

  /// Returns the storage's number. `name` is for errors.
  std::size_t add_storage(Source source, std::uint64_t size, std::string_view name);

  std::uint64_t storage_size(std::size_t storage) const override { return storages_[storage].size; }
  std::string_view storage(std::size_t storage) override;
  std::vector<Splice> rewrite(const ChangedStorages& changed) override;

 private:
  struct Message {
    std::string_view length;
    std::string_view payload;
    MessageNumber parent;
  };

  struct Storage {
    Source source;
    std::uint64_t size;
    std::string_view name;
  };

  std::string decode(const ListedData& data, const Storage& stored) const;
  std::string_view fetch(const ExternalData& data, const Storage& stored);

  Splice splice(std::string_view part, std::string bytes) const;

  /// Puts `field` in the place of all of a message's fields with one of these numbers. Returns by
  /// how much the message grows.
  std::int64_t replace_fields(std::size_t message, std::initializer_list<std::uint32_t> numbers,
                              std::string field, std::vector<Splice>& splices) const;

  std::string_view file_;
  const OpenOptions& options_;
  std::vector<Message> messages_;
  std::vector<Storage> storages_;
  std::map<std::string, FileBytes> external_files_;
  std::optional<std::size_t> decoded_storage_;
  std::string decoded_;
};

}  // namespace zeropoint::io::onnx
