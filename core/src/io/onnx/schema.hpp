#pragma once

// The numbers of the fields of onnx.proto that the reader uses.

#include <cstdint>

namespace zeropoint::io::onnx {

struct ModelField {
  static constexpr std::uint32_t ir_version = 1, producer_name = 2, producer_version = 3,
                                 model_version = 5, graph = 7, opset_import = 8, functions = 25;
};

struct OpsetField {
  static constexpr std::uint32_t domain = 1, version = 2;
};

struct GraphField {
  static constexpr std::uint32_t node = 1, initializer = 5, input = 11, output = 12,
                                 value_info = 13, sparse_initializer = 15;
};

struct NodeField {
  static constexpr std::uint32_t input = 1, output = 2, name = 3, op_type = 4, attribute = 5,
                                 domain = 7;
};

struct AttributeField {
  static constexpr std::uint32_t name = 1, real = 2, integer = 3, text = 4, tensor = 5, graph = 6,
                                 reals = 7, integers = 8, graphs = 11, type = 20,
                                 sparse_tensor = 22;
};

struct TensorField {
  static constexpr std::uint32_t dims = 1, data_type = 2, segment = 3, float_data = 4,
                                 int32_data = 5, int64_data = 7, name = 8, raw_data = 9,
                                 double_data = 10, uint64_data = 11, external_data = 13,
                                 data_location = 14;
};

struct SparseTensorField {
  static constexpr std::uint32_t values = 1, dims = 3;
};

struct EntryField {
  static constexpr std::uint32_t key = 1, value = 2;
};

/// ValueInfoProto, and the messages that lead from it to the length of an axis.
struct ValueInfoField {
  static constexpr std::uint32_t name = 1, type = 2, tensor_type = 1, element_type = 1, shape = 2,
                                 axis = 1, length = 1;
};

}  // namespace zeropoint::io::onnx
