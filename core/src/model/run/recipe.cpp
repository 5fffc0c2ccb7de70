#include "model/run/recipe.hpp"

#include "base/message.hpp"
#include "model/run/layer_parts.hpp"

namespace zeropoint::model::run {
namespace {

/// A single number is a row of one, and an image may come without its batch.
Tensor<double> shaped_for(Tensor<double> input, const ModelLayer& layer) {
  check_size(input.values.size(), input.shape, "the input");
  if (input.shape.size() == (is_convolution(layer) ? 3U : 0U)) {
    input.shape.insert(input.shape.begin(), 1);
  }
  if (is_convolution(layer) && input.shape.size() != 4) {
    fail("the input has shape ", input.shape, ", but it needs four axes: ",
         layer.window.channels_last ? "[batch, height, width, channels]"
                                    : "[batch, channels, height, width]");
  }
  return input;
}

QuantizedTensor as_codes(const Tensor<double>& input, const Params& params) {
  try {
    return {params, input};
  } catch (const Error& error) {
    fail("the layer takes ", params.dtype(), " codes: ", error.what());
  }
}

void check_channels_last(const Shape& input, const Shape& weight, const ConvGeometry& geometry) {
  if (input[3] != weight[1] * geometry.groups) {
    fail("the input has shape ", input, ", but the layer takes [batch, height, width, ",
         weight[1] * geometry.groups, "]");
  }
}

}  // namespace

Recipe::Recipe(const Model& model, std::string_view name, const Tensor<double>& input,
               const RunOptions& options) {
  const ModelLayer& record = runnable_layer(model, name);
  if (const auto missing = missing_parameters(record, options); !missing.empty()) {
    fail("the layer \"", name, "\" needs what the file does not record: ",
         join(missing, [](const std::string& each) { return each; }));
  }
  const Tensor<double> given = shaped_for(input, record);
  form = record.form;
  stored_weight_shape = run::stored_weight_shape(model, record);
  weight_order = order_of(record.weight_axes);
  layer.weight = weight_of(model, record);
  layer.relu = has_relu(record, options);
  reduce_range = options.reduce_range.value_or(record.reduce_range.value_or(false));

  if (form == LayerForm::dynamic) {
    real_input = to_float32(given);
    if (record.clamp && !options.relu && record.clamp->max < OutputClamp{}.max) {
      notes.push_back(concat("The result is that before the fused clamp from ", record.clamp->min,
                             " to ", record.clamp->max, "."));
    }
  } else {
    input_codes = as_codes(given, input_params_of(model, record, options));
  }
  if (form != LayerForm::accumulated) {
    Bias bias = bias_of(model, record);
    layer.bias = std::move(bias.real);
    layer.integer_bias = std::move(bias.integer);
  }
  if (form == LayerForm::requantized) {
    layer.output = output_params_of(model, record, options, notes);
  }

  if (is_convolution(record)) {
    if (record.window.channels_last) {
      input_order = ops::to_channels_first();
      output_order = ops::to_channels_last();
    }
    const Shape& weight = layer.weight.shape();
    geometry = geometry_of(record, options, weight, ops::permuted(given.shape, input_order), notes);
    if (record.window.channels_last) {
      check_channels_last(given.shape, weight, *geometry);
    }
  }
}

}  // namespace zeropoint::model::run
