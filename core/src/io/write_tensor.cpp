#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <zeropoint/error.hpp>
#include <zeropoint/numbers.hpp>
#include <zeropoint/tensor_files.hpp>

#include "base/buffer.hpp"
#include "base/float_bits.hpp"
#include "io/bytes.hpp"
#include "io/npy/npy_header.hpp"
#include "io/strings.hpp"

namespace zeropoint {
using namespace io;

namespace {

/// The text of the element at a row-major position.
using ElementText = std::function<std::string(std::size_t)>;

void check_count(const Shape& shape, std::size_t count) {
  if (element_count(shape) != count) {
    throw Error("the shape " + format_shape(shape) + " does not hold " + count_of(count, "value"));
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tensor has axes
void append_nested(std::string& text, const Shape& shape, std::size_t axis, std::size_t& flat,
                   const ElementText& element) {
  if (axis == shape.size()) {
    text += element(flat++);
    return;
  }
  const std::string separator =
      axis + 1 == shape.size() ? ", " : ",\n" + std::string(axis + 1, ' ');
  text += '[';
  for (std::size_t index = 0; index < shape[axis]; ++index) {
    text += index == 0 ? "" : separator;
    append_nested(text, shape, axis + 1, flat, element);
  }
  text += ']';
}

std::string write_nested(const Shape& shape, const ElementText& element) {
  std::string text;
  std::size_t flat = 0;
  append_nested(text, shape, 0, flat, element);
  return text + '\n';
}

std::string write_rows(const Shape& shape, char delimiter, const ElementText& element) {
  const std::size_t count = element_count(shape);
  const std::size_t width = shape.empty() ? 1 : shape.back();
  std::string text;
  for (std::size_t flat = 0; flat < count; ++flat) {
    text += element(flat);
    text += (flat + 1) % width == 0 ? '\n' : delimiter;
  }
  return text;
}

std::string write_text(TensorFormat format, const Shape& shape, const ElementText& element) {
  const bool fits_table = shape.size() <= 2 && element_count(shape) > 0;
  if (format == TensorFormat::json || (format == TensorFormat::txt && !fits_table)) {
    return write_nested(shape, element);
  }
  if (!fits_table) {
    throw Error("a table cannot hold the shape " + format_shape(shape) +
                "; save it as .npy, .json or .txt");
  }
  switch (format) {
    case TensorFormat::csv: return write_rows(shape, ',', element);
    case TensorFormat::tsv: return write_rows(shape, '\t', element);
    default: return write_rows(shape, ' ', element);
  }
}

}  // namespace

TensorFormat format_of_file(std::string_view file_name) {
  constexpr std::array<std::pair<std::string_view, TensorFormat>, 5> extensions = {{
      {".npy", TensorFormat::npy},
      {".csv", TensorFormat::csv},
      {".tsv", TensorFormat::tsv},
      {".txt", TensorFormat::txt},
      {".json", TensorFormat::json},
  }};
  const std::string lower = to_lower(file_name);
  for (const auto& [extension, format] : extensions) {
    if (lower.ends_with(extension)) {
      return format;
    }
  }
  throw Error("the file name \"" + std::string(file_name) +
              "\" names no format; it must end in .npy, .csv, .tsv, .txt or .json");
}

std::string write_tensor(TensorFormat format, const Tensor<float>& tensor) {
  check_count(tensor.shape, tensor.values.size());
  if (format == TensorFormat::npy) {
    std::string file = npy::write_npy_header({.kind = 'f', .item_size = 4, .shape = tensor.shape});
    for (const float value : tensor.values) {
      append_little_endian(file, bits_of_float(value), sizeof value);
    }
    return file;
  }
  return write_text(format, tensor.shape, [&](std::size_t flat) {
    const float value = tensor.values[flat];
    if (format != TensorFormat::json) {
      return format_number(value);
    }
    // Readers of JSON hold doubles, and have no literal for infinities or NaN.
    const std::string digits = format_number(static_cast<double>(value));
    return std::isfinite(value) ? digits : '"' + digits + '"';
  });
}

std::string write_tensor(TensorFormat format, const Shape& shape, ConstCodeSpan codes) {
  check_count(shape, codes.size());
  if (format != TensorFormat::npy) {
    return write_text(format, shape, [&](std::size_t flat) { return std::to_string(codes[flat]); });
  }
  const auto item_size = static_cast<std::size_t>(bits_of(codes.storage()) / 8);
  const char kind = range_of(codes.storage()).min < 0 ? 'i' : 'u';
  std::string file = npy::write_npy_header({.kind = kind, .item_size = item_size, .shape = shape});
  for (std::size_t flat = 0; flat < codes.size(); ++flat) {
    append_little_endian(file, static_cast<std::uint32_t>(codes[flat]), item_size);
  }
  return file;
}

std::string write_any_tensor(TensorFormat format, const AnyTensor& tensor) {
  if (const auto* const floats = std::get_if<std::vector<float>>(&tensor.elements)) {
    return write_tensor(format, Tensor<float>{tensor.shape, *floats});
  }
  check_count(tensor.shape, tensor.size());
  if (format != TensorFormat::npy) {
    return write_text(format, tensor.shape,
                      [&](std::size_t flat) { return format_number(tensor[flat]); });
  }
  const Buffer buffer = buffer_of(tensor);
  const std::size_t item_size = size_of(buffer.type);
  const auto* const first = static_cast<const char*>(buffer.data);
  // NumPy's letter for a kind of number is the first of its name.
  return npy::write_npy_header(
             {.kind = tensor.dtype().front(), .item_size = item_size, .shape = tensor.shape})
      .append(first, first + tensor.size() * item_size);
}

}  // namespace zeropoint
