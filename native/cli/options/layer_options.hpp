#pragma once

// What requantize, linear and conv2d share.

#include <optional>
#include <zeropoint/layers.hpp>

#include "command.hpp"
#include "invocation.hpp"

namespace zeropoint::cli {

/// Scales, bias, ReLU and the output's parameters: all that follows the accumulator.
OptionGroup rescaling_options();

/// The dtypes and zero points of a layer's input and weights, and pair saturation.
OptionGroup operand_options();

std::vector<float> read_bias(Arguments& arguments);
std::vector<std::int32_t> read_integer_bias(Arguments& arguments);
Params read_output_params(Arguments& arguments, DType default_dtype);

/// Reads the positional argument INPUT. A bare number is a list of one.
Tensor<double> read_layer_input(Arguments& arguments);

/// Reads the positional argument WEIGHT with its parameters.
QuantizedTensor read_weight(Invocation& invocation);

/// Runs a static Linear, or with `geometry` a Conv2d, on the codes of INPUT, and reports on it.
void run_static_layer(Invocation& invocation, const std::optional<ConvGeometry>& geometry);

}  // namespace zeropoint::cli
