#pragma once

// The tables of the options that the front ends read.

#include <zeropoint/formats.hpp>
#include <zeropoint/zeropoint.hpp>

#include "fields/table.hpp"

namespace zeropoint::fields {

template <>
inline constexpr auto names<WeightLayout> = std::array{"KxN", "NxK"};
template <>
inline constexpr auto names<ExportFormat> =
    std::array{"npz", "safetensors", "json", "csv", "h", "hex", "c", "onnx"};
template <>
inline constexpr auto names<RuntimeProfile> = std::array{"onnxruntime", "tensorrt"};

// clang-format off

// Parameters and calibration

ZEROPOINT_TABLE(ParamsOptions,
    FIELD(dtype).flag("TYPE", "uint8 (default), int8, uint4, int4, uint2, int2, uint16, int16, int32"),
    FIELD(scale),
    FIELD(zero_point),
    FIELD(axis).flag("N", "A scale and zero point for each channel along this axis"),
    FIELD(block_size).flag("N", "A scale and zero point for each N neighbours along the axis"),
    FIELD(quant_min).flag("N", "The least code"),
    FIELD(quant_max).flag("N", "The greatest code"),
    FIELD(reduce_range).flag("", "Calibrate for half the range; codes still clamp to all of it"),
    FIELD(clamp_min),
    FIELD(clamp_max),
    FIELD(float_zero_point).flag("", "Let z be any real number, and add it before rounding"));

ZEROPOINT_TABLE(CalibrationOptions,
    FIELD(dtype).flag(),
    FIELD(axis).flag(),
    FIELD(block_size).flag(),
    FIELD(symmetric).flag("", "Centre the real range on zero"),
    FIELD(reduce_range).flag(),
    FIELD(quant_min).flag(),
    FIELD(quant_max).flag(),
    FIELD(float_zero_point).flag(),
    FIELD(method).flag("NAME", "min-max (default), moving-average, percentile or histogram"),
    FIELD(averaging_constant).flag("C", "A new batch's weight in the average (default 0.01)"),
    FIELD(percentile).flag("P", "The upper cut of the percentile method (default 99.99)"),
    FIELD(eps).flag("E", "The smallest scale (default: the rule's)"),
    FIELD(rule).merged());

ZEROPOINT_TABLE(DynamicOptions,
    FIELD(dtype).flag(), FIELD(reduce_range).flag(), FIELD(rule).merged());

ZEROPOINT_TABLE(ReadOptions, FIELD(dtype), FIELD(radix), FIELD(array));

ZEROPOINT_TABLE(EncodeOptions,
    FIELD(format).required().flag(), FIELD(like).flag(), FIELD(block_size).flag(), FIELD(tensor_scale));

// Products and layers

ZEROPOINT_TABLE(PackOptions, FIELD(shape).required(), FIELD(layout), FIELD(zero_point));

ZEROPOINT_TABLE(InputOptions, FIELD(shape).required(), FIELD(zero_point));

ZEROPOINT_TABLE(MatmulOptions, FIELD(saturate_pairs));

ZEROPOINT_TABLE(FixedPoint, FIELD(multiplier).required(), FIELD(shift).required());

ZEROPOINT_TABLE(RequantizeOptions,
    FIELD(input_scale), FIELD(weight_scale), FIELD(per_channel), FIELD(bias), FIELD(integer_bias),
    FIELD(output).required(), FIELD(relu), FIELD(rule).merged(), FIELD(fixed_point));

ZEROPOINT_TABLE(LayerOptions,
    FIELD(weight).required(), FIELD(bias), FIELD(integer_bias), FIELD(input).required(),
    FIELD(output).required(), FIELD(relu), FIELD(rule).merged(), FIELD(saturate_pairs));

ZEROPOINT_TABLE(ConvGeometry,
    FIELD(stride).flag("T", "One number, or height,width (default 1)"),
    FIELD(padding).flag("T", "The same, or top,left,bottom,right (default 0)"),
    FIELD(dilation).flag("T", "One number, or height,width (default 1)"),
    FIELD(groups).flag("N", "Groups of channels; one for each input is depthwise (default 1)"));

ZEROPOINT_TABLE(DynamicLinearOptions,
    FIELD(weight).required(), FIELD(bias), FIELD(relu), FIELD(reduce_range), FIELD(rule).merged(),
    FIELD(saturate_pairs));

// Networks and faults

ZEROPOINT_TABLE(FloatLayer,
    FIELD(kind).required(), FIELD(weight), FIELD(bias), FIELD(geometry).merged(),
    FIELD(kernel_size));

ZEROPOINT_TABLE(NetworkConfig,
    FIELD(activations).spelt("activation_options"), FIELD(weights).spelt("weight_options"),
    FIELD(rule).merged(), FIELD(saturate_pairs));

ZEROPOINT_TABLE(ActivationParams, FIELD(input).required(), FIELD(outputs).required());

ZEROPOINT_TABLE(LabelledInputs, FIELD(inputs).required(), FIELD(labels).required().custom());

ZEROPOINT_TABLE(CampaignOptions, FIELD(seed), FIELD(trials), FIELD(on_progress).custom());

// Graphs

ZEROPOINT_TABLE(SessionOptions,
    FIELD(like).flag("ENGINE", "tflite (Micro), litert, litert-reference, onnxruntime, fbgemm, x86, x86-vnni, onednn or qnnpack"),
    FIELD(order).flag("LAYERS", "For a state dict: its layers and the operators between, such as quant,fc1,relu,fc2"),
    FIELD(saturate_pairs).flag("", "Saturate pairs of products, as x86 without VNNI does"),
    FIELD(until).flag("LAYER", "Stop there, and give that layer's output"),
    FIELD(threads).flag(),
    FIELD(check_usual_engine),
    FIELD(max_bytes).flag("N", "Refuse a run that needs more memory (default 2^31)"),
    FIELD(max_operations).flag("N", "Refuse a run that needs more operations (default 2^37)"),
    FIELD(kernel),
    FIELD(time_layers).flag("", "Give the time of each layer in a warm run"));

ZEROPOINT_TABLE(OperatorOptions,
    FIELD(like).flag("ENGINE", "As for run; by default tflite, which is TFLite Micro"),
    FIELD(dtype).flag("TYPE", "The input's: int8, uint8, int16 or float32; by default the engine's usual one"),
    FIELD(saturate_pairs).flag("", "Saturate pairs of products, as x86 without VNNI does"),
    FIELD(input_scale).flag("T", "One for each operand of codes, or one for all (default 1)"),
    FIELD(input_zero_point).flag("T", "The same (default 0)"),
    FIELD(output_dtype).flag("TYPE", "The output's, where it is not the input's"),
    FIELD(output_scale).flag("S", "By default the first input's, or what the operator dictates"),
    FIELD(output_zero_point).flag("Z", "The same"),
    FIELD(attributes).custom());

ZEROPOINT_TABLE(FaultOptions,
    FIELD(like).flag("ENGINE", "As for run"),
    FIELD(order).flag("LAYERS", "As for run, for a state dict"),
    FIELD(saturate_pairs).flag("", "Saturate pairs of products, as x86 without VNNI does"),
    FIELD(threads).flag(),
    FIELD(max_bytes).flag("N", "Refuse a campaign that needs more memory (default 2^31)"),
    FIELD(labels).flag("T", "The right class of each input, which gives accuracy"),
    FIELD(target).flag("NAMES", "weights (default), biases, scales, zero_points, activations, all, or layers and tensors"),
    FIELD(bits).flag("T", "Only these bit positions; 0 is the lowest"),
    FIELD(weight_bits).flag("N", "The weights use only N bits of their bytes"),
    FIELD(seed).flag("N", "Picks the trials (default 0)"),
    FIELD(trials).flag("N", "For each tensor and bit, or in all at a bit error rate (default 20)"),
    FIELD(bit_error_rate).flag("P", "Many faults at once: each bit of the target with this probability"),
    FIELD(stuck_at).flag("0|1", "A faulty bit has this value, and is not inverted"),
    FIELD(combine).flag("N", "Seek the N faults that hurt most together (default 3)"));

// Model files

ZEROPOINT_TABLE(PackingOptions,
    FIELD(gptq_version).flag("1|2", "GPTQ's version: 1 stores each zero point less one"),
    FIELD(gptq_wraps).flag("", "In version 1, a zero point of all ones means 0"),
    FIELD(block_size).flag("N", "The length of a group or a tile of scales, where several fit"),
    FIELD(quant_min).flag("N", "The least code of a QAT checkpoint's weights (default -128)"),
    FIELD(quant_max).flag("N", "The greatest (default 127)"));
ZEROPOINT_TABLE(RunOptions,
    FIELD(rule).merged(),
    FIELD(saturate_pairs).flag(),
    FIELD(input_dtype).flag("TYPE", "uint8 or int8"),
    FIELD(input_scale).flag("S", "The input's scale"),
    FIELD(input_zero_point).flag("Z", "The input's zero point"),
    FIELD(output_scale).flag("S", "The output's scale"),
    FIELD(output_zero_point).flag("Z", "The output's zero point"),
    FIELD(stride).flag("T", "One number, or height,width"),
    FIELD(padding).flag("T", "The same, or top,left,bottom,right"),
    FIELD(dilation).flag("T", "One number, or height,width"),
    FIELD(relu).flag("", "Clamp below at the output's zero point", "Leave a fused activation out"),
    FIELD(reduce_range).flag("", "Quantize a dynamic layer's input to 0..127", "Quantize it to 0..255"));

ZEROPOINT_TABLE(ExportOptions,
    FIELD(format),
    FIELD(layer).flag("NAME", "One layer or tensor, not all"),
    FIELD(rename).flag("NAME", "Call its arrays NAME.weight and so on"),
    FIELD(array).flag("NAME", "One array alone, such as fc.weight"),
    FIELD(dequantize).flag("", "Real values in place of codes"),
    FIELD(plain).flag("", "No rescaling constants or golden vectors"),
    FIELD(run).merged(),
    FIELD(input).flag("T", "The golden vectors' input: one layer's codes, or the model's input"),
    FIELD(seed).flag("N", "Draw that input from this seed (default 0)"),
    FIELD(inputs).custom(),
    FIELD(engine),
    FIELD(order).flag("LAYERS", "As for run, for a state dict"),
    FIELD(multiplier_bits).flag("N", "Rescale in integers with multipliers this wide, and show what that costs"));

ZEROPOINT_TABLE(QuantizeModelOptions,
    FIELD(profile).flag("NAME", "onnxruntime (default), or tensorrt: symmetric int8, as NVIDIA documents"),
    FIELD(dtype).flag("TYPE", "The activations': uint8 (default) or int8"),
    FIELD(method).flag("NAME", "min-max (default), moving-average, percentile or histogram"),
    FIELD(averaging_constant).flag("C", "A new sample's weight in the average (default 0.01)"),
    FIELD(percentile).flag("P", "The upper cut of the percentile method (default 99.99)"),
    FIELD(reduce_range).flag("", "Weights within 64, for x86 without VNNI"),
    FIELD(skip),
    FIELD(rank_on).flag("N", "Rank the layers on this many samples (default 8); 0 leaves that out"),
    FIELD(threads).flag("N", "Threads for large layers"));

// clang-format on

/// Zero points without scales get a scale of 1 each.
template <class IsGiven>
void settle(ParamsOptions& options, const IsGiven& is_given) {
  if (!is_given("scale")) {
    options.scale = std::vector<double>(options.zero_point.values.size(), 1.0);
  }
}

/// A method's own setting chooses that method, unless another is named.
template <class Options, class IsGiven>
  requires requires(Options options) { options.averaging_constant; }
void settle(Options& options, const IsGiven& is_given) {
  if (is_given("method")) {
    return;
  }
  if (is_given("percentile")) {
    options.method = Method::percentile;
  } else if (is_given("averaging_constant")) {
    options.method = Method::moving_average;
  }
}

/// A pool moves by its own size, as in PyTorch.
template <class IsGiven>
void settle(FloatLayer& layer, const IsGiven& is_given) {
  if (layer.kind == LayerKind::max_pool && !is_given("stride")) {
    layer.geometry.stride = layer.kernel_size;
  }
}

}  // namespace zeropoint::fields
