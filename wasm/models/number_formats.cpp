// Tensors in small floats and block formats.

#include <emscripten/bind.h>

#include <zeropoint/number_formats.hpp>

#include "from_js.hpp"
#include "guarded.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

Context& formats_context() {
  static Context context;
  return context;
}

EncodedTensor encoded_from(const val& given) {
  return from_packed(
      vector_from<std::uint8_t>(given[key("packed")]), options_from<EncodeOptions>(given),
      is_set(given[key("shape")]) ? std::optional(shape_from(given[key("shape")])) : std::nullopt);
}

val list_formats() { return to_js(number_formats()); }

val find_format(const val& name) { return to_js(number_format(text_from(name, "the format"))); }

val list_levels(const val& format) {
  return typed_array(levels_of(text_from(format, "the format")));
}

val encode_values(const val& tensor, const val& options) {
  return to_js(
      encode(formats_context(), tensor_from<float>(tensor), options_from<EncodeOptions>(options)));
}

val take_packed(const val& given) { return to_js(encoded_from(given)); }

val decode_tensor(const val& given) {
  return to_js(decode(formats_context(), encoded_from(given)));
}

val unpack_encoded(const val& given) { return to_js(unpack(encoded_from(given))); }

val with_code(const val& given, const val& index, const val& code) {
  EncodedTensor tensor = encoded_from(given);
  zeropoint::set_code(tensor, position_from(index, tensor.shape), int_from(code, "code"));
  return typed_array(tensor.packed);
}

val with_flip(const val& given, const val& index, const val& bit) {
  EncodedTensor tensor = encoded_from(given);
  flip_bit(tensor, position_from(index, tensor.shape), int_from(bit, "bit"));
  return typed_array(tensor.packed);
}

val explain_decoding(const val& given, const val& index) {
  const EncodedTensor tensor = encoded_from(given);
  return to_js(explain_decode(tensor, position_from(index, tensor.shape)));
}

val explain_encoding(const val& given, const val& index, const val& options) {
  const Tensor<float> tensor = tensor_from<float>(given);
  return to_js(explain_encode(tensor, options_from<EncodeOptions>(options),
                              position_from(index, tensor.shape)));
}

val diagnose_encoding(const val& tensor, const val& expected, const val& options) {
  return to_js(diagnose_encode(formats_context(), tensor_from<float>(tensor),
                               options_from<EncodeOptions>(options),
                               tensor_from<double>(expected)));
}

val rank_on_values(const val& tensor) {
  return to_js(rank_formats(formats_context(), tensor_from<float>(tensor)));
}

}  // namespace

EMSCRIPTEN_BINDINGS(number_formats) {
  expose<list_formats>("numberFormats");
  expose<find_format>("numberFormat");
  expose<list_levels>("levelsOf");
  expose<encode_values>("encode");
  expose<take_packed>("fromPacked");
  expose<decode_tensor>("decode");
  expose<unpack_encoded>("unpack");
  expose<with_code>("withCode");
  expose<with_flip>("withFlip");
  expose<explain_decoding>("explainDecode");
  expose<explain_encoding>("explainEncode");
  expose<diagnose_encoding>("diagnoseEncode");
  expose<rank_on_values>("rankFormats");
}

}  // namespace zeropoint::js
