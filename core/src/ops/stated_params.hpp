#pragma once

// Conversions whose scale and zero point are operands, as ONNX has them, since they are computed
// while the model runs or differ along an `axis`. Their codes have no parameters of their own.

#include "ops/operator.hpp"

namespace zeropoint::ops {

/// The operands are the tensor, the scale, and perhaps the zero point.
Computation quantize_as_stated(const Setup& setup);
Computation dequantize_as_stated(const Setup& setup);

}  // namespace zeropoint::ops
