#include "model/run/recipe.hpp"

#include <algorithm>
#include <cmath>
#include <zeropoint/quantize.hpp>

#include "base/message.hpp"
#include "model/run/layer_parts.hpp"
#include "ops/shapes.hpp"

namespace zeropoint::model::run {
namespace {

/// TFLite's FULLY_CONNECTED cuts any input into rows, and keeps its axes only if told to.
bool flattens(const Model& model, const ModelLayer& layer) {
  const std::optional<Graph>& graph = model.description().graph;
  return graph && graph->framework == "tflite" && !is_convolution(layer) &&
         std::any_of(graph->nodes.begin(), graph->nodes.end(), [&](const GraphNode& node) {
           const auto keeps = node.attributes.find("keep_dims");
           return node.name == layer.name &&
                  (keeps == node.attributes.end() || keeps->second != Attribute(true));
         });
}

/// A single number is a row of one, and so is a column. An image may come without its batch, or as
/// a list.
Tensor<double> shaped_for(Tensor<double> input, const Model& model, const ModelLayer& layer) {
  const std::size_t size = input.values.size();
  check_size(size, input.shape, "the input");
  const std::size_t depth =
      ops::permuted(stored_weight_shape(model, layer), order_of(layer.weight_axes))[1];
  const bool is_list = input.shape == Shape{size} || input.shape == Shape{size, 1};
  if (is_convolution(layer)) {
    input.shape = is_list && layer.input.shape && element_count(*layer.input.shape) == size
                      ? *layer.input.shape
                      : input.shape;
  } else if (is_list && size == depth && depth > 1) {
    input.shape = {size};
  } else if (depth > 0 && size % depth == 0 && !input.shape.empty() && flattens(model, layer)) {
    input.shape = input.shape == Shape{depth} ? input.shape : Shape{size / depth, depth};
  }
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

/// With no graph, only a scale for each output channel, or the bias's length, tells the two apart.
bool may_be_transposed(const ModelLayer& layer, const QuantizedTensor& weight) {
  const Shape& shape = weight.shape();
  return !layer.window.stride && layer.weight_axes == WeightAxes::outputs_first &&
         weight.params().is_per_tensor() && (!layer.bias || shape[0] == shape[1]);
}

}  // namespace

Recipe::Recipe(const Model& model, std::string_view name, const Tensor<double>& input,
               const RunOptions& options) {
  model.check_described();
  const ModelLayer& record = runnable_layer(model, name);
  if (const auto missing = missing_parameters(record, options); !missing.empty()) {
    fail("the layer \"", name, "\" needs what the file does not record: ",
         join(missing, [](const std::string& each) { return each; }));
  }
  const Tensor<double> given = shaped_for(input, model, record);
  form = record.form;
  framework = model.description().framework;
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
  } else if (const Params params = input_params_of(model, record, options);
             (options.input_scale || record.input.scale) &&
             std::any_of(given.values.begin(), given.values.end(),
                         [](double x) { return std::isfinite(x) && x != std::floor(x); })) {
    Context context;
    input_codes =
        quantize(context, to_float32(given), params, options.rule.value_or(rule_of(model)));
    notes.push_back(concat(
        "The input has fractions, so it was taken as real values, and quantized with the scale ",
        params.scale(), " and the zero point ", params.zero_point(), "."));
  } else {
    input_codes = as_codes(given, params);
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
    if (may_be_transposed(record, layer.weight)) {
      notes.push_back(
          concat("The file does not record whether this convolution is transposed; it was taken "
                 "not to be. If it is, run the model whole, with ",
                 name, ":op=conv_transpose2d in its order."));
    }
    if (framework == "onnxruntime" && !options.padding &&
        record.window.same_padding != SamePadding::none &&
        ops::unreached_by_same_padding(*geometry, {weight[2], weight[3]},
                                       ops::permuted(given.shape, input_order)) > 1) {
      notes.emplace_back(
          "This is the result that ONNX specifies. The stride is longer than the window, and ONNX "
          "Runtime then lets the padding go negative, which can move every window.");
    }
  }
}

}  // namespace zeropoint::model::run
