// What the JSON of a model has beyond its tables: the tensors' data, and released spellings.

#include <zeropoint/error.hpp>

#include "report/to_json.hpp"

namespace zeropoint::cli {
namespace {

void add_scales(Json& json, const UnpackedTensor& unpacked) {
  const auto add = [&](const char* key, const std::optional<Tensor<float>>& numbers,
                       Json (*number)(double)) {
    if (numbers) {
      json[key] =
          nested(numbers->shape, [&](std::size_t flat) { return number(numbers->values[flat]); });
    }
  };
  add("scale", unpacked.scale, real);
  add("zero_point", unpacked.zero_point, whole);
  add("offset", unpacked.offset, real);
  if (!unpacked.levels.empty()) {
    json["levels"] = to_json(unpacked.levels);
  }
  if (!unpacked.column_groups.empty()) {
    json["column_groups"] = unpacked.column_groups;
  }
}

void add_data(Json& json, const Model& model, const ModelTensor& tensor) {
  try {
    const std::vector<double> stored = model.elements(tensor.name, 0, element_count(tensor.shape));
    const auto number =
        tensor.packing || tensor.dtype.find("float") == std::string::npos ? whole : real;
    json[tensor.params || tensor.packing ? "codes" : "values"] =
        nested(tensor.shape, [&](std::size_t flat) { return number(stored[flat]); });
    if (tensor.packing) {
      add_scales(json, model.unpack(tensor.name, false));
    }
  } catch (const Error& error) {
    json["error"] = error.what();
  }
}

Json tensor_json(const Model& model, const ModelTensor& tensor, bool with_params, bool with_data) {
  Json json = to_json(tensor);
  json.erase("params");
  if (tensor.obstacle.empty()) {
    json.erase("obstacle");
  }
  if (tensor.params && with_params) {
    json.update(params_json(*tensor.params, tensor.shape));
    for (const char* unrecorded : {"quant_min", "quant_max", "clamp_min", "clamp_max"}) {
      json.erase(unrecorded);
    }
  }
  if (with_data) {
    add_data(json, model, tensor);
  }
  return json;
}

/// Puts a range's two ends in its place, as PyTorch names them.
void spread_range(Json& json, const char* field, const std::string& prefix) {
  Json range = std::move(json[field]);
  json.erase(field);
  json[prefix + "quant_min"] = range["min"];
  json[prefix + "quant_max"] = range["max"];
}

}  // namespace

void respell(Json& json, const AnyTensor& tensor) {
  json.erase("elements");
  json.erase("params");
  if (tensor.params) {
    json.update(params_json(*tensor.params, tensor.shape));
  }
  const auto number = tensor.dtype().starts_with("float") ? real : whole;
  json[tensor.params ? "codes" : "values"] =
      nested(tensor.shape, [&](std::size_t flat) { return number(tensor[flat]); });
}

void respell(Json& json, const GraphNode& node) {
  Json& attributes = json["attributes"] = Json::object();
  for (const auto& [name, attribute] : node.attributes) {
    attributes[name] =
        std::visit([](const auto& value) { return cli::to_json(value, whole); }, attribute);
  }
}

void respell(Json& json, const ActivationRecord& record) {
  if (!record.scale && !record.zero_point) {
    json = nullptr;
  }
}

void respell(Json& json, const ModelLayer& layer) {
  const auto keep_if = [&](bool applies, const char* field) {
    if (!applies) {
      json.erase(field);
    }
  };
  if (layer.source_op.empty()) {
    json["source_op"] = nullptr;
  }
  json["relu"] = layer.clamp ? Json(layer.clamp->min == 0) : Json(nullptr);
  if (layer.op == "conv2d") {
    json.update(to_json(layer.window));
    if (layer.window.same_padding != SamePadding::none) {
      json["padding"] = "same";
    }
  }
  json.erase("window");
  keep_if(layer.clamp.has_value(), "clamp");
  keep_if(layer.form != LayerForm::listed, "weight_axes");
  keep_if(layer.form == LayerForm::dynamic, "reduce_range");
  keep_if(!layer.obstacle.empty(), "obstacle");
}

void respell(Json& json, const Audit& /*audit*/) {
  spread_range(json, "activation_range", "");
  spread_range(json, "weight_range", "weight_");
}

Json model_json(const Model& model, const ModelSelection& selection) {
  const std::vector<ModelTensor>& all = model.description().tensors;
  const std::vector<bool> is_in_a_layer = selection.tensors_in_layers(model);
  Json tensors = Json::array();
  for (const std::size_t position : selection.tensors) {
    // A layer's entry has the parameters and the data of its own tensors.
    const bool is_apart = !is_in_a_layer[position];
    tensors.push_back(tensor_json(model, all[position], is_apart, is_apart && selection.with_data));
  }
  const auto part = [&](std::optional<std::size_t> position) {
    return position ? tensor_json(model, all[*position], true, selection.with_data) : nullptr;
  };
  Json layers = Json::array();
  for (const ModelLayer* layer : selection.layers) {
    Json& json = layers.emplace_back(to_json(*layer));
    json["weight"] = part(layer->weight);
    json["bias"] = part(layer->bias);
  }
  return {{"tensors", std::move(tensors)}, {"layers", std::move(layers)}};
}

}  // namespace zeropoint::cli
