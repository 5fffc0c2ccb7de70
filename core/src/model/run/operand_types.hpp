#pragma once

// A layer runs under a rule that does not take its dtypes as it would once ported: with codes and
// zero points moved by 128, which keeps every real value.

#include <string>
#include <vector>
#include <zeropoint/layers.hpp>

namespace zeropoint::model::run {

/// The codes that a dynamic layer makes of its input.
inline DType dynamic_dtype(const Rule& rule) {
  return rule.dynamic.signed_input ? DType::int8 : DType::uint8;
}

/// Converts the weight, the input and the output of `options`, as far as its rule needs.
void fit_types_to_rule(LayerOptions& options, std::vector<std::string>& notes);
void fit_types_to_rule(DynamicLinearOptions& options, std::vector<std::string>& notes);

/// The tensor in the signed or unsigned twin of its dtype, unless it has this one.
QuantizedTensor in_dtype(QuantizedTensor tensor, DType dtype);

}  // namespace zeropoint::model::run
