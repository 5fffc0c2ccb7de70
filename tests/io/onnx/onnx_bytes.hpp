#pragma once

// Writes ONNX's messages by hand, with the field numbers of onnx.proto.

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace zeropoint::test::onnx {

using Integers = std::vector<std::int64_t>;
using Names = std::vector<std::string>;

enum Type : std::uint8_t {
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kInt16 = 5,
  kInt32 = 6,
  kComplex64 = 14
};

inline std::string varint(std::int64_t number) {
  std::string bytes;
  auto rest = static_cast<std::uint64_t>(number);
  for (; rest >= 128; rest /= 128) {
    bytes += static_cast<char>(rest % 128 + 128);
  }
  return bytes + static_cast<char>(rest);
}

inline std::string integer(std::int64_t field, std::int64_t value) {
  return varint(field * 8) + varint(value);
}

inline std::string part(std::int64_t field, const std::string& payload) {
  return varint(field * 8 + 2) + varint(static_cast<std::int64_t>(payload.size())) + payload;
}

inline std::string repeated(std::int64_t field, const Integers& values) {
  std::string bytes;
  for (const std::int64_t value : values) {
    bytes += integer(field, value);
  }
  return bytes;
}

inline std::string packed(std::int64_t field, const Integers& values) {
  std::string payload;
  for (const std::int64_t value : values) {
    payload += varint(value);
  }
  return part(field, payload);
}

inline std::string float_bytes(const std::vector<float>& values) {
  std::string bytes(values.size() * sizeof(float), '\0');
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

/// A TensorProto, with `data` as its last fields.
inline std::string tensor(const std::string& name, Type type, const Integers& dims,
                          const std::string& data) {
  return repeated(1, dims) + integer(2, type) + part(8, name) + data;
}

inline std::string external(const std::string& location, const std::string& offset = "0") {
  return part(13, part(1, "location") + part(2, location)) +
         part(13, part(1, "offset") + part(2, offset)) + integer(14, 1);
}

// These are fields of a node.

inline std::string attribute(const std::string& name, const std::string& value) {
  return part(5, part(1, name) + value);
}

inline std::string real_attribute(const std::string& name, float value) {
  return attribute(name, varint(2 * 8 + 5) + float_bytes({value}));
}

// These are fields of a graph.

inline std::string initializer(const std::string& name, Type type, const Integers& dims,
                               const std::string& data) {
  return part(5, tensor(name, type, dims, data));
}

inline std::string codes(const std::string& name, Type type, const Integers& dims,
                         const Integers& values) {
  return initializer(name, type, dims, packed(5, values));
}

inline std::string floats(const std::string& name, const Integers& dims,
                          const std::vector<float>& values) {
  return initializer(name, kFloat, dims, part(9, float_bytes(values)));
}

/// It has no name, so its layer takes that of its output.
inline std::string node(const std::string& op, const Names& inputs, const std::string& output,
                        const std::string& more = "") {
  std::string fields;
  for (const std::string& input : inputs) {
    fields += part(1, input);
  }
  return part(1, fields + part(2, output) + part(4, op) + more);
}

inline std::string model(const std::string& graph) {
  return integer(1, 10) + part(2, "test") + part(7, graph) + part(8, integer(2, 21));
}

}  // namespace zeropoint::test::onnx
