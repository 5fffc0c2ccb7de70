#pragma once

#include <span>
#include <zeropoint/codes.hpp>
#include <zeropoint/context.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/quantized_tensor.hpp>
#include <zeropoint/rule.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// q = clamp(round(x / s) + z), into the caller's buffer. Infinities saturate; NaN becomes z.
void quantize(Context& context, std::span<const float> values, const Shape& shape,
              const Params& params, CodeSpan codes, const Rule& rule = default_rule());

/// The same into a new tensor.
QuantizedTensor quantize(Context& context, const Tensor<float>& tensor, const Params& params,
                         const Rule& rule = default_rule());

/// x = (q - z) * s, into the caller's buffer.
void dequantize(Context& context, ConstCodeSpan codes, const Shape& shape, const Params& params,
                std::span<float> values, const Rule& rule = default_rule());

/// The same into a new tensor.
Tensor<float> dequantize(Context& context, const QuantizedTensor& tensor,
                         const Rule& rule = default_rule());

/// Moves each value onto the grid of `params` and keeps it a float, as training does.
Tensor<float> fake_quantize(Context& context, const Tensor<float>& tensor, const Params& params,
                            const Rule& rule = default_rule());

/// For dynamic_quantize.
struct DynamicOptions {
  /// uint8 or int8.
  DType dtype = DType::uint8;
  bool reduce_range = false;
  Rule rule = default_rule();
};

/// Chooses one scale and zero point from this tensor alone, as a runtime does, and quantizes it.
QuantizedTensor dynamic_quantize(Context& context, const Tensor<float>& tensor,
                                 const DynamicOptions& options = {});

}  // namespace zeropoint
