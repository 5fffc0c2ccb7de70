#pragma once

#include <zeropoint/quantized_tensor.hpp>
#include <zeropoint/rule.hpp>

// The layers that a rule's framework does not run. Each check throws, where guessing would be
// wrong.

namespace zeropoint::ops {

void check_has_layers(const Rule& rule);

/// The types and the weight's zero points. A weight with four axes is a convolution's.
void check_operands(DType input, const QuantizedTensor& weight, const Rule& rule);

void check_output(DType input, DType output, const Rule& rule);

void check_saturation(DType input, DType weights, const Rule& rule);

bool has_zero_zero_points(const Params& params);

}  // namespace zeropoint::ops
