#include "report/model_json.hpp"

#include <zeropoint/error.hpp>

namespace zeropoint::cli {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

void add_data(Json& json, const Model& model, const ModelTensor& tensor) {
  try {
    const std::vector<double> stored = model.elements(tensor.name, 0, element_count(tensor.shape));
    const auto number = tensor.dtype.find("float") == std::string::npos ? whole : real;
    json[tensor.params ? "codes" : "values"] =
        nested(tensor.shape, [&](std::size_t flat) { return number(stored[flat]); });
  } catch (const Error& error) {
    json["error"] = error.what();
  }
}

/// A file records no quant_min or quant_max, so those stay out.
Json tensor_json(const Model& model, const ModelTensor& tensor, bool with_params, bool with_data) {
  Json json = {{"name", tensor.name}, {"dtype", tensor.dtype}, {"shape", tensor.shape}};
  if (tensor.params && with_params) {
    json.update(scales_json(*tensor.params, tensor.shape));
  }
  if (with_data) {
    add_data(json, model, tensor);
  }
  return json;
}

Json activation_json(const ActivationRecord& record) {
  if (!record.scale && !record.zero_point) {
    return nullptr;
  }
  return {{"dtype", record.dtype ? Json(name_of(*record.dtype)) : Json(nullptr)},
          {"scale", record.scale ? real(*record.scale) : Json(nullptr)},
          {"zero_point", record.zero_point ? whole(*record.zero_point) : Json(nullptr)},
          {"shape", or_null(record.shape)}};
}

Json window_json(const WindowRecord& window) {
  return {{"stride", or_null(window.stride)},
          {"padding",
           window.same_padding != SamePadding::none ? Json("same") : or_null(window.padding)},
          {"dilation", or_null(window.dilation)},
          {"groups", or_null(window.groups)},
          {"channels_last", window.channels_last}};
}

Json layer_json(const Model& model, const ModelLayer& layer, bool with_data) {
  const auto part = [&](std::optional<std::size_t> tensor) {
    return tensor ? tensor_json(model, model.description().tensors[*tensor], true, with_data)
                  : Json(nullptr);
  };
  Json json = {{"name", layer.name},
               {"op", layer.op},
               {"source_op", layer.source_op.empty() ? Json(nullptr) : Json(layer.source_op)},
               {"form", name_of(layer.form)},
               {"weight", part(layer.weight)},
               {"bias", part(layer.bias)},
               {"input", activation_json(layer.input)},
               {"output", activation_json(layer.output)},
               {"relu", nullptr}};
  if (const auto& clamp = layer.clamp) {
    json["relu"] = clamp->min == 0;
    json["clamp"] = {{"min", real(clamp->min)}, {"max", real(clamp->max)}};
  }
  if (layer.form != LayerForm::listed) {
    json["weight_axes"] = name_of(layer.weight_axes);
  }
  if (layer.op == "conv2d") {
    json.update(window_json(layer.window));
  }
  if (layer.form == LayerForm::dynamic) {
    json["reduce_range"] = or_null(layer.reduce_range);
  }
  if (!layer.obstacle.empty()) {
    json["obstacle"] = layer.obstacle;
  }
  return json;
}

Json layer_audit_json(const LayerAudit& layer) {
  return {{"name", layer.name},
          {"pairs", layer.pairs},
          {"unsafe_pairs", layer.unsafe_pairs},
          {"unsafe_pairs_onednn", layer.unsafe_pairs_onednn},
          {"greatest_sum", layer.greatest_sum},
          {"sum_overflows", layer.sum_overflows},
          {"bias_overflows", or_null(layer.bias_overflows)},
          {"assumes_input_scale", layer.assumes_input_scale},
          {"narrow_channels", layer.narrow_channels}};
}

Json evidence_json(const Evidence& evidence) {
  return {{"is_proof", evidence.is_proof},
          {"subject", evidence.subject},
          {"text", evidence.text},
          {"engines", evidence.engines}};
}

Json verdict_json(const Verdict& verdict) {
  return {{"where", verdict.where}, {"safety", verdict.safety}, {"reason", verdict.reason}};
}

Json change_json(const Change& change) {
  return {{"tensor", change.tensor},
          {"index", change.index},
          {"old_code", change.old_code},
          {"new_code", change.new_code},
          {"old_value", real(change.old_value)},
          {"new_value", real(change.new_value)},
          {"shared_with", change.shared_with}};
}

void add_range(Json& json, const std::string& prefix, const std::optional<Range>& range) {
  json[prefix + "quant_min"] = range ? Json(range->min) : Json(nullptr);
  json[prefix + "quant_max"] = range ? Json(range->max) : Json(nullptr);
}

}  // namespace

Json model_json(const Model& model, const ModelSelection& selection) {
  const std::vector<bool> is_in_a_layer = selection.tensors_in_layers(model);
  const auto tensor = [&](std::size_t position) {
    // A layer's entry has the parameters and the data of its own tensors.
    const bool is_apart = !is_in_a_layer[position];
    return tensor_json(model, model.description().tensors[position], is_apart,
                       is_apart && selection.with_data);
  };
  const auto layer = [&](const ModelLayer* each) {
    return layer_json(model, *each, selection.with_data);
  };
  return {{"tensors", list_json(selection.tensors, tensor)},
          {"layers", list_json(selection.layers, layer)}};
}

Json audit_json(const Audit& audit) {
  Json json = {{"layers", list_json(audit.layers, layer_audit_json)},
               {"reduce_range", audit.reduce_range}};
  add_range(json, "", audit.activation_range);
  add_range(json, "weight_", audit.weight_range);
  json["engines"] = audit.engines;
  json["evidence"] = list_json(audit.evidence, evidence_json);
  json["verdicts"] = list_json(audit.verdicts, verdict_json);
  json["summary"] = audit.summary;
  return json;
}

Json changes_json(std::span<const Change> changes) {
  return {{"changes", list_json(changes, change_json)}};
}

}  // namespace zeropoint::cli
