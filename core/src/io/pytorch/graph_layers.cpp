#include "io/pytorch/graph_layers.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "graph/wiring.hpp"
#include "io/pytorch/module_layers.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch {
namespace {

using Built = GraphBuilder::Node;

template <class T>
std::optional<T> attribute_of(const Built& node, std::string_view name) {
  const auto found = node.attributes.find(name);
  const T* const value = found == node.attributes.end() ? nullptr : std::get_if<T>(&found->second);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::vector<double> list_of(const Built& node, std::string_view name) {
  const auto list = attribute_of<std::vector<std::int64_t>>(node, name);
  return list ? std::vector<double>(list->begin(), list->end()) : std::vector<double>();
}

class LayerFinder {
 public:
  LayerFinder(const GraphBuilder& graph, const ModelDescription& description)
      : graph_(graph), description_(description) {
    for (const Built& node : graph.nodes) {
      for (const Edge edge : node.outputs) {
        producers_[edge] = &node;
      }
      for (const std::optional<Edge>& edge : node.inputs) {
        consumers_[edge.value_or(SIZE_MAX)].push_back(&node);
      }
    }
  }

  std::optional<ModelLayer> layer_of(const Built& node) const {
    if (node.layer || node.inputs.empty() || node.outputs.empty() ||
        is_one_of(node.op, {"quantize", "dequantize", "relu", "clamp"})) {
      return std::nullopt;
    }
    ModelLayer layer{.name = node.name, .op = node.op, .obstacle = node.obstacle};
    if (const Built* const before = producer(node.inputs[0], "dequantize")) {
      layer.input = record_of(before->inputs[0]);
    }
    const Built* after = sole_consumer(node);
    OutputClamp clamp;
    if (after != nullptr && is_one_of(after->op, {"relu", "clamp"})) {
      clamp.min = static_cast<float>(
          attribute_of<double>(*after, "min").value_or(after->op == "relu" ? 0 : clamp.min));
      clamp.max = static_cast<float>(attribute_of<double>(*after, "max").value_or(clamp.max));
      after = sole_consumer(*after);
    }
    if (after != nullptr && after->op == "quantize") {
      layer.output = record_of(after->outputs[0]);
      clamp.min = std::max(
          clamp.min, static_cast<float>(attribute_of<double>(*after, "min").value_or(clamp.min)));
      clamp.max = std::min(
          clamp.max, static_cast<float>(attribute_of<double>(*after, "max").value_or(clamp.max)));
    }
    if (is_one_of(node.op, {"linear", "conv2d", "conv_transpose2d"}) && node.obstacle.empty() &&
        node.inputs.size() > 2) {
      layer.clamp = clamp;
      describe_weighted(node, layer);
    } else if (is_one_of(node.op, {"matmul", "gather"}) || !node.obstacle.empty()) {
      for (const std::optional<Edge>& edge : node.inputs) {
        layer.weight = layer.weight ? layer.weight : codes_behind(edge);
      }
    }
    return layer.weight || layer.output.scale ? std::optional(layer) : std::nullopt;
  }

 private:
  const Built* producer(std::optional<Edge> edge, std::string_view op) const {
    const auto found = producers_.find(edge.value_or(SIZE_MAX));
    const Built* const node = found == producers_.end() ? nullptr : found->second;
    return node != nullptr && node->op == op && node->obstacle.empty() ? node : nullptr;
  }

  const Built* sole_consumer(const Built& node) const {
    const auto found = consumers_.find(node.outputs[0]);
    const bool is_sole = found != consumers_.end() && found->second.size() == 1;
    return is_sole && found->second[0]->obstacle.empty() ? found->second[0] : nullptr;
  }

  std::optional<std::size_t> tensor_at(std::optional<Edge> edge) const {
    return edge ? graph_.values[*edge].tensor : std::nullopt;
  }

  /// The stored matrix of codes that an operand is dequantized from, and maybe transposed.
  std::optional<std::size_t> codes_behind(std::optional<Edge> edge) const {
    const Built* const transpose = producer(edge, "transpose");
    const Built* const dequantize =
        producer(transpose != nullptr ? transpose->inputs[0] : edge, "dequantize");
    const std::optional<std::size_t> tensor =
        dequantize != nullptr ? tensor_at(dequantize->inputs[0]) : std::nullopt;
    return tensor && description_.tensors[*tensor].shape.size() > 1 ? tensor : std::nullopt;
  }

  ActivationRecord record_of(std::optional<Edge> edge) const {
    const GraphValue& codes = graph_.values[edge.value_or(0)];
    if (!codes.scale || !codes.zero_point) {
      return {};
    }
    const DType dtype = parse_dtype(codes.dtype);
    ActivationRecord record{.dtype = dtype, .scale = codes.scale, .zero_point = codes.zero_point};
    if (!codes.has_any_shape) {
      record.shape = codes.shape;
    }
    if (const Built* const quantize = producer(edge, "quantize")) {
      const auto end = [&](std::string_view name, std::int32_t whole) {
        const std::optional<double> bound = attribute_of<double>(*quantize, name);
        return bound ? checked_code(std::round(*bound / *codes.scale) + *codes.zero_point, dtype)
                     : whole;
      };
      record.range = {end("min", range_of(dtype).min), end("max", range_of(dtype).max)};
    }
    return record;
  }

  void describe_weighted(const Built& node, ModelLayer& layer) const {
    const Built* const dequantize = producer(node.inputs[1], "dequantize");
    const Built* const quantize =
        dequantize != nullptr ? producer(dequantize->inputs[0], "quantize") : nullptr;
    layer.weight = tensor_at(quantize != nullptr     ? quantize->inputs[0]
                             : dequantize != nullptr ? dequantize->inputs[0]
                                                     : node.inputs[1]);
    const Built* const of_bias = producer(node.inputs[2], "dequantize");
    layer.bias = tensor_at(of_bias != nullptr ? of_bias->inputs[0] : node.inputs[2]);
    if (!layer.weight) {
      return;
    }
    const ModelTensor& weight = description_.tensors[*layer.weight];
    layer.source_op = concat("aten::", node.op.substr(0, node.op.find('2')),
                             node.op == "linear"        ? ""
                             : weight.shape.size() == 3 ? "1d"
                                                        : "2d");
    layer.form = dequantize == nullptr ? LayerForm::floating : LayerForm::requantized;
    if (node.op != "linear") {
      const std::string padding = attribute_of<std::string>(node, "padding").value_or("");
      describe_convolution(layer, weight.shape,
                           {.stride = list_of(node, "stride"),
                            .padding = list_of(node, "explicit_padding"),
                            .dilation = list_of(node, "dilation"),
                            .groups = attribute_of<double>(node, "groups"),
                            .named_padding = padding,
                            .is_transposed = node.op != "conv2d"});
    }
    if (layer.form != LayerForm::requantized) {
      return;
    }
    if (quantize != nullptr) {
      only_list(layer, "its weight is quantized as the model runs");
      layer.is_unconverted = true;
    } else if (!layer.input.scale) {
      only_list(layer, "its input has no fixed scale, so it runs in floats");
    } else if (node.inputs[2] && !layer.bias) {
      only_list(layer, "its bias is computed while the model runs");
    } else if (weight.params &&
               (weight.params->block_size() > 0 || weight.params->axis().value_or(0) != 0)) {
      only_list(layer, "its weight's scales do not run along its output channels");
    } else if (weight.dtype != "int8" && weight.dtype != "uint8") {
      only_list(layer, concat("it has ", weight.dtype, " weights"));
    } else if ((layer.output.dtype && layer.input.dtype != layer.output.dtype) ||
               bits_of(layer.input.dtype.value_or(DType::int8)) != 8) {
      only_list(layer, "its input and its output are not bytes of one type");
    } else if (!layer.output.scale) {
      // As the x86 quantizer leaves most layers: a backend scales their sums to floats.
      layer.form = LayerForm::accumulated;
    }
  }

  const GraphBuilder& graph_;
  const ModelDescription& description_;
  std::map<Edge, const Built*> producers_;
  std::map<Edge, std::vector<const Built*>> consumers_;
};

/// A trace has lost its modules' names, but a bias still goes by its module's.
void name_after_bias(ModelLayer& layer, const ModelDescription& description) {
  const std::string_view bias =
      layer.bias ? description.tensors[*layer.bias].name : std::string_view();
  if (bias.ends_with(".bias")) {
    layer.name = bias.substr(0, bias.rfind('.'));
  }
}

/// PT2E leaves the float weights in the file. An edit to LAYER.weight must not go to those.
void set_unused_floats_aside(const GraphBuilder& graph, Contents& contents) {
  ModelDescription& description = contents.description;
  std::set<std::size_t> used;
  for (const Built& node : graph.nodes) {
    for (const std::optional<Edge>& edge : node.inputs) {
      if (const auto tensor = edge ? graph.values[*edge].tensor : std::nullopt) {
        used.insert(*tensor);
      }
    }
  }
  // Code that could not be followed uses nothing.
  if (used.empty()) {
    return;
  }
  for (std::size_t position = 0; position < description.tensors.size(); ++position) {
    ModelTensor& tensor = description.tensors[position];
    if (!used.contains(position) && tensor.dtype.find("float") != std::string::npos &&
        tensor.name.ends_with(".weight")) {
      tensor.name += "_float";
      contents.note_once(
          "The file still has the float weights, which the model does not use. Each is listed as "
          "weight_float.");
    }
  }
}

}  // namespace

void add_layers_of_graph(GraphBuilder& graph, Contents& contents) {
  ModelDescription& description = contents.description;
  const LayerFinder finder(graph, description);
  for (Built& node : graph.nodes) {
    if (std::optional<ModelLayer> layer = finder.layer_of(node)) {
      if (description.format == "torchscript") {
        name_after_bias(*layer, description);
      }
      node.layer = description.layers.size();
      description.layers.push_back(std::move(*layer));
    }
  }
  if (graph.framework == decomposed_framework) {
    set_unused_floats_aside(graph, contents);
    description.evidence.push_back(
        {.is_proof = true,
         .subject = "engine",
         .text =
             "It is quantized with PT2E. PyTorch computes its layers in floats, until a backend "
             "such as XNNPACK or Inductor puts integer kernels in their place.",
         .engines = {std::string(decomposed_framework)}});
  }
}

}  // namespace zeropoint::io::pytorch
