#pragma once

// Protobuf's wire format. A field's payload is stepped over, not read.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace zeropoint::io::protobuf {

enum class WireType : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

/// One field of a message. Its views are parts of the file.
struct Field {
  /// These throw if the field has another wire type.
  std::int64_t integer() const;
  float real() const;
  std::string_view bytes() const;

  std::uint32_t number = 0;
  WireType type = WireType::varint;
  /// From the tag to the end of the payload.
  std::string_view whole = {};
  /// The varint between tag and payload, in a delimited field.
  std::string_view length = {};
  std::string_view payload = {};
  /// The message that it is in, for errors: "a node".
  const char* within = "";
};

class FieldReader {
 public:
  FieldReader(std::string_view message, const char* what) : rest_(message), what_(what) {}

  std::optional<Field> next();

 private:
  std::string_view rest_;
  const char* what_;
};

/// The payload of a message's last field of this number, or nothing.
std::optional<std::string_view> find_bytes(std::string_view message, std::uint32_t number,
                                           const char* what);

/// Takes a varint off the front of `bytes`.
std::uint64_t take_varint(std::string_view& bytes, const char* what);

/// Adds a repeated field's integers, packed or not, as long as `integers` has fewer than `most`.
void append_integers(const Field& field, std::vector<std::int64_t>& integers, std::size_t most);

std::string varint(std::uint64_t number);
std::string delimited_field(std::uint32_t number, std::string_view payload);

}  // namespace zeropoint::io::protobuf
