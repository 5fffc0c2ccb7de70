#pragma once

// A *memory image* is the text that hardware tools load: Verilog's $readmemh, or Xilinx's .coe.

#include <optional>
#include <zeropoint/tensor_files.hpp>

#include "io/strings.hpp"

namespace zeropoint::io::text {

/// Gives nothing unless the text, or `options`, says that it is one. Refuses words that look
/// hexadecimal where neither does.
std::optional<ParsedTensor> read_memory_image(const Source& source, const ReadOptions& options);

}  // namespace zeropoint::io::text
