#include "io/onnx/onnx_container.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/message.hpp"
#include "io/bytes.hpp"
#include "io/limits.hpp"
#include "io/onnx/schema.hpp"

namespace zeropoint::io::onnx {
namespace {

/// Protobuf's parsers refuse anything longer.
constexpr std::int64_t kMaxFileBytes = std::numeric_limits<std::int32_t>::max();

std::string encoded(const ListedData& data, std::string_view bytes) {
  if (data.entry_type != protobuf::WireType::varint) {
    return std::string(bytes);
  }
  const std::uint64_t sign = data.is_signed ? std::uint64_t{1} << (8 * data.entry_bytes - 1) : 0;
  std::string entries;
  for (std::size_t at = 0; at < bytes.size(); at += data.entry_bytes) {
    // A negative number is written with its sign extended to 64 bits.
    entries += protobuf::varint((little_endian(bytes.substr(at, data.entry_bytes)) ^ sign) - sign);
  }
  return entries;
}

std::int64_t growth_of(const Splice& splice) {
  return static_cast<std::int64_t>(splice.bytes.size()) - static_cast<std::int64_t>(splice.length);
}

}  // namespace

std::size_t OnnxContainer::add_message(const protobuf::Field& field, MessageNumber parent) {
  messages_.push_back({field.length, field.bytes(), parent});
  return messages_.size() - 1;
}

std::size_t OnnxContainer::add_storage(Source source, std::uint64_t size, std::string_view name) {
  storages_.push_back({std::move(source), size, name});
  return storages_.size() - 1;
}

std::string_view OnnxContainer::storage(std::size_t storage) {
  const Storage& stored = storages_[storage];
  if (const auto* const external = std::get_if<ExternalData>(&stored.source)) {
    return fetch(*external, stored);
  }
  if (const auto* const listed = std::get_if<ListedData>(&stored.source)) {
    if (decoded_storage_ != storage) {
      decoded_storage_.reset();
      decoded_ = decode(*listed, stored);
      decoded_storage_ = storage;
    }
    return decoded_;
  }
  return std::get<RawData>(stored.source).bytes;
}

std::string OnnxContainer::decode(const ListedData& data, const Storage& stored) const {
  if (stored.size > max_tensor_bytes) {
    fail("the tensor \"", stored.name, "\" takes ", stored.size,
         " bytes once decoded, but the limit is ", max_tensor_bytes);
  }
  std::string bytes;
  bytes.reserve(static_cast<std::size_t>(stored.size));
  for (protobuf::FieldReader reader(messages_[data.message].payload, "a tensor");
       const auto field = reader.next();) {
    if (field->number != data.field) {
      continue;
    }
    std::string_view rest = field->type == data.entry_type ? field->payload : field->bytes();
    if (data.entry_type != protobuf::WireType::varint) {
      bytes += rest;
      continue;
    }
    while (!rest.empty() && bytes.size() <= stored.size) {
      append_little_endian(bytes, protobuf::take_varint(rest, "a tensor"), data.entry_bytes);
    }
  }
  if (bytes.size() != stored.size) {
    fail("the ONNX file is damaged: the tensor \"", stored.name, "\" lists ",
         bytes.size() < stored.size ? "fewer" : "more", " numbers than the ",
         stored.size / data.entry_bytes, " that its shape needs");
  }
  return bytes;
}

std::string_view OnnxContainer::fetch(const ExternalData& data, const Storage& stored) {
  auto found = external_files_.find(data.location);
  if (found == external_files_.end()) {
    try {
      found = external_files_.emplace(data.location, options_.open_external(data.location)).first;
    } catch (const Error& error) {
      fail("cannot read the tensor \"", stored.name, "\": ", error.what());
    }
  }
  return part_of(found->second.content, data.offset, stored.size,
                 concat("the tensor \"", stored.name, "\" in \"", data.location, "\""));
}

Splice OnnxContainer::splice(std::string_view part, std::string bytes) const {
  return {static_cast<std::size_t>(part.data() - file_.data()), part.size(), std::move(bytes)};
}

std::int64_t OnnxContainer::replace_fields(std::size_t message,
                                           std::initializer_list<std::uint32_t> numbers,
                                           std::string field, std::vector<Splice>& splices) const {
  std::int64_t growth = 0;
  for (protobuf::FieldReader reader(messages_[message].payload, "a tensor");
       const auto old = reader.next();) {
    if (std::find(numbers.begin(), numbers.end(), old->number) != numbers.end()) {
      splices.push_back(splice(old->whole, std::exchange(field, {})));
      growth += growth_of(splices.back());
    }
  }
  return growth;
}

std::vector<Splice> OnnxContainer::rewrite(const ChangedStorages& changed) {
  std::vector<Splice> splices;
  std::map<std::size_t, std::int64_t> growths;
  for (const auto& [number, bytes] : changed) {
    const Source& source = storages_[number].source;
    if (const auto* const listed = std::get_if<ListedData>(&source)) {
      growths[listed->message] += replace_fields(
          listed->message, {listed->field},
          protobuf::delimited_field(listed->field, encoded(*listed, bytes)), splices);
    } else if (const auto* const external = std::get_if<ExternalData>(&source)) {
      // The tensor moves into the model, since other models may use the same data file.
      growths[external->message] += replace_fields(
          external->message,
          {TensorField::raw_data, TensorField::external_data, TensorField::data_location},
          protobuf::delimited_field(TensorField::raw_data, bytes), splices);
    } else {
      splices.push_back(splice(std::get<RawData>(source).bytes, bytes));
    }
  }

  // A message's number is greater than its parent's, so this works from the inside out.
  auto file_size = static_cast<std::int64_t>(file_.size());
  while (!growths.empty()) {
    const auto [number, growth] = *growths.rbegin();
    growths.erase(number);
    const Message& message = messages_[number];
    const std::int64_t length = static_cast<std::int64_t>(message.payload.size()) + growth;
    splices.push_back(splice(message.length, protobuf::varint(static_cast<std::uint64_t>(length))));
    (message.parent ? growths[*message.parent] : file_size) += growth + growth_of(splices.back());
  }
  if (file_size > kMaxFileBytes && file_size > static_cast<std::int64_t>(file_.size())) {
    fail("with its edited tensors inside, the ONNX file would take ", file_size,
         " bytes, but the format's limit is ", kMaxFileBytes);
  }
  return splices;
}

}  // namespace zeropoint::io::onnx
