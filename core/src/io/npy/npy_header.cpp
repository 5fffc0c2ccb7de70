#include "io/npy/npy_header.hpp"

#include <optional>
#include <zeropoint/error.hpp>

#include "io/bytes.hpp"
#include "io/strings.hpp"
#include "io/text/encoding.hpp"
#include "io/text/scanner.hpp"

namespace zeropoint::io::npy {
namespace {

std::string_view take(std::string_view& file, std::size_t count) {
  if (count > file.size()) {
    throw Error("the .npy file ends inside its header; it is cut short");
  }
  const std::string_view taken = file.substr(0, count);
  file.remove_prefix(count);
  return taken;
}

std::size_t take_little_endian(std::string_view& file, std::size_t size) {
  return static_cast<std::size_t>(little_endian(take(file, size)));
}

void read_type(std::string_view description, NpyHeader& header) {
  std::string_view type = description;
  if (!type.empty() && contains("<>|=", type.front())) {
    header.big_endian = type.front() == '>';
    type.remove_prefix(1);
  }
  if (!is_one_of(type, {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"})) {
    throw UnsupportedNpyType("the .npy file has the dtype " + quote(description) +
                             "; only bool, integers, float16, float32 and float64 can be read");
  }
  header.kind = type[0];
  header.item_size = static_cast<std::size_t>(type[1] - '0');
}

NpyHeader read_dictionary(std::string_view text) {
  std::string_view type;
  std::string_view order;
  std::optional<Shape> shape;
  text::Scanner scanner(text);
  for (bool more = scanner.accept('{'); more && text::is_quote(scanner.peek());
       more = scanner.accept(',')) {
    const std::string_view key = text::unquote(scanner.take_token());
    scanner.accept(':');
    const std::string_view value = scanner.take_expression();
    if (key == "descr") {
      type = text::unquote(value);
    } else if (key == "fortran_order") {
      order = value;
    } else if (key == "shape") {
      shape = text::try_shape(value);
    }
  }
  if (!scanner.accept('}') || type.empty() || !shape || !is_one_of(order, {"True", "False"})) {
    throw Error("the .npy header " + quote(trim(text)) +
                " is damaged; it needs descr, fortran_order and a shape of at most " +
                std::to_string(max_rank) + " axes");
  }
  NpyHeader header{.fortran_order = order == "True", .shape = *shape};
  read_type(type, header);
  return header;
}

std::string python_tuple(const Shape& shape) {
  const std::string list = format_shape(shape);
  return '(' + list.substr(1, list.size() - 2) + (shape.size() == 1 ? ",)" : ")");
}

}  // namespace

Placement placement_of(const NpyHeader& header) {
  std::string name = header.kind == 'u' ? "uint" : "int";
  name = concat(header.kind == 'f' ? "float" : name, 8 * header.item_size);
  Placement placement{.type = header.kind == 'b'
                                  ? ElementType::boolean
                                  : element_type_named(name).value_or(ElementType::uint8),
                      .big_endian = header.big_endian};
  std::uint64_t stride = 1;
  for (std::size_t axis = 0; header.fortran_order && axis < header.shape.size(); ++axis) {
    placement.strides.push_back(stride);
    stride *= header.shape[axis];
  }
  return placement;
}

NpyHeader take_npy_header(std::string_view& file) {
  take(file, npy_magic.size());
  const std::size_t major = take_little_endian(file, 1);
  const std::size_t minor = take_little_endian(file, 1);
  if (major < 1 || major > 3 || minor != 0) {
    throw Error("the .npy file has version " + std::to_string(major) + "." + std::to_string(minor) +
                "; only 1.0, 2.0 and 3.0 can be read");
  }
  const std::size_t length = take_little_endian(file, major == 1 ? 2 : 4);
  return read_dictionary(text::decode_text(take(file, length)));
}

std::string write_npy_header(const NpyHeader& header) {
  const char multibyte_order = header.big_endian ? '>' : '<';
  std::string dictionary = "{'descr': '";
  dictionary += header.item_size == 1 ? '|' : multibyte_order;
  dictionary += header.kind + std::to_string(header.item_size) + "', 'fortran_order': ";
  dictionary += header.fortran_order ? "True" : "False";
  dictionary += ", 'shape': " + python_tuple(header.shape) + ", }";

  // The data starts on a multiple of 64 bytes, after the version, the length and a newline.
  constexpr std::size_t alignment = 64;
  const std::size_t used = npy_magic.size() + 4 + dictionary.size() + 1;
  dictionary.append((alignment - used % alignment) % alignment, ' ');
  dictionary += '\n';

  std::string file(npy_magic);
  file += {1, 0};
  file += static_cast<char>(dictionary.size() & 0xFFU);
  file += static_cast<char>(dictionary.size() >> 8U);
  return file + dictionary;
}

}  // namespace zeropoint::io::npy
