#include "model/export/stored_arrays.hpp"

#include <cmath>

#include "base/message.hpp"
#include "model/export/layout.hpp"
#include "model/model_state.hpp"

namespace zeropoint::model::exports {
namespace {

using enum io::ElementType;

std::size_t axis_of(const Params& params, const Shape& shape) {
  const int axis = params.axis().value_or(0);
  return axis < 0 ? shape.size() - static_cast<std::size_t>(-axis) : static_cast<std::size_t>(axis);
}

Shape shape_of_scales(const Params& params, Shape shape) {
  if (params.is_per_tensor()) {
    return {};
  }
  if (params.block_size() == 0) {
    return {params.scales().size()};
  }
  std::size_t& length = shape[axis_of(params, shape)];
  length = length == 0 ? 0 : (length - 1) / params.block_size() + 1;
  return shape;
}

void add_params(Group& group, const std::string& suffix, const Params& params, const Shape& shape) {
  const Shape scales = shape_of_scales(params, shape);
  const std::string extent = params.is_per_tensor()     ? "for the whole tensor"
                             : params.block_size() == 0 ? "per channel"
                                                        : "per block";
  std::vector<Array>& arrays = group.arrays;
  arrays.push_back(array_of(suffix + "_scale", float64, scales, params.scales(), extent));
  arrays.push_back(array_of(suffix + "_zero_point", params.has_float_zero_point() ? float32 : int32,
                            scales, params.zero_points(), extent));
  if (!params.is_per_tensor()) {
    arrays.push_back(scalar_of(suffix + "_axis", int32, static_cast<double>(axis_of(params, shape)),
                               "the axis along which the scale changes"));
  }
  if (params.block_size() > 0) {
    arrays.push_back(scalar_of(suffix + "_block_size", int64,
                               static_cast<double>(params.block_size()),
                               "the neighbours that share a scale"));
  }
}

/// The scales and so on, each worked out when it is written.
void add_packing(Group& group, const std::string& suffix, const Model& model,
                 const ModelTensor& tensor) {
  const Model::State& state = state_of(model);
  const io::PackedTensor& packed = *state.packed(state.readable(tensor.name));
  const numbers::Encoding& encoding = packed.encoding;
  std::vector<Array>& arrays = group.arrays;
  for (const numbers::Role* role : {&numbers::kScale, &numbers::kZeroPoint, &numbers::kOffset}) {
    const auto read = [&state, &packed, role] {
      numbers::Parts parts = state.parts_of(packed, SIZE_MAX);
      return bytes_of(group_numbers(packed.encoding, parts, *role).value_or(Tensor<float>()).values,
                      float32);
    };
    if (encoding.find(*role) && element_count(tensor.shape) > 0) {
      arrays.push_back(
          {concat(suffix, "_", role->id), float32, encoding.groups.counts(), "per block", read});
    }
  }
  if (!encoding.code().element.is_whole()) {
    arrays.push_back(list_of(suffix + "_levels", float32, encoding.code().element.levels(),
                             "what each code stands for, before its scale"));
  }
  if (const std::vector<std::size_t> groups = encoding.groups.column_groups(); !groups.empty()) {
    arrays.push_back(list_of(suffix + "_g_idx", int32, groups, "the group of each column"));
  }
  const Shape& block = encoding.groups.block();
  if (block.size() == tensor.shape.size() && !block.empty() &&
      element_count(block) == block.back()) {
    arrays.push_back(scalar_of(suffix + "_axis", int32, static_cast<double>(block.size() - 1),
                               "the axis along which the scale changes"));
    arrays.push_back(scalar_of(suffix + "_block_size", int64, static_cast<double>(block.back()),
                               "the neighbours that share a scale"));
  }
}

io::ElementType type_of_codes(const TensorPacking& packing) {
  return packing.codes.min < 0    ? int8
         : packing.code_bits <= 2 ? uint2
         : packing.code_bits <= 4 ? uint4
                                  : uint8;
}

Array tensor_array(const Model& model, const ModelTensor& tensor, std::string suffix,
                   bool dequantize) {
  if (dequantize && (tensor.params || tensor.has_negative_scales || tensor.packing)) {
    return {std::move(suffix),
            float32,
            tensor.shape,
            "dequantized from " + tensor.dtype,
            [&model, &tensor] { return bytes_of(model.values(tensor.name).values, float32); },
            Origin::dequantized};
  }
  return {std::move(suffix),
          tensor.packing ? type_of_codes(*tensor.packing) : element_type_of(tensor.dtype),
          tensor.shape,
          tensor.params || tensor.packing ? tensor.dtype + " codes" : "as the file stores it",
          [&model, &tensor] { return model.bytes(tensor.name); },
          tensor.params || tensor.packing ? Origin::other : Origin::stored_without_scale};
}

void add_tensor(Group& group, const Model& model, const ModelTensor& tensor,
                const std::string& suffix, bool dequantize) {
  group.arrays.push_back(tensor_array(model, tensor, suffix, dequantize));
  if (tensor.params) {
    add_params(group, suffix, *tensor.params, tensor.shape);
  } else if (tensor.packing && !dequantize) {
    add_packing(group, suffix, model, tensor);
  }
}

/// An int32 bias that has no scale of its own counts in units of input scale × weight scale.
Array bias_array(const Model& model, const ModelLayer& layer, const ModelTensor& bias,
                 bool dequantize) {
  const std::optional<Params>& weight =
      model.description().tensors[layer.weight.value_or(0)].params;
  if (!dequantize || bias.params || bias.dtype != "int32" || layer.form != LayerForm::requantized ||
      !weight || !layer.input.scale) {
    return tensor_array(model, bias, ".bias", dequantize);
  }
  const std::span<const double> scales = weight->scales();
  std::vector<double> values = model.elements(bias.name, 0, element_count(bias.shape));
  if (scales.size() != 1 && scales.size() != values.size()) {
    return tensor_array(model, bias, ".bias", false);
  }
  for (std::size_t channel = 0; channel < values.size(); ++channel) {
    values[channel] *= *layer.input.scale * scales[channel % scales.size()];
  }
  Array array = array_of(".bias", float32, bias.shape, values, "dequantized from int32");
  array.origin = Origin::dequantized;
  return array;
}

void add_activation(Group& group, const std::string& side, const ActivationRecord& record) {
  const std::string about =
      concat("of the layer's ", side, record.dtype ? concat(", which is ", *record.dtype) : "");
  if (record.scale) {
    group.arrays.push_back(scalar_of("." + side + "_scale", float64, *record.scale, about));
  }
  if (record.zero_point) {
    const double zero_point = *record.zero_point;
    const bool is_code = zero_point == std::floor(zero_point) && std::abs(zero_point) <= INT32_MAX;
    group.arrays.push_back(
        scalar_of("." + side + "_zero_point", is_code ? int32 : float32, zero_point, about));
  }
}

/// Refuses a bad value even where the layer does not come to run.
void check_given(std::optional<DType> dtype, std::optional<double> scale,
                 std::optional<double> zero_point, std::string_view side) {
  try {
    [[maybe_unused]] const Params checked({.dtype = dtype.value_or(DType::int32),
                                           .scale = scale.value_or(1),
                                           .zero_point = zero_point.value_or(0)});
  } catch (const Error& error) {
    fail("the ", side, ": ", error.what());
  }
}

template <class T>
void override_with(std::optional<T>& recorded, const std::optional<T>& given) {
  if (given) {
    recorded = given;
  }
}

}  // namespace

ModelLayer with_options(ModelLayer layer, const RunOptions& options) {
  override_with(layer.input.dtype, options.input_dtype);
  override_with(layer.input.scale, options.input_scale);
  override_with(layer.input.zero_point, options.input_zero_point);
  override_with(layer.output.scale, options.output_scale);
  override_with(layer.output.zero_point, options.output_zero_point);
  override_with(layer.window.stride, options.stride);
  override_with(layer.window.padding, options.padding);
  override_with(layer.window.dilation, options.dilation);
  check_given(layer.input.dtype ? layer.input.dtype : layer.output.dtype, options.input_scale,
              options.input_zero_point, "input");
  check_given(layer.output.dtype, options.output_scale, options.output_zero_point, "output");
  return layer;
}

Group layer_group(const Model& model, const ModelLayer& layer, bool dequantize) {
  const std::vector<ModelTensor>& tensors = model.description().tensors;
  Group group{layer.name, {concat("Layer \"", layer.name, "\": ", layer.op, ".")}};
  const auto is_readable = [&](std::size_t position) { return tensors[position].obstacle.empty(); };
  if (layer.weight && is_readable(*layer.weight)) {
    add_tensor(group, model, tensors[*layer.weight], ".weight", dequantize);
  }
  if (layer.bias && is_readable(*layer.bias)) {
    group.arrays.push_back(bias_array(model, layer, tensors[*layer.bias], dequantize));
  }
  add_activation(group, "output", layer.output);
  add_activation(group, "input", layer.input);
  if (layer.weight && layer.form != LayerForm::listed) {
    add_layout(group, layer, tensors[*layer.weight].shape);
  }
  return group;
}

Group tensor_group(const Model& model, const ModelTensor& tensor, bool dequantize) {
  Group group{tensor.name};
  add_tensor(group, model, tensor, "", dequantize);
  return group;
}

}  // namespace zeropoint::model::exports
