#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <zeropoint/tensor.hpp>

namespace zeropoint::formats {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  /// NumPy's letter: 'b' for bool, 'i', 'u' or 'f'.
  char kind = 'f';
  std::size_t item_size = 4;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape = {};
};

/// Reads the header of a .npy file of version 1, 2 or 3, and leaves `file` at the data.
NpyHeader take_npy_header(std::string_view& file);

/// Everything that precedes the data in a file of version 1.
std::string write_npy_header(const NpyHeader& header);

}  // namespace zeropoint::formats
