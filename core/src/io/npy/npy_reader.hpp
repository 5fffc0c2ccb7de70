#pragma once

#include <string_view>
#include <zeropoint/tensor_files.hpp>

namespace zeropoint::io::npy {

/// Reads a .npy file into row-major order.
ParsedTensor read_npy(std::string_view file);

}  // namespace zeropoint::io::npy
