#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <zeropoint/dtype.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint::io::text {

/// What stands before a bracketed tensor: "Parameter containing:", "x =", "int8_t w[2][3] =".
struct Preamble {
  std::string_view text;
  /// The rest of the input, from the tensor on.
  std::string_view body;
  /// The lengths in a C declaration, if all of them are numbers.
  std::optional<Shape> declared_shape = {};
  /// The other lengths, if the first is left open as in "w[][3]".
  std::optional<Shape> declared_row = {};
  std::optional<DType> declared_dtype = {};
  /// A std::array may have a pair of braces more than it has axes.
  bool is_std_array = false;
};

/// Finds where a bracketed tensor starts. Gives nothing for a table.
std::optional<Preamble> find_preamble(std::string_view text);

/// Where the text is a C macro with a list, "#define W {1, 2}", blanks all that would hide it as a
/// comment. Lines and columns stay as they were.
std::string uncover_macro(std::string text);

/// Whether this call only wraps its first argument, as "tensor", "np.array" and "np.float32" do.
bool is_wrapper(std::string_view name);

}  // namespace zeropoint::io::text
