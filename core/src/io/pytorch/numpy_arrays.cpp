#include "io/pytorch/numpy_arrays.hpp"

#include <utf8/checked.h>

#include "io/strings.hpp"

namespace zeropoint::io::pytorch {
namespace {

/// From "f4" and its like.
std::optional<ElementType> numpy_type(std::string_view code) {
  for (int each = 0; each <= static_cast<int>(ElementType::float64); ++each) {
    const ElementTraits& traits = traits_of(static_cast<ElementType>(each));
    if (code == concat(std::string(1, traits.kind), traits.bits / 8) && traits.bits >= 8) {
      return traits.type;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string NumpyArray::bytes() const {
  if (!data->is_call_of("_codecs", "encode")) {
    return std::string(data->text);
  }
  // Protocol 2 has no bytes, so each is written as the character of that number.
  const std::string text = as_utf8(data->argument(0).text);
  std::string decoded;
  for (auto rest = text.begin(); rest != text.end();) {
    decoded += static_cast<char>(utf8::next(rest, text.end()));
  }
  return decoded;
}

bool is_numpy_call(const Node& node) {
  return node.kind == Node::Kind::object && node.module.starts_with("numpy.") &&
         is_one_of(node.text, {"scalar", "_reconstruct", "_frombuffer", "_mareconstruct"});
}

std::optional<NumpyArray> as_numpy_array(const Node& outer) {
  const Node& node = outer.is_call_of("torch._utils", "_rebuild_device_tensor_from_numpy")
                         ? outer.argument(0)
                         : outer;
  const bool is_scalar = node.text == "scalar";
  if (!is_numpy_call(node) || node.text == "_mareconstruct") {
    return std::nullopt;
  }
  // Protocol 5 passes (data, dtype, shape, order), and the earlier ones set a state.
  const bool is_buffer = node.text == "_frombuffer";
  // (version, shape, dtype, is column-major, data)
  const Node& state = node.state != nullptr ? *node.state : none_node();
  const Node& dtype = is_scalar ? node.argument(0) : is_buffer ? node.argument(1) : state[2];
  const std::optional<ElementType> type = numpy_type(dtype.argument(0).text);
  if (!type || dtype.state == nullptr) {
    return std::nullopt;
  }
  const bool big_endian = (*dtype.state)[1].text == ">";
  if (is_buffer) {
    const std::string_view order = node.argument(3).text;
    return is_one_of(order, {"C", "F"})
               ? std::optional(NumpyArray{&node.argument(2), &node.argument(0), *type, big_endian,
                                          order == "F"})
               : std::nullopt;
  }
  return NumpyArray{.shape = is_scalar ? nullptr : &state[1],
                    .data = is_scalar ? &node.argument(1) : &state[4],
                    .type = *type,
                    .big_endian = big_endian,
                    .is_column_major = state[3].integer != 0};
}

}  // namespace zeropoint::io::pytorch
