#include <array>
#include <zeropoint/rule.hpp>

#include "base/message.hpp"

// A *rule* holds the choices on which frameworks differ: how they divide, round, rescale and pick
// parameters. These are the presets. The arithmetic reads a rule's fields and never its name; the
// readers and the audit use names only to say which preset a file belongs to. docs/frameworks.md
// says how each was measured.

namespace zeropoint {
namespace {

constexpr Rule named(Rule rule, std::string_view name, std::string_view title,
                     std::string_view variation_of = {}) {
  rule.name = name;
  rule.title = title;
  rule.variation_of = variation_of;
  return rule;
}

constexpr OperandTypes kPyTorchTypes = {
    .uint8_by_uint8 = false, .int8_by_int8 = false, .int8_by_uint8 = false, .other_output = false};

constexpr Rule fbgemm() {
  Rule rule;
  rule.dequantize.per_channel = Dequantizing::double_product;
  rule.calibration.eps = 0x1p-23;
  rule.calibration.allows_reduced_symmetric_unsigned = false;
  rule.layer = {.pairing = Pairing::adjacent, .types = kPyTorchTypes};
  rule.dynamic.input.order = ZeroPointOrder::fused;
  rule.dynamic.fuses_bias = true;
  rule.sigmoid = SigmoidFormula::by_blocks;
  return rule;
}

constexpr Rule qnnpack() {
  Rule rule = fbgemm();
  rule.layer = {.multiplier = MultiplierFormula::reciprocal,
                .per_tensor_linear_multiplier = MultiplierFormula::reciprocal,
                .bias = BiasFormula::int32_reciprocal,
                .types = kPyTorchTypes};
  rule.dynamic = {.heeds_reduce_range = false};
  rule.sigmoid = SigmoidFormula::float32;
  // PyTorch hands qint8 to XNNPACK.
  LayerRule delegated = {.bias = rule.layer.bias, .types = kPyTorchTypes};
  delegated.types.int8_by_int8 = true;
  rule.qint8_layer = std::optional(delegated);
  return rule;
}

constexpr Rule onednn() {
  Rule rule = fbgemm();
  rule.layer = {.rescaling = Rescaling::through_real,
                .pairing = Pairing::within_tap,
                .types = kPyTorchTypes,
                .weight_zero_points = WeightZeroPoints::zero};
  rule.dynamic = {
      .input = {.scaling = Scaling::inverted_thrice, .order = ZeroPointOrder::before_rounding}};
  return rule;
}

constexpr Rule fbgemm_2_14() {
  Rule rule = fbgemm();
  rule.dynamic.input = rule.quantize;
  return rule;
}

constexpr Rule onednn_2_14() {
  Rule rule = onednn();
  rule.layer.scales_apart = true;
  return rule;
}

constexpr Rule x86_with_vnni(Rule rule, LayerRule convolution) {
  rule.layer.pairing = Pairing::none;
  convolution.pairing = Pairing::none;
  rule.symmetric_convolution = std::optional(convolution);
  return rule;
}

constexpr Rule decomposed() {
  Rule rule = fbgemm();
  rule.allows_float_zero_point = false;
  rule.quantize.scaling = Scaling::double_reciprocal;
  // One scale is a Python float, and several are a float32 tensor.
  rule.per_channel_quantize = std::optional(QuantizeRule{});
  rule.dequantize = {Dequantizing::float32, Dequantizing::float32};
  rule.layer = {.rescaling = Rescaling::none};
  rule.dynamic = {.formula = ParamsFormula::observer};
  return rule;
}

constexpr Rule fused_qat() {
  Rule rule = fbgemm();
  rule.allows_float_zero_point = false;
  rule.calibration.formula = ParamsFormula::fused_observer;
  rule.calibration.eps = 0;
  rule.layer = {.rescaling = Rescaling::none};
  return rule;
}

constexpr Rule onnxruntime(ParamsFormula calibration) {
  Rule rule;
  rule.allows_float_zero_point = false;
  rule.quantizes_to_int32 = false;
  rule.quantize.scaling = Scaling::divide;
  rule.calibration = {
      .formula = calibration, .narrow_symmetric = true, .balanced_reduced_range = true};
  rule.layer = {.bias = BiasFormula::int32_divide,
                .pairing = Pairing::adjacent,
                .saturates_depthwise = false,
                .types = {.int8_by_uint8 = false, .other_output = false},
                .weight_zero_points = WeightZeroPoints::equal_in_convolutions};
  rule.sigmoid = SigmoidFormula::rational;
  rule.dynamic = {
      .formula = ParamsFormula::round_last, .input = rule.quantize, .heeds_reduce_range = false};
  return rule;
}

constexpr Rule tflite(Rescaling rescaling, MultiplierFormula per_tensor_linear) {
  Rule rule;
  rule.allows_float_zero_point = false;
  rule.quantizes_to_int32 = false;
  rule.quantize = {.scaling = Scaling::divide, .ties = Ties::away_from_zero};
  rule.dequantize.per_tensor = Dequantizing::float64;
  rule.calibration = {.formula = ParamsFormula::round_last_away, .narrow_symmetric = true};
  const bool is_micro = rescaling == Rescaling::fixed_twice || rescaling == Rescaling::fixed_once;
  rule.sigmoid = is_micro ? SigmoidFormula::fixed_point : SigmoidFormula::float32;
  const bool is_float32 = rescaling == Rescaling::float32;
  rule.layer = {.rescaling = rescaling,
                .multiplier = is_float32 ? MultiplierFormula::divide : MultiplierFormula::float64,
                .per_tensor_linear_multiplier = per_tensor_linear,
                .bias = BiasFormula::int32_away,
                .types = {.uint8_by_int8 = false, .int8_by_uint8 = false, .other_output = false},
                .weight_zero_points = WeightZeroPoints::per_tensor_only};
  if (!is_float32) {
    rule.layer.unsigned_convolution_multiplier = std::optional(MultiplierFormula::float64_quotient);
  }
  rule.dynamic = {.formula = ParamsFormula::nearer_end_away,
                  .input = {.ties = Ties::away_from_zero},
                  .block_ties = Ties::add_half,
                  .signed_input = true,
                  .per_row = true,
                  .heeds_reduce_range = false};
  return rule;
}

constexpr Rule xnnpack() {
  Rule rule = tflite(Rescaling::float32, MultiplierFormula::divide);
  // The delegate leaves a QUANTIZE with several scales to the reference kernel.
  rule.per_channel_quantize = std::optional(rule.quantize);
  rule.quantize = {.scaling = Scaling::reciprocal, .ties = Ties::to_even};
  rule.sigmoid = SigmoidFormula::shifted_double;
  rule.layer.scales_apart = true;
  rule.dynamic = {.formula = ParamsFormula::by_reciprocal,
                  .input = {.scaling = Scaling::double_reciprocal},
                  .signed_input = true,
                  .per_row = true,
                  .heeds_reduce_range = false,
                  .fuses_bias = true};
  return rule;
}

constexpr std::array kRules = {
    named(fbgemm(), "pytorch", "PyTorch"),
    named(fbgemm(), "fbgemm", "PyTorch's fbgemm engine"),
    named(fbgemm(), "x86", "PyTorch's x86 engine"),
    named(qnnpack(), "qnnpack", "PyTorch's qnnpack engine"),
    named(onednn(), "onednn", "PyTorch's onednn engine"),
    named(onnxruntime(ParamsFormula::round_last), "onnxruntime", "ONNX Runtime"),
    named(tflite(Rescaling::fixed_twice, MultiplierFormula::float64), "tflite", "TFLite Micro"),
    named(tflite(Rescaling::fixed_once, MultiplierFormula::float64_quotient), "tflite-single",
          "LiteRT's portable ruy path"),
    named(x86_with_vnni(fbgemm(), onednn().layer), "x86-vnni", "PyTorch's x86 engine with VNNI",
          "x86"),
    named(fbgemm_2_14(), "fbgemm-2.14", "PyTorch 2.14's fbgemm engine", "fbgemm"),
    named(onednn_2_14(), "onednn-2.14", "PyTorch 2.14's onednn engine", "onednn"),
    named(x86_with_vnni(fbgemm_2_14(), onednn_2_14().layer), "x86-vnni-2.14",
          "PyTorch 2.14's x86 engine with VNNI", "x86"),
    named(decomposed(), "pytorch-decomposed", "PyTorch's decomposed operators", "pytorch"),
    named(onnxruntime(ParamsFormula::round_last_wide), "onnxruntime-quantizer",
          "ONNX Runtime's static quantizer", "onnxruntime"),
    named(tflite(Rescaling::fixed_twice, MultiplierFormula::float64_quotient),
          "tflite-float32-product", "TFLite's reference kernels with a float32 product of scales",
          "tflite"),
    named(tflite(Rescaling::float64, MultiplierFormula::float64), "tflite-float64",
          "LiteRT's reference FULLY_CONNECTED", "tflite"),
    named(tflite(Rescaling::fixed_twice_up, MultiplierFormula::float64_quotient), "tflite-ruy",
          "LiteRT's ruy kernels on x86", "tflite"),
    named(xnnpack(), "tflite-xnnpack", "LiteRT's default XNNPACK", "tflite"),
    named(fused_qat(), "pytorch-qat", "PyTorch's fused QAT observers", "pytorch"),
};

}  // namespace

std::span<const Rule> rules() { return kRules; }

const Rule& like(std::string_view name) { return find_named(kRules, name, "rule"); }

const Rule& default_rule() { return kRules.front(); }

}  // namespace zeropoint
