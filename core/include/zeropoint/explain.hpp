#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>
#include <zeropoint/calibration.hpp>
#include <zeropoint/layers.hpp>
#include <zeropoint/matmul.hpp>
#include <zeropoint/quantize.hpp>
#include <zeropoint/requantize.hpp>
#include <zeropoint/steps.hpp>

namespace zeropoint {

/// One value's way there and back: "scale", "round" and "shift" (swapped where z goes in before
/// rounding), "clamp", "bits", "dequantize", "error". `group` is from Params::group_of.
Steps explain_quantize(float value, const Params& params, const Rule& rule = default_rule(),
                       std::size_t group = 0);

/// The same as fake_quantize goes, whose result is that of the step "dequantize".
Steps explain_fake_quantize(float value, const Params& params, const Rule& rule = default_rule(),
                            std::size_t group = 0);

/// One code's way back: "bits", "unshift", "dequantize".
Steps explain_dequantize(std::int32_t code, const Params& params, const Rule& rule = default_rule(),
                         std::size_t group = 0);

/// How one group's parameters were chosen: "min", "max", more by method and rule, then "scale" and
/// "zero_point".
Steps explain_calibration(const Observer& observer, std::size_t group = 0);

/// The same for dynamic_quantize.
Steps explain_dynamic_params(Context& context, const Tensor<float>& tensor,
                             const DynamicOptions& options = {});

/// One product of stored codes, before zero points are taken out.
struct Term {
  std::int32_t input = 0;
  std::int32_t weight = 0;
  std::int32_t product = 0;
  std::int64_t running_sum = 0;
};

/// One output of a matrix product or a layer, traced to the bit.
struct Trace {
  std::vector<Term> terms;
  /// Filled only when pair saturation is emulated.
  std::vector<ProductPair> pairs;
  /// "products", "saturation" if emulated, "input_zero_point", "weight_zero_point",
  /// "both_zero_points", "accumulator"; then, for a layer, the steps of explain_requantize.
  Steps steps;
  /// For each term, the row-major position of its input. Unset in a convolution's padding.
  std::vector<std::optional<std::size_t>> input_positions = {};
};

/// The sum behind one element of a × b.
Trace explain_matmul(const QuantizedTensor& a, const QuantizedTensor& b, std::size_t row,
                     std::size_t column, const MatmulOptions& options = {});

/// One accumulator's way to its code, with the rule's real constants. The ids vary by rule
/// ("multiplier", "exponent", "fixed_point", "bias", "rescale", "round", "shift"); the last two are
/// "clamp" and "dequantize".
Steps explain_requantize(const Tensor<std::int32_t>& accumulators, const RequantizeOptions& options,
                         std::size_t flat);

/// The output at a row-major position.
Trace explain_layer(const Layer& layer, const QuantizedTensor& input, std::size_t flat);

/// The same, after the steps of explain_dynamic_params. It ends in a float, not a code.
Trace explain_layer(Context& context, const DynamicLinear& layer, const Tensor<float>& input,
                    std::size_t flat);

}  // namespace zeropoint
