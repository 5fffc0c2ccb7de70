#pragma once

#include <zeropoint/params.hpp>
#include <zeropoint/quantized_tensor.hpp>
#include <zeropoint/rule.hpp>

#include "kernels/kernel.hpp"

// A rule and parameters, boiled down to what a kernel or the reference takes.

namespace zeropoint::affine {

inline const QuantizeRule& quantize_rule(const Params& params, const Rule& rule) {
  return rule.per_channel_quantize && !params.is_per_tensor() ? *rule.per_channel_quantize
                                                              : rule.quantize;
}

/// Throws if the rule's framework refuses these parameters.
kernels::QuantizeMode quantize_mode(const Params& params, const Rule& rule);

Dequantizing dequantize_kind(const Params& params, const Rule& rule);

/// Fake quantization is separate code in PyTorch, and its arithmetic differs in places.
Rule fake_quantization_rule(const Params& params, Rule rule);

/// oneDNN is handed reciprocals, and inverts them again.
inline float inverted_twice(double scale) { return 1.0F / static_cast<float>(1.0 / scale); }

/// What x is divided or multiplied by.
inline float quantize_factor(double scale, Scaling scaling) {
  switch (scaling) {
    case Scaling::divide: return static_cast<float>(scale);
    case Scaling::reciprocal: return 1.0F / static_cast<float>(scale);
    case Scaling::double_reciprocal: return static_cast<float>(1.0 / scale);
    default: return 1.0F / inverted_twice(scale);
  }
}

/// The scale at the precision that `kind` multiplies in.
inline double dequantize_scale(double scale, Dequantizing kind) {
  return kind == Dequantizing::double_product ? scale : static_cast<float>(scale);
}

/// Float zero points are float32 values.
inline double dequantize_zero_point(const Params& params, std::size_t group) {
  const double zero_point = params.zero_points()[group];
  return params.has_float_zero_point() ? static_cast<float>(zero_point) : zero_point;
}

}  // namespace zeropoint::affine
