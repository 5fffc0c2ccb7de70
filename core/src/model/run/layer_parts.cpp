#include "model/run/layer_parts.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "ops/axes.hpp"
#include "ops/shapes.hpp"

namespace zeropoint {
namespace {

template <class T>
std::optional<T> either(const std::optional<T>& given, const std::optional<T>& recorded) {
  return given ? given : recorded;
}

}  // namespace

std::vector<std::string> missing_parameters(const ModelLayer& layer, const RunOptions& options) {
  std::vector<std::string> missing;
  const auto need = [&](const char* name, bool is_needed, const auto& given, const auto& recorded) {
    if (model::run::is_runnable(layer) && is_needed && !given && !recorded) {
      missing.emplace_back(name);
    }
  };
  const bool requantizes = layer.form == LayerForm::requantized;
  const bool has_window = model::run::is_convolution(layer);
  need("input_scale", requantizes, options.input_scale, layer.input.scale);
  need("input_zero_point", layer.form != LayerForm::dynamic, options.input_zero_point,
       layer.input.zero_point);
  need("output_scale", requantizes, options.output_scale, layer.output.scale);
  need("output_zero_point", requantizes, options.output_zero_point, layer.output.zero_point);
  need("stride", has_window, options.stride, layer.window.stride);
  need("padding", has_window && layer.window.same_padding == SamePadding::none, options.padding,
       layer.window.padding);
  return missing;
}

namespace model::run {

const ModelLayer& runnable_layer(const Model& model, std::string_view name) {
  const ModelLayer& layer = model.layer(name);
  if (layer.form == LayerForm::floating) {
    fail("cannot run the layer \"", name, "\" in integers: its weight is ",
         model.description().tensors[layer.weight.value_or(0)].dtype, ", not quantized");
  }
  if (layer.form == LayerForm::listed) {
    fail("cannot run the layer \"", name, "\": ",
         layer.obstacle.empty() ? "it is " + layer.op + ", and only linear and conv2d can be run"
                                : layer.obstacle);
  }
  return layer;
}

const Shape& stored_weight_shape(const Model& model, const ModelLayer& layer) {
  return model.description().tensors[layer.weight.value_or(0)].shape;
}

ops::AxisOrder order_of(WeightAxes axes) {
  switch (axes) {
    case WeightAxes::inputs_first: return {1, 0};
    case WeightAxes::channels_last: return ops::to_channels_first();
    case WeightAxes::depthwise: return {3, 0, 1, 2};
    default: return {};
  }
}

QuantizedTensor weight_of(const Model& model, const ModelLayer& layer) {
  const ModelTensor& weight = model.description().tensors[layer.weight.value_or(0)];
  return ops::permuted(model.codes(weight.name), order_of(layer.weight_axes));
}

Bias bias_of(const Model& model, const ModelLayer& layer) {
  if (!layer.bias) {
    return {};
  }
  const ModelTensor& bias = model.description().tensors[*layer.bias];
  if (bias.dtype == "int32" && layer.form != LayerForm::dynamic) {
    return {.integer = model.codes(bias.name).to_vector()};
  }
  return {.real = model.values(bias.name).values};
}

DType input_dtype_of(const Model& model, const ModelLayer& layer, const RunOptions& options) {
  if (const auto known =
          either(options.input_dtype, either(layer.input.dtype, layer.output.dtype))) {
    return *known;
  }
  // An archive of arrays does not say, so the zero points and the rule decide.
  const double input = either(options.input_zero_point, layer.input.zero_point).value_or(0);
  const double output = either(options.output_zero_point, layer.output.zero_point).value_or(0);
  const bool rule_is_unsigned = options.rule.value_or(rule_of(model)).layer.types.uint8_by_int8;
  const bool is_unsigned =
      std::max(input, output) > INT8_MAX || (std::min(input, output) >= 0 && rule_is_unsigned);
  return is_unsigned ? DType::uint8 : DType::int8;
}

Params input_params_of(const Model& model, const ModelLayer& layer, const RunOptions& options) {
  try {
    return Params(
        {.dtype = input_dtype_of(model, layer, options),
         .scale = either(options.input_scale, layer.input.scale).value_or(1),
         .zero_point = either(options.input_zero_point, layer.input.zero_point).value_or(0)});
  } catch (const Error& error) {
    fail("the input: ", error.what());
  }
}

bool has_relu(const ModelLayer& layer, const RunOptions& options) {
  return options.relu.value_or(layer.clamp && layer.clamp->min == 0);
}

Params output_params_of(const Model& model, const ModelLayer& layer, const RunOptions& options,
                        std::vector<std::string>& notes) {
  ParamsOptions output{
      .dtype = layer.output.dtype.value_or(input_dtype_of(model, layer, options)),
      .scale = either(options.output_scale, layer.output.scale).value_or(1),
      .zero_point = either(options.output_zero_point, layer.output.zero_point).value_or(0)};
  // PyTorch's layers keep their input's dtype, which a state dict does not record.
  if (const DType given = options.input_dtype.value_or(output.dtype);
      model.description().framework == "pytorch" && !layer.input.dtype && given != output.dtype &&
      output.zero_point.values[0] >= range_of(given).min &&
      output.zero_point.values[0] <= range_of(given).max) {
    output.dtype = given;
  }
  try {
    const Params whole(output);
    if (!layer.clamp && !options.relu && whole.zero_point() > whole.clamp_range().min) {
      notes.emplace_back("The file does not record whether a ReLU is fused in; none was applied.");
    }
    const OutputClamp clamp = options.relu ? OutputClamp{} : layer.clamp.value_or(OutputClamp{});
    Context context;
    const QuantizedTensor ends =
        quantize(context, {{2}, {clamp.min, clamp.max}}, whole, rule_of(model));
    output.clamp_min = clamp.min == 0 ? whole.clamp_range().min : ends.code(0);
    output.clamp_max = ends.code(1);
    return Params(std::move(output));
  } catch (const Error& error) {
    fail("the output: ", error.what());
  }
}

ConvGeometry geometry_of(const ModelLayer& layer, const RunOptions& options, const Shape& weight,
                         const Shape& input, std::vector<std::string>& notes) {
  const WindowRecord& window = layer.window;
  ConvGeometry geometry;
  geometry.stride = either(options.stride, window.stride).value_or(geometry.stride);
  geometry.dilation = either(options.dilation, window.dilation).value_or(geometry.dilation);
  if (!options.dilation && !window.dilation && weight[2] * weight[3] > 1) {
    notes.emplace_back("The file does not record the dilation; it was taken as 1.");
  }
  if (options.padding || window.same_padding == SamePadding::none) {
    geometry.padding = either(options.padding, window.padding).value_or(geometry.padding);
  } else {
    geometry.padding = ops::same_padding(window.same_padding == SamePadding::extra_last, geometry,
                                         {weight[2], weight[3]}, input);
  }

  const bool divides = weight[1] > 0 && input[1] > 0 && input[1] % weight[1] == 0;
  geometry.groups = window.groups.value_or(divides ? input[1] / weight[1] : 1);
  if (!window.groups && geometry.groups > 1) {
    notes.push_back(concat("The file does not record the groups; the input's ", input[1],
                           " channels make ", geometry.groups, "."));
  }
  return geometry;
}

}  // namespace model::run
}  // namespace zeropoint
