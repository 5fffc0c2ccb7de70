#pragma once

// What quantize and dequantize do with --format.

#include "command.hpp"
#include "invocation.hpp"

namespace zeropoint::cli {

OptionGroup format_options();

void encode_in_format(Invocation& invocation);
void decode_from_format(Invocation& invocation);

}  // namespace zeropoint::cli
