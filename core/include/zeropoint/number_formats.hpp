#pragma once

// Small floats and block formats: FP8, MX, NVFP4, NF4 and GGUF's types. docs/formats.md has the
// arithmetic.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/context.hpp>
#include <zeropoint/diagnosis.hpp>
#include <zeropoint/dtype.hpp>
#include <zeropoint/statistics.hpp>
#include <zeropoint/steps.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// One library's way of choosing a format's scales and codes.
struct FormatRule {
  std::string_view name;
  std::string_view title;
};

/// A way of storing real numbers in few bits.
struct NumberFormat {
  /// "float8_e4m3fn", "mxfp4", "q4_0" and so on.
  std::string_view name;
  std::string_view title;
  int code_bits = 0;
  /// The codes that can be stored.
  Range codes = {};
  /// Where a code is a float, the bits of its two fields. Otherwise 0.
  int exponent_bits = 0;
  int mantissa_bits = 0;
  /// The values of one block, or 0 for a format with none.
  std::size_t block_size = 0;
  /// With each value's share of the scales.
  double bits_per_value = 0;
  /// The first is the default. There are none for a format that is only decoded.
  std::vector<FormatRule> rules;
};

/// Every format.
std::vector<NumberFormat> number_formats();

/// The format of this name, in any case of letters. The error for another lists the valid ones.
NumberFormat number_format(std::string_view name);

/// What each pattern of a code's bits stands for, before any zero point or scale.
std::vector<float> levels_of(std::string_view format);

/// How to encode a tensor.
struct EncodeOptions {
  /// The name of a number format.
  std::string format = {};
  /// One of that format's rules. Empty means its first.
  std::string like = {};
  /// For nf4 and bnb_fp4, whose blocks have 64 values unless this says otherwise.
  std::size_t block_size = 0;
  /// For a small float, what the values are divided by first. For nvfp4, it replaces the scale that
  /// is chosen for the whole tensor.
  std::optional<double> tensor_scale = {};
};

/// A tensor in a number format.
struct EncodedTensor {
  std::string format = {};
  Shape shape = {};
  /// GGUF's blocks as a file has them. In the other formats, all codes and then all scales.
  std::vector<std::uint8_t> packed = {};
  /// As in EncodeOptions.
  std::size_t block_size = 0;
  std::optional<double> tensor_scale = {};
};

/// Quantizes and packs. Blocks run along the last axis, which they must fill; those of nf4 and
/// bnb_fp4 run on through the whole tensor.
EncodedTensor encode(Context& context, const Tensor<float>& tensor, const EncodeOptions& options);
EncodedTensor encode(Context& context, std::span<const float> values, const Shape& shape,
                     const EncodeOptions& options);

/// Takes bytes from elsewhere, and checks their number. Without a shape, they are one row.
EncodedTensor from_packed(std::vector<std::uint8_t> packed, const EncodeOptions& options,
                          const std::optional<Shape>& shape = {});

/// The real values, as the format's own library gives them.
Tensor<float> decode(Context& context, const EncodedTensor& tensor);

/// The same into the caller's buffer. `packed` stands in for the tensor's own, to spare a copy.
void decode(Context& context, const EncodedTensor& tensor, std::span<const std::uint8_t> packed,
            std::span<float> values);

/// The numbers within packed bytes. A value is (level − zero_point) × scale + offset.
struct UnpackedTensor {
  /// As they are stored: the bits of a float, a position in a table, or an integer.
  Tensor<std::int32_t> codes = {};
  /// The level of each code. Empty where a code is its own level.
  std::vector<float> levels = {};
  /// One for each group of values, with any scale of scales multiplied in.
  Tensor<float> scale = {};
  std::optional<Tensor<float>> zero_point = {};
  std::optional<Tensor<float>> offset = {};
  /// The group of each column, where GPTQ's g_idx shuffles them. Otherwise groups are neighbours.
  std::vector<std::size_t> column_groups = {};
};

/// Takes the codes and the scales out of their bytes.
UnpackedTensor unpack(const EncodedTensor& tensor);

/// These change the code at a row-major position, within its byte. Bit 0 is the lowest.
void set_code(EncodedTensor& tensor, std::size_t flat, std::int64_t code);
void flip_bit(EncodedTensor& tensor, std::size_t flat, int bit);

/// Neighbouring bits. They go on into the next byte, which holds the higher ones.
struct BitRun {
  std::size_t byte = 0;
  /// 0 is the lowest.
  int first_bit = 0;
  int count = 0;
};

/// One of the stored numbers that a value is made of.
struct StoredField {
  /// The id of the step that reads it: "code", "scale", "zero_point", "sub_scale" and so on.
  std::string id = {};
  /// In a model, the tensor whose bytes hold it.
  std::string tensor = {};
  /// Its lower bits, and then any higher ones that lie elsewhere.
  std::vector<BitRun> bits = {};
  /// Those bits, and what they stand for.
  std::string pattern = {};
  double value = 0;
};

/// One value's way out of its bytes.
struct Decoding {
  std::int32_t code = 0;
  float value = 0;
  std::vector<StoredField> fields = {};
  /// The last is "dequantize".
  Steps steps = {};
};

/// The value at a row-major position: where its bits lie, and how they combine.
Decoding explain_decode(const EncodedTensor& tensor, std::size_t flat);

/// The same value's way in and back: how its block's scale is chosen, ending in "scale"; its own
/// steps, ending in "bits"; and then "dequantize" and "error".
Steps explain_encode(const Tensor<float>& tensor, const EncodeOptions& options, std::size_t flat);

/// Which of the format's rules gave this? `expected` holds codes, or else decoded values.
Diagnosis diagnose_encode(Context& context, const Tensor<float>& tensor,
                          const EncodeOptions& options, const Tensor<double>& expected);

/// What one format makes of a tensor.
struct FormatScore {
  std::string format = {};
  double bits_per_value = 0;
  ErrorStatistics error = {};
  /// How the tensor was adapted to the format, if it was.
  std::string note = {};
};

/// Tries each format that can be encoded, under its default rule. The least error comes first.
std::vector<FormatScore> rank_formats(Context& context, const Tensor<float>& tensor);

}  // namespace zeropoint
