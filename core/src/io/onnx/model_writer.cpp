// The numbers are those of the fields of onnx.proto.

#include "io/onnx/model_writer.hpp"

#include <array>

#include "base/buffer.hpp"
#include "base/float_bits.hpp"
#include "base/message.hpp"
#include "io/bytes.hpp"
#include "io/protobuf/wire.hpp"

namespace zeropoint::io::onnx {
namespace {

using protobuf::delimited_field;

std::string integer_field(std::uint32_t number, std::int64_t value) {
  return protobuf::varint(number << 3U) + protobuf::varint(static_cast<std::uint64_t>(value));
}

std::string attribute_message(const std::string& name, const NewNode::Value& value) {
  constexpr std::array kTypes = {2, 1, 3, 7};
  std::string message = delimited_field(1, name);
  if (const auto* const integer = std::get_if<std::int64_t>(&value)) {
    message += integer_field(3, *integer);
  } else if (const auto* const real = std::get_if<float>(&value)) {
    message += protobuf::varint(2U << 3U | 5U);
    append_little_endian(message, bits_of_float(*real), 4);
  } else if (const auto* const text = std::get_if<std::string>(&value)) {
    message += delimited_field(4, *text);
  } else {
    for (const std::int64_t each : std::get<std::vector<std::int64_t>>(value)) {
      message += integer_field(8, each);
    }
  }
  return message + integer_field(20, kTypes.at(value.index()));
}

std::string node_message(const NewNode& node) {
  std::string message;
  for (const std::string& input : node.inputs) {
    message += delimited_field(1, input);
  }
  message +=
      delimited_field(2, node.output) + delimited_field(3, node.name) + delimited_field(4, node.op);
  for (const auto& [name, value] : node.attributes) {
    message += delimited_field(5, attribute_message(name, value));
  }
  return message;
}

std::string tensor_message(const AnyTensor& tensor) {
  std::string message;
  for (const std::size_t length : tensor.shape) {
    message += integer_field(1, static_cast<std::int64_t>(length));
  }
  const Buffer elements = buffer_of(tensor);
  return message + integer_field(2, type_number(tensor.dtype())) + delimited_field(8, tensor.name) +
         delimited_field(9, {elements.as<char>(), tensor.size() * size_of(elements.type)});
}

std::string edge_message(const NewEdge& edge) {
  std::string shape;
  for (const auto& axis : edge.shape) {
    const auto* const length = std::get_if<std::size_t>(&axis);
    shape +=
        delimited_field(1, length != nullptr ? integer_field(1, static_cast<std::int64_t>(*length))
                                             : delimited_field(2, std::get<std::string>(axis)));
  }
  const std::string type = integer_field(1, type_number(edge.dtype)) + delimited_field(2, shape);
  return delimited_field(1, edge.name) + delimited_field(2, delimited_field(1, type));
}

}  // namespace

std::int64_t type_number(std::string_view dtype) {
  struct Numbered {
    std::string_view name;
    std::int64_t number;
  };
  constexpr std::array<Numbered, 7> kNumbers = {{{"float32", 1},
                                                 {"uint8", 2},
                                                 {"int8", 3},
                                                 {"int16", 5},
                                                 {"int32", 6},
                                                 {"int64", 7},
                                                 {"float64", 11}}};
  return find_named(kNumbers, dtype, "type").number;
}

std::string NewModel::body() const {
  std::string graph;
  for (const NewNode& node : nodes) {
    graph += delimited_field(1, node_message(node));
  }
  for (const AnyTensor& constant : constants) {
    graph += delimited_field(5, tensor_message(constant));
  }
  return graph;
}

std::string NewModel::file() const {
  constexpr std::int64_t kIrVersion = 8;
  constexpr std::int64_t kOpset = 17;
  std::string graph = body() + delimited_field(2, "main");
  for (const NewEdge& input : inputs) {
    graph += delimited_field(11, edge_message(input));
  }
  for (const NewEdge& output : outputs) {
    graph += delimited_field(12, edge_message(output));
  }
  if (graph.size() > INT32_MAX - 1024) {
    fail("the model would take ", graph.size(), " bytes, and one ONNX file holds under 2 GiB");
  }
  return integer_field(1, kIrVersion) + delimited_field(2, "zeropoint") +
         delimited_field(7, graph) +
         delimited_field(8, delimited_field(1, "") + integer_field(2, kOpset));
}

}  // namespace zeropoint::io::onnx
