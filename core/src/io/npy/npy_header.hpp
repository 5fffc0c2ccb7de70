#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <zeropoint/error.hpp>
#include <zeropoint/tensor.hpp>

#include "io/elements.hpp"

namespace zeropoint::io::npy {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  /// NumPy's letter: 'b' for bool, 'i', 'u' or 'f'.
  char kind = 'f';
  std::size_t item_size = 4;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape = {};
};

/// A sound file of strings, objects, records or complex numbers.
class UnsupportedNpyType : public Error {
 public:
  using Error::Error;
};

/// How the elements lie after the header.
Placement placement_of(const NpyHeader& header);

/// Reads the header of a .npy file of version 1, 2 or 3, and leaves `file` at the data.
NpyHeader take_npy_header(std::string_view& file);

/// Everything that precedes the data in a file of version 1.
std::string write_npy_header(const NpyHeader& header);

}  // namespace zeropoint::io::npy
