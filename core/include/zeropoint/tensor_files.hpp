#pragma once

// zeropoint::formats: tensors from and to text and files.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/any_tensor.hpp>
#include <zeropoint/codes.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// A tensor, and what else its text said.
struct ParsedTensor {
  Tensor<double> tensor;
  /// What the reader skipped or assumed, one sentence each, for the user to see.
  std::vector<std::string> notes;
  /// Set for the printout of a quantized tensor, whose values are real ones and not its codes.
  std::optional<Params> params = {};
  /// The integer type that the source states: a .npy file's, a printout's, a C declaration's.
  std::optional<DType> dtype = {};
  /// The source states a float type, as a .npy file does.
  bool is_float = false;
};

/// The most that read_tensor takes.
inline constexpr std::size_t max_tensor_file_bytes = std::size_t{1} << 30U;

/// How to read a tensor.
struct ReadOptions {
  /// The type of the codes that are expected, unless the text declares one. As int8, 0xFF is -1.
  std::optional<DType> dtype = {};
  /// 16 or 2 for a memory image that does not say so: words of bare digits, as $readmemh takes.
  int radix = 10;
  /// Which array to take from a hex export that holds several.
  std::string array = {};
};

/// Reads a tensor from text or from the bytes of a .npy file, which it recognises by content.
ParsedTensor read_tensor(std::string_view content, const ReadOptions& options = {});

/// Parameters as another tool printed them.
struct StatedParams {
  std::vector<double> scale;
  std::vector<double> zero_point;
  std::optional<DType> dtype = {};
  std::optional<int> axis = {};
};

/// Reads TFLite's get_input_details(), its "(0.5, 128)" alone, or Netron's "0.5 * (q - 128)". Gives
/// nothing for other text.
std::optional<StatedParams> read_stated_params(std::string_view text);

/// The formats that a tensor is written in.
enum class TensorFormat : std::uint8_t { npy, csv, tsv, txt, json };

/// The format that a file name's extension stands for. The error for any other lists them.
TensorFormat format_of_file(std::string_view file_name);

/// The content of a file that holds float32 values. CSV and TSV hold two axes at most.
std::string write_tensor(TensorFormat format, const Tensor<float>& tensor);

/// The same for integers. A .npy file gets their storage type.
std::string write_tensor(TensorFormat format, const Shape& shape, ConstCodeSpan codes);

/// The same in any dtype.
std::string write_any_tensor(TensorFormat format, const AnyTensor& tensor);

}  // namespace zeropoint
