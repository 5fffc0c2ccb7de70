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

/// Whether a rule's layers take an input and weights of these types.
bool takes_types(const LayerRule& rule, DType input, DType weights);

/// Whether Rule::symmetric_convolution takes over for such a convolution.
bool is_symmetric_convolution(const Rule& rule, const Params& weight, std::size_t groups);

/// The layer rule that a convolution runs under.
LayerRule convolution_rule(const Rule& rule, const Params& weight, std::size_t groups);

}  // namespace zeropoint::ops
