#pragma once

#include <zeropoint/tensor_files.hpp>

#include "io/strings.hpp"

namespace zeropoint::io::text {

/// Reads rows of numbers: CSV, TSV, spreadsheet pastes and plain lines.
ParsedTensor read_table(const Source& source, const ReadOptions& options);

}  // namespace zeropoint::io::text
