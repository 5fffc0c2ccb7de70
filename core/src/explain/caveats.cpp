// Unlike the arithmetic, these go by a rule's name, since they are about the framework behind it.

#include <zeropoint/caveats.hpp>

#include "ops/refusals.hpp"
#include "ops/shapes.hpp"

namespace zeropoint {
namespace {

/// LiteRT's optimised QUANTIZE and DEQUANTIZE take this many values at once, and the rest singly.
constexpr std::size_t kLiteRtBlock = 8;

std::string_view convolution_caveat(const LayerOptions& options, const ConvGeometry& geometry,
                                    const Shape& input) {
  const Rule& rule = options.rule;
  const Shape& weight = options.weight.shape();
  if (rule.name == "tflite-float64") {
    return "LiteRT has a double multiplier only in FULLY_CONNECTED. Its reference convolutions "
           "follow the rule tflite.";
  }
  if (rule.name == "tflite-ruy" && geometry.groups > 1) {
    return "LiteRT does not give depthwise or grouped convolutions to ruy, and its own kernels "
           "round some outputs otherwise.";
  }
  if (rule.name == "tflite-xnnpack" && weight[2] * weight[3] > 1 &&
      ops::unreached_by_same_padding(geometry, {weight[2], weight[3]}, input) > 0) {
    return "The last window ends before the input does. With \"same\" padding, XNNPACK then gives "
           "wrong results; these are the right sums.";
  }
  const Pairing pairing =
      ops::convolution_rule(rule, options.weight.params(), geometry.groups).pairing;
  if (options.saturate_pairs && pairing == Pairing::within_tap &&
      (weight[1] == 1 ? weight[0] > geometry.groups : geometry.groups > 1)) {
    return "With groups, or with one input channel, the products that oneDNN pairs depend on the "
           "shape and the CPU, so its outputs may saturate otherwise.";
  }
  return "";
}

}  // namespace

std::string_view quantize_caveat(const Params& params, std::size_t count, const Rule& rule) {
  if (rule.name == "tflite-ruy" && params.is_per_tensor()) {
    return "ruy has no QUANTIZE, so this is the reference kernel's result. LiteRT's optimised one "
           "follows the rule tflite-xnnpack in whole blocks of 8 values, and divides in double "
           "precision after them.";
  }
  if (rule.name == "tflite-xnnpack" && params.is_per_tensor() && params.dtype() == DType::int16 &&
      count % kLiteRtBlock != 0) {
    return "XNNPACK has no int16, and LiteRT's own kernel follows this rule only in whole blocks "
           "of 8 values. After them it divides in double precision, with ties away from zero.";
  }
  return "";
}

std::string_view dequantize_caveat(const Params& params, std::size_t count, const Rule& rule) {
  if (rule.name == "tflite" && !params.is_per_tensor()) {
    return "This is LiteRT's result. TFLite Micro's DEQUANTIZE does not heed a scale for each "
           "channel.";
  }
  if (rule.name == "tflite-ruy" && params.is_per_tensor() && bits_of(params.dtype()) == 8 &&
      count >= kLiteRtBlock) {
    return "ruy has no DEQUANTIZE, so this is the reference kernel's result. LiteRT's optimised "
           "one takes q × s − z × s in whole blocks of 8 values, which can move the last bits.";
  }
  return "";
}

std::string_view dynamic_quantize_caveat(const Rule& rule) {
  return rule.dynamic.per_row
             ? "TFLite quantizes dynamically only within a hybrid layer, to int8 and row by row. "
               "These are its parameters for one row, and QUANTIZE's codes under them."
             : "";
}

std::string_view layer_caveat(const LayerOptions& options,
                              const std::optional<ConvGeometry>& geometry, const Shape& input) {
  if (geometry) {
    return convolution_caveat(options, *geometry, input);
  }
  return options.rule.name == "tflite-ruy" && element_count(input) == options.weight.shape()[1]
             ? "LiteRT may not give a single row to ruy, and its own kernel rounds some outputs "
               "otherwise."
             : "";
}

}  // namespace zeropoint
