#pragma once

#include <optional>
#include <zeropoint/tensor_files.hpp>

#include "io/strings.hpp"

namespace zeropoint::io::text {

/// Reads a matrix as MATLAB and Octave print it, where that is no plain table: in blocks of
/// columns, or under a common factor. Gives nothing for other text.
std::optional<ParsedTensor> read_matlab_printout(const Source& source);

}  // namespace zeropoint::io::text
