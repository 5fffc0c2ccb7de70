#include "io/onnx/value_info.hpp"

#include <zeropoint/error.hpp>

#include "io/limits.hpp"
#include "io/onnx/schema.hpp"
#include "io/onnx/tensor_proto.hpp"
#include "io/protobuf/wire.hpp"

namespace zeropoint::io::onnx {
namespace {

constexpr const char* kWhat = "a value's type";

std::optional<std::int64_t> length_of(std::string_view axis) {
  for (protobuf::FieldReader reader(axis, kWhat); const auto field = reader.next();) {
    if (field->number == ValueInfoField::length && field->integer() > 0) {
      return field->integer();
    }
  }
  return std::nullopt;
}

void read_shape(std::string_view message, Value& value) {
  std::vector<std::int64_t> lengths;
  value.free_axes.clear();
  for (protobuf::FieldReader reader(message, kWhat); const auto field = reader.next();) {
    if (field->number == ValueInfoField::axis && lengths.size() <= max_rank) {
      const std::optional<std::int64_t> length = length_of(field->bytes());
      if (!length) {
        value.free_axes.push_back(lengths.size());
      }
      lengths.push_back(length.value_or(1));
    }
  }
  try {
    value.shape = checked_shape(lengths, "");
  } catch (const Error&) {
    value.shape.reset();
    value.free_axes.clear();
  }
}

}  // namespace

std::string_view value_info_name(std::string_view message) {
  return protobuf::find_bytes(message, ValueInfoField::name, kWhat).value_or("");
}

void read_value_info(std::string_view message, Value& value) {
  const std::string_view type =
      protobuf::find_bytes(message, ValueInfoField::type, kWhat).value_or("");
  const std::string_view tensor =
      protobuf::find_bytes(type, ValueInfoField::tensor_type, kWhat).value_or("");
  for (protobuf::FieldReader reader(tensor, kWhat); const auto field = reader.next();) {
    if (field->number == ValueInfoField::shape) {
      read_shape(field->bytes(), value);
    } else if (field->number == ValueInfoField::element_type && value.type.empty()) {
      value.type = field->integer() == 0 ? "" : type_name(field->integer());
    }
  }
}

}  // namespace zeropoint::io::onnx
