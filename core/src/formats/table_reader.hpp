#pragma once

#include <zeropoint/tensor_files.hpp>

#include "text.hpp"

namespace zeropoint::formats {

/// Reads rows of numbers: CSV, TSV, spreadsheet pastes and plain lines.
ParsedTensor read_table(const Source& source, const ReadOptions& options);

}  // namespace zeropoint::formats
