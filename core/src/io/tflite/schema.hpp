#pragma once

// The parts of TFLite's schema that the reader uses: field numbers, and the meaning of codes.

#include <cstdint>
#include <string>

namespace zeropoint::io::tflite {

struct ModelField {
  static constexpr int version = 0, operator_codes = 1, subgraphs = 2, description = 3, buffers = 4;
};

struct SubgraphField {
  static constexpr int tensors = 0, inputs = 1, outputs = 2, operators = 3;
};

struct TensorField {
  static constexpr int shape = 0, type = 1, buffer = 2, name = 3, quantization = 4, sparsity = 6,
                       shape_signature = 7, external_buffer = 10;
};

struct QuantizationField {
  static constexpr int scale = 2, zero_point = 3, details_type = 4, details = 5, axis = 6;
};

struct BlockwiseField {
  static constexpr int scales = 0, zero_points = 1, block_size = 2;
};

struct BufferField {
  static constexpr int data = 0, offset = 1, size = 2;
};

struct OperatorCodeField {
  static constexpr int short_code = 0, custom_name = 1, code = 3;
};

struct OperatorField {
  static constexpr int code_index = 0, inputs = 1, outputs = 2, options_type = 3, options = 4;
};

struct FullyConnectedField {
  static constexpr int weights_format = 1, asymmetric_inputs = 3;
};

/// Convolutions of both kinds. The dilations follow the activation: width, then height.
struct ConvField {
  static constexpr int padding = 0, stride_width = 1, stride_height = 2;
};

inline constexpr std::uint32_t kSchemaVersion = 3;
inline constexpr std::uint8_t kBlockwiseDetails = 2;
inline constexpr std::int8_t kSamePadding = 0;

/// "conv_2d" and so on. A code that is newer than this reader gives "operator_250".
std::string operator_name(std::int32_t code);

/// "float32" and so on, spelt as ElementTraits::name where there is such a type.
std::string type_name(int code);

}  // namespace zeropoint::io::tflite
