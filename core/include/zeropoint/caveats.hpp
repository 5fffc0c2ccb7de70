#pragma once

// A *caveat* is a sentence on why a rule's result may not be its framework's, in a case that was
// measured and fits no rule. Each function gives an empty one for any other case.

#include <cstddef>
#include <optional>
#include <string_view>
#include <zeropoint/layers.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/rule.hpp>

namespace zeropoint {

/// For a tensor of `count` values.
std::string_view quantize_caveat(const Params& params, std::size_t count, const Rule& rule);
std::string_view dequantize_caveat(const Params& params, std::size_t count, const Rule& rule);

std::string_view dynamic_quantize_caveat(const Rule& rule);

/// For a convolution, or without a geometry for a Linear, on an input that it takes.
std::string_view layer_caveat(const LayerOptions& options,
                              const std::optional<ConvGeometry>& geometry, const Shape& input);

}  // namespace zeropoint
