// Tensors in small floats and block formats.

#include "number_formats.hpp"

#include <algorithm>

#include "long_calls.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

std::span<const std::uint8_t> bytes_in(const Array& packed) {
  const std::optional<ConstCodeSpan> codes = packed.codes();
  if (!codes || codes->storage() != DType::uint8) {
    throw Error("an EncodedTensor's packed bytes must be an array of uint8");
  }
  return {static_cast<const std::uint8_t*>(codes->data()), codes->size()};
}

/// All but its bytes.
EncodedTensor layout_of(nb::handle given) {
  if (!is_encoded(given)) {
    refuse(given, "the tensor", "an EncodedTensor, as encode and from_packed give");
  }
  EncodedTensor tensor;
  fields::for_each_row<EncodedTensor>([&](auto row) {
    if constexpr (row.role == fields::Role::plain) {
      if (const nb::object value = given.attr(row.name); is_set(value)) {
        read(value, row.name, row.of(tensor));
      }
    }
  });
  return tensor;
}

EncodedTensor encoded_from(nb::handle given) {
  EncodedTensor tensor = layout_of(given);
  const Array packed(nb::getattr(given, "packed"));
  const std::span<const std::uint8_t> bytes = bytes_in(packed);
  tensor.packed.assign(bytes.begin(), bytes.end());
  return tensor;
}

nb::object list_formats() { return to_python(number_formats()); }

nb::object find_format(nb::handle name) {
  return to_python(number_format(value_from<std::string>(name, "the format")));
}

nb::object list_levels(nb::handle format) {
  return array_of(levels_of(value_from<std::string>(format, "the format")));
}

nb::object encode_values(nb::handle values, const nb::kwargs& keywords) {
  Options options(keywords);
  Array data = data_from(values, options);
  const auto given = options.only<EncodeOptions>();
  return to_python(without_gil_if_large(data.size(), [&](Context& context) {
    return encode(context, data.floats(), data.shape(), given);
  }));
}

nb::object take_packed(nb::handle packed, const nb::kwargs& keywords) {
  Options options(keywords);
  const auto shape = options.take_or<std::optional<Shape>>("shape", {});
  const auto given = options.only<EncodeOptions>();
  const QuantizedTensor bytes = tensor_of_codes(Params(), Array(packed));
  const auto* const first = static_cast<const std::uint8_t*>(bytes.codes().data());
  return to_python(from_packed({first, first + bytes.size()}, given, shape));
}

nb::object decode_tensor(nb::handle given, Optional out) {
  const EncodedTensor tensor = layout_of(given);
  const Array packed(nb::getattr(given, "packed"));
  const std::size_t count = element_count(tensor.shape);
  if (count / 8 > packed.size()) {
    zeropoint::unpack(encoded_from(given));  // says what is wrong, before memory is set aside
  }
  const Output output(is_set(out) ? nb::handle(out) : nb::handle(), tensor.shape,
                      nb::dtype<float>());
  const std::span<float> values = output.span<float>(count);
  check_apart(packed.bytes(), std::as_bytes(values));
  without_gil_if_large(
      count, [&](Context& context) { decode(context, tensor, bytes_in(packed), values); });
  return output.array<float>(tensor.shape);
}

nb::object unpack_tensor(nb::handle given) {
  const EncodedTensor tensor = encoded_from(given);
  return to_python(
      without_gil_if_large(tensor.packed.size(), [&] { return zeropoint::unpack(tensor); }));
}

nb::object explain_decoding(nb::handle given, nb::handle index) {
  const EncodedTensor tensor = encoded_from(given);
  return to_python(explain_decode(tensor, position_from(index, tensor.shape)));
}

nb::object explain_encoding(nb::handle values, Optional index, const nb::kwargs& keywords) {
  Options options(keywords);
  const Array data = data_from(values, options);
  return to_python(explain_encode(data.tensor<float>(), options.only<EncodeOptions>(),
                                  is_set(index) ? position_from(index, data.shape()) : 0));
}

nb::object diagnose_encoding(nb::handle values, nb::handle expected, const nb::kwargs& keywords) {
  Options options(keywords);
  const Tensor<float> tensor = data_from(values, options).tensor<float>();
  const auto given = options.only<EncodeOptions>();
  const Tensor<double> seen = Array(expected, "expected").tensor<double>();
  return to_python(
      without_gil([&](Context& context) { return diagnose_encode(context, tensor, given, seen); }));
}

nb::object rank_on_values(nb::handle values) {
  const Tensor<float> tensor = Array(values).tensor<float>();
  return to_python(without_gil([&](Context& context) { return rank_formats(context, tensor); }));
}

}  // namespace

bool is_encoded(nb::handle tensor) {
  return !nb::isinstance<Quantized>(tensor) &&
         nb::isinstance(tensor, from_package("_fields", "EncodedTensor"));
}

void edit_encoded(nb::handle tensor, const std::function<void(EncodedTensor&)>& change) {
  EncodedTensor copy = encoded_from(tensor);
  change(copy);
  const nb::object packed = nb::getattr(tensor, "packed");
  const Output own(packed, Array(packed).shape(), nb::dtype<std::uint8_t>());
  std::copy(copy.packed.begin(), copy.packed.end(), static_cast<std::uint8_t*>(own.data()));
}

void define_number_formats(nb::module_& module) {
  define(module, "number_formats() -> list[NumberFormat]",
         "Every small float and block format, with its rules.", list_formats);
  define(module, "number_format(name: str) -> NumberFormat", "One of those.", find_format);
  define(module, "levels_of(format: str) -> NDArray[numpy.float32]",
         "What each pattern of a code's bits stands for, before any zero point or scale.",
         list_levels);
  define(module, "encode(values: TensorLike, **options: Unpack[FormatOptions]) -> EncodedTensor",
         "Quantizes to a number format, such as format=\"mxfp4\", and packs the result.",
         encode_values);
  define(module,
         "from_packed(packed: TensorLike, **options: Unpack[FormatOptions]) -> EncodedTensor",
         "Takes a copy of bytes from elsewhere. Without a `shape`, they are one row.", take_packed);
  define(module,
         "decode(tensor: EncodedTensor, out: NDArray[Any] | None = None) -> NDArray[numpy.float32]",
         "The real values, as the format's own library gives them.", decode_tensor);
  define(module, "unpack(tensor: EncodedTensor) -> UnpackedTensor",
         "A copy of the codes and the scales; `set_code` changes the tensor's own.", unpack_tensor);
  define(module, "explain_decode(tensor: EncodedTensor, index: Index) -> Decoding",
         "One value: where its bits lie, and how they combine.", explain_decoding);
  define(module,
         "explain_encode(values: TensorLike, index: Index | None = None, "
         "**options: Unpack[FormatOptions]) -> Steps",
         "How the first value, or the one at `index`, gets its scale and its code.",
         explain_encoding);
  define(module,
         "diagnose_encode(values: TensorLike, expected: TensorLike, "
         "**options: Unpack[FormatOptions]) -> Diagnosis",
         "Which of the format's rules gave this? `expected` holds codes, or else decoded values.",
         diagnose_encoding);
  define(module, "rank_formats(values: TensorLike) -> list[FormatScore]",
         "Tries each format that can be encoded. The least error comes first.", rank_on_values);
}

}  // namespace zeropoint::python
