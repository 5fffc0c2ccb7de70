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

std::optional<NumpyArray> as_numpy_array(const Node& outer) {
  const Node& node = outer.is_call_of("torch._utils", "_rebuild_device_tensor_from_numpy")
                         ? outer.argument(0)
                         : outer;
  if (node.kind != Node::Kind::object ||
      !is_one_of(node.module, {"numpy.core.multiarray", "numpy._core.multiarray"})) {
    return std::nullopt;
  }
  const bool is_scalar = node.text == "scalar";
  // (version, shape, dtype, is column-major, data)
  const Node& state = node.state != nullptr ? *node.state : none_node();
  const Node& dtype = is_scalar ? node.argument(0) : state[2];
  const std::optional<ElementType> type = numpy_type(dtype.argument(0).text);
  if (!type || dtype.state == nullptr) {
    return std::nullopt;
  }
  return NumpyArray{.shape = is_scalar ? nullptr : &state[1],
                    .data = is_scalar ? &node.argument(1) : &state[4],
                    .type = *type,
                    .big_endian = (*dtype.state)[1].text == ">",
                    .is_column_major = state[3].integer != 0};
}

}  // namespace zeropoint::io::pytorch
