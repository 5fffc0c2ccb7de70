#include "io/protobuf/wire.hpp"

#include <cstring>

#include "base/message.hpp"
#include "io/bytes.hpp"

namespace zeropoint::io::protobuf {
namespace {

constexpr std::uint64_t kMaxFieldNumber = (1U << 29U) - 1;

void expect(const Field& field, WireType type) {
  if (field.type != type) {
    fail("the ONNX file is damaged: field ", field.number, " of ", field.within,
         " has the wire type ", static_cast<int>(field.type), ", not ", static_cast<int>(type));
  }
}

/// What was taken off the front of `before` to leave `after`.
std::string_view taken(std::string_view before, std::string_view after) {
  return before.substr(0, before.size() - after.size());
}

}  // namespace

std::int64_t Field::integer() const {
  expect(*this, WireType::varint);
  std::string_view rest = payload;
  return static_cast<std::int64_t>(take_varint(rest, within));
}

float Field::real() const {
  expect(*this, WireType::fixed32);
  const auto bits = static_cast<std::uint32_t>(little_endian(payload));
  float value = 0;
  std::memcpy(&value, &bits, sizeof(value));
  return value;
}

std::string_view Field::bytes() const {
  expect(*this, WireType::delimited);
  return payload;
}

std::optional<Field> FieldReader::next() {
  if (rest_.empty()) {
    return std::nullopt;
  }
  const std::string_view start = rest_;
  const std::uint64_t tag = take_varint(rest_, what_);
  if (tag >> 3U == 0 || tag >> 3U > kMaxFieldNumber) {
    fail("the ONNX file is damaged: ", what_, " has a field numbered ", tag >> 3U);
  }
  Field field{.number = static_cast<std::uint32_t>(tag >> 3U),
              .type = static_cast<WireType>(tag & 7U),
              .within = what_};

  std::uint64_t size = 0;
  std::string_view ahead = rest_;
  switch (field.type) {
    case WireType::varint:
      take_varint(ahead, what_);
      size = taken(rest_, ahead).size();
      break;
    case WireType::fixed64: size = 8; break;
    case WireType::fixed32: size = 4; break;
    case WireType::delimited:
      size = take_varint(ahead, what_);
      field.length = taken(rest_, ahead);
      rest_ = ahead;
      break;
    default:
      fail("the ONNX file is damaged: field ", field.number, " of ", what_,
           " has the unknown wire type ", tag & 7U);
  }
  if (size > rest_.size()) {
    fail("the ONNX file is cut short or damaged: field ", field.number, " of ", what_, " needs ",
         size, " bytes, but only ", rest_.size(), " follow");
  }
  field.payload = rest_.substr(0, static_cast<std::size_t>(size));
  rest_.remove_prefix(field.payload.size());
  field.whole = taken(start, rest_);
  return field;
}

std::optional<std::string_view> find_bytes(std::string_view message, std::uint32_t number,
                                           const char* what) {
  std::optional<std::string_view> found;
  for (FieldReader reader(message, what); const auto field = reader.next();) {
    if (field->number == number) {
      found = field->bytes();
    }
  }
  return found;
}

std::uint64_t take_varint(std::string_view& bytes, const char* what) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    if (bytes.empty()) {
      fail("the ONNX file is cut short or damaged: ", what, " ends within a number");
    }
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      return number;
    }
  }
  fail("the ONNX file is damaged: ", what, " has a number of more than 10 bytes");
}

void append_integers(const Field& field, std::vector<std::int64_t>& integers, std::size_t most) {
  if (field.type != WireType::delimited) {
    expect(field, WireType::varint);
  }
  for (std::string_view rest = field.payload; !rest.empty() && integers.size() < most;) {
    integers.push_back(static_cast<std::int64_t>(take_varint(rest, field.within)));
  }
}

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) {
    bytes += static_cast<char>((number & 0x7FU) | 0x80U);
  }
  return bytes + static_cast<char>(number);
}

std::string delimited_field(std::uint32_t number, std::string_view payload) {
  const auto tag = std::uint64_t{number} << 3U | static_cast<unsigned>(WireType::delimited);
  return concat(varint(tag), varint(payload.size()), payload);
}

}  // namespace zeropoint::io::protobuf
