#pragma once

#include <zeropoint/tensor_files.hpp>

#include "io/strings.hpp"
#include "io/text/preamble.hpp"

namespace zeropoint::io::text {

/// Reads nested brackets: JSON, Python lists, printouts of PyTorch and NumPy, C initializers.
ParsedTensor read_nested(const Source& source, const Preamble& preamble,
                         const ReadOptions& options);

}  // namespace zeropoint::io::text
