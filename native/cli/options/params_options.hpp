#pragma once

// The options that state a tensor's quantization parameters.

#include <string_view>
#include <zeropoint/params.hpp>
#include <zeropoint/quantized_tensor.hpp>

#include "command.hpp"
#include "invocation.hpp"

namespace zeropoint::cli {

/// The dtype, the groups and the range: all but the scale and the zero point.
OptionGroup scheme_options();

/// The same with --scale and --zero-point.
OptionGroup params_options();

/// Reads the options of params_options() for a tensor of this shape. --scale is required.
Params read_params(Invocation& invocation, const Shape& shape);

/// Reads the positional argument `name` as codes under those parameters.
QuantizedTensor read_quantized(Invocation& invocation, std::string_view name);

/// Reports a tensor's shape, parameters and codes as the main result, and the values they stand
/// for.
void report_quantized(Invocation& invocation, const QuantizedTensor& tensor, const Rule& rule);

}  // namespace zeropoint::cli
