#pragma once

#include <zeropoint/tensor_files.hpp>

#include "preamble.hpp"
#include "text.hpp"

namespace zeropoint::formats {

/// Reads nested brackets: JSON, Python lists, printouts of PyTorch and NumPy, C initializers.
ParsedTensor read_nested(const Source& source, const Preamble& preamble,
                         const ReadOptions& options);

}  // namespace zeropoint::formats
