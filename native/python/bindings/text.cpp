// Tensors from and to text, numbers as text, and statistics.

#include "long_calls.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

nb::object read_content(nb::handle content, const nb::kwargs& keywords) {
  const auto options = Options(keywords).only<ReadOptions>();
  const nb::bytes bytes(from_package("_arrays", "as_bytes")(content));
  const std::string_view text(bytes.c_str(), bytes.size());
  return to_python(without_gil([&] { return read_tensor(text, options); }));
}

nb::bytes write_content(nb::handle format, nb::handle tensor) {
  const TensorFormat chosen = format_of_file("." + value_from<std::string>(format, "the format"));
  const Array data(tensor);
  const std::string content = without_gil([&] {
    const std::optional<ConstCodeSpan> codes = data.codes();
    return codes ? write_tensor(chosen, data.shape(), *codes)
                 : write_any_tensor(chosen, data.any_tensor());
  });
  return nb::bytes(content.data(), content.size());
}

nb::object read_params(nb::handle text) {
  return to_python(read_stated_params(value_from<std::string>(text, "the text")));
}

/// Calls `compare` on the two as floats, which must have one shape unless either is flat.
template <class Compare>
auto compared(Array original, Array approximate, const Compare& compare) {
  if (original.shape().size() > 1 && approximate.shape().size() > 1 &&
      original.shape() != approximate.shape()) {
    throw Error("the original has the shape " + format_shape(original.shape()) +
                ", but the approximation " + format_shape(approximate.shape()));
  }
  return without_gil_if_large(original.size(),
                              [&] { return compare(original.floats(), approximate.floats()); });
}

nb::object measure(nb::handle original, nb::handle approximate) {
  return to_python(compared(Array(original), Array(approximate), measure_error));
}

nb::object errors(nb::handle original, nb::handle approximate) {
  const Array first(original);
  return array_of(compared(first, Array(approximate), errors_of), first.shape());
}

nb::object histogram(nb::handle values, nb::handle bins) {
  Array data(values);
  const auto count = value_from<std::size_t>(bins, "bins");
  return to_python(
      without_gil_if_large(data.size(), [&] { return histogram_of(data.floats(), count); }));
}

nb::object shortest_digits(nb::handle value, Optional precision) {
  const auto number = value_from<double>(value, "the value");
  const bool is_float32 =
      !is_set(precision) || value_from<Precision>(precision, "precision") == Precision::float32;
  return to_python(is_float32 ? format_number(static_cast<float>(number)) : format_number(number));
}

nb::object exact_digits(nb::handle value) {
  return to_python(format_exact(value_from<double>(value, "the value")));
}

}  // namespace

void define_text(nb::module_& module) {
  define(module,
         "read_tensor(content: str | bytes, **options: Unpack[ReadOptions]) -> ParsedTensor",
         "Reads a tensor from text, or from the bytes of a text or .npy file.", read_content);
  define(module, "write_tensor(format: str, tensor: TensorLike) -> bytes",
         "The content of a file in the format npy, csv, tsv, txt or json.", write_content);
  define(module, "read_stated_params(text: str) -> StatedParams | None",
         "A scale and a zero point as TFLite or Netron prints them, or None for other text.",
         read_params);
  define(module, "measure_error(original: TensorLike, approximate: TensorLike) -> ErrorStatistics",
         "How far approximations are from their originals.", measure);
  define(module,
         "errors_of(original: TensorLike, approximate: TensorLike) -> NDArray[numpy.float32]",
         "approximate - original, element by element.", errors);
  define(module, "histogram_of(values: TensorLike, bins: int) -> Histogram",
         "Counts the finite values in equal bins.", histogram);
  define(module, "format_number(value: float, precision: Precision = 'float32') -> str",
         "The shortest digits that identify a value at that precision.", shortest_digits);
  define(module, "format_exact(value: float) -> str", "Every digit of a value.", exact_digits);
}

}  // namespace zeropoint::python
