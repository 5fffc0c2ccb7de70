// Puts a float graph's layers onto codes, with conversions wherever codes and floats meet.

#include <algorithm>
#include <cmath>
#include <zeropoint/quantize.hpp>

#include "base/buffer.hpp"
#include "base/message.hpp"
#include "base/word_list.hpp"
#include "model/export/probes.hpp"
#include "model/qdq/float_graph.hpp"

namespace zeropoint::model::qdq {
namespace {

bool keeps_params(const GraphNode& node) {
  return (exports::only_moves_elements(node) && node.op != "pad") || node.op.ends_with("max_pool");
}

/// Those that runtimes have integer kernels for.
bool has_own_params(const GraphNode& node) {
  return is_listed(node.op,
                   "add mul concat average_pool adaptive_average_pool relu clamp leaky_relu "
                   "sigmoid hard_sigmoid hard_swish");
}

/// The axis of a weight that its outputs lie along.
int output_axis(const GraphNode& node) {
  const auto has = [&](const char* name, const Attribute& value) {
    const auto found = node.attributes.find(name);
    return found != node.attributes.end() && found->second == value;
  };
  return node.op == "matmul"                                                   ? 1
         : has("depthwise", true)                                              ? 3
         : node.op == "conv_transpose2d" && has("layout", std::string("nchw")) ? 1
                                                                               : 0;
}

AnyTensor quantize_weight(Context& context, const AnyTensor& weight, int axis,
                          const AnyTensor* bias, double input_scale, bool reduce_range) {
  const Rule& rule = like("onnxruntime-quantizer");
  const int most = reduce_range ? 64 : 127;
  const auto& values = std::get<std::vector<float>>(weight.elements);
  Observer observer({.dtype = DType::int8,
                     .axis = axis,
                     .symmetric = true,
                     .quant_min = -most,
                     .quant_max = most,
                     .rule = rule});
  observer.observe(context, values, weight.shape);
  ParamsOptions options = observer.params().options();
  // A channel that is nearly dead has a scale so fine that its bias would overflow int32.
  std::vector<double>& scales = options.scale.values;
  for (std::size_t channel = 0; bias != nullptr && channel < bias->size(); ++channel) {
    double& scale = scales[channel % scales.size()];
    scale = static_cast<float>(std::max(
        {scale, std::fabs((*bias)[channel]) / input_scale * 0x1p-30, 0x1p-100 / input_scale}));
  }
  AnyTensor codes = zeros_of(ValueType::int8, weight.shape);
  const Params& params = codes.params.emplace(options);
  quantize(context, values, weight.shape, params,
           {buffer_of(codes).data, values.size(), DType::int8}, rule);
  return codes;
}

class Converter {
 public:
  Converter(EditableGraph& model, const Grids& grids) : model_(model), grids_(grids) {}

  bool has_codes(const std::string& name) const { return is_computed_as_codes_.contains(name); }

  /// The name of a value's codes. It gets a quantize node if it is computed as floats.
  std::string codes(const std::string& name) {
    if (!codes_.contains(name)) {
      nodes.push_back(
          {layer_name(name + "/quantize"), "quantize", {name}, {add_codes(name, grids_.at(name))}});
    }
    return codes_.at(name);
  }

  /// Makes sure that the value is there as floats.
  void need_floats(const std::string& name) {
    if (has_codes(name) && dequantized_.insert(name).second) {
      nodes.push_back({layer_name(name + "/dequantize"), "dequantize", {codes_.at(name)}, {name}});
    }
  }

  /// Makes a node give codes, with the parameters of `like` or else its own.
  void give_codes(GraphNode& node, const std::string& like = "") {
    for (std::string& name : node.outputs) {
      is_computed_as_codes_.insert(name);
      name = add_codes(name, like.empty() ? grids_.at(name) : params_.at(like));
    }
  }

  std::vector<GraphNode> nodes;

 private:
  std::string add_codes(const std::string& name, const Params& params) {
    std::string added = model_.add_value(name + "/codes", std::string(name_of(params.dtype())));
    model_.value(added).scale = params.scale();
    model_.value(added).zero_point = params.zero_point();
    params_.emplace(added, params);
    return codes_[name] = added;
  }

  std::string layer_name(const std::string& stem) { return model_.add_value(stem, "float32"); }

  EditableGraph& model_;
  const Grids& grids_;
  std::map<std::string, std::string> codes_;
  Grids params_;
  std::set<std::string> is_computed_as_codes_;
  std::set<std::string> dequantized_;
};

}  // namespace

EditableGraph with_quantized_layers(Context& context, EditableGraph model,
                                    const std::set<std::string>& layers, const Grids& grids,
                                    bool reduce_range, bool spreads) {
  Converter converter(model, grids);
  const auto has_codes = [&](const std::string& name) { return converter.has_codes(name); };
  for (GraphNode node : std::vector(model.graph.nodes)) {
    if (layers.contains(node.name)) {
      node.inputs[0] = converter.codes(node.inputs[0]);
      const AnyTensor* const bias =
          node.inputs.size() > 2 ? model.constant(node.inputs[2]) : nullptr;
      node.inputs[1] = model.add_constant(
          node.name + ".weight_codes",
          quantize_weight(context, *model.constant(node.inputs[1]), output_axis(node), bias,
                          model.value(node.inputs[0]).scale.value_or(1), reduce_range));
      converter.give_codes(node);
    } else if (spreads && keeps_params(node) && has_codes(node.inputs[0])) {
      node.inputs[0] = converter.codes(node.inputs[0]);
      converter.give_codes(node, node.inputs[0]);
    } else if (spreads && has_own_params(node) && grids.contains(node.outputs[0]) &&
               std::all_of(node.inputs.begin(), node.inputs.end(), has_codes)) {
      for (std::string& name : node.inputs) {
        name = converter.codes(name);
      }
      converter.give_codes(node);
    }
    for (const std::string& name : node.inputs) {
      converter.need_floats(name);
    }
    converter.nodes.push_back(std::move(node));
  }
  for (const std::string& name : model.graph.outputs) {
    converter.need_floats(name);
  }
  model.graph.nodes = std::move(converter.nodes);
  return model;
}

}  // namespace zeropoint::model::qdq
