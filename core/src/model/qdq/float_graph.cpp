#include "model/qdq/float_graph.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"

namespace zeropoint::model::qdq {
namespace {

/// Merges each node into the one before it, where `merge` agrees and nothing else needs what passes
/// between them.
std::size_t merge_pairs(EditableGraph& model,
                        const std::function<bool(GraphNode&, const GraphNode&)>& merge) {
  std::map<std::string, std::size_t> uses;
  for (const GraphNode& node : model.graph.nodes) {
    for (const std::string& name : node.inputs) {
      ++uses[name];
    }
  }
  for (const std::string& name : model.graph.outputs) {
    ++uses[name];
  }
  std::vector<GraphNode> kept;
  std::map<std::string, std::size_t> producers;
  for (const GraphNode& node : model.graph.nodes) {
    const auto before = producers.find(node.inputs.at(0));
    const auto is_clamped = [](const Attributes& all) {
      const auto activation = all.find("activation");
      return all.contains("min") || all.contains("max") ||
             (activation != all.end() && activation->second != Attribute(std::string("none")));
    };
    if (before != producers.end() && uses[before->first] == 1 &&
        !is_clamped(kept[before->second].attributes) && merge(kept[before->second], node)) {
      kept[before->second].outputs = node.outputs;
      producers[node.outputs[0]] = before->second;
    } else {
      producers[node.outputs[0]] = kept.size();
      kept.push_back(node);
    }
  }
  const std::size_t merged = model.graph.nodes.size() - kept.size();
  model.graph.nodes = std::move(kept);
  return merged;
}

void take_activation(GraphNode& layer, const GraphNode& from) {
  for (const char* const name : {"activation", "min", "max"}) {
    if (const auto found = from.attributes.find(name); found != from.attributes.end()) {
      layer.attributes[name] = found->second;
    }
  }
}

bool fold_batch_norm(EditableGraph& model, GraphNode& layer, const GraphNode& norm) {
  const auto is_known = [&](const std::string& name) {
    return name.empty() || model.constant(name) != nullptr;
  };
  if (norm.op != "batch_norm" || norm.inputs.size() != 5 || !has_float_weight(model, layer) ||
      (layer.op != "conv2d" && layer.op != "linear") ||
      !std::all_of(norm.inputs.begin() + 1, norm.inputs.end(), is_known) ||
      !std::all_of(layer.inputs.begin() + 1, layer.inputs.end(), is_known)) {
    return false;
  }
  AnyTensor weight = *model.constant(layer.inputs[1]);
  const std::size_t channels = weight.shape[0];
  const std::size_t depth = weight.size() / channels;
  const AnyTensor* const means = model.constant(norm.inputs[3]);
  // After a Linear on more than two axes, a batch norm's channels are not the layer's.
  if (means == nullptr || means->size() != channels ||
      (layer.op == "linear" && model.value(layer.outputs[0]).shape.size() != 2)) {
    return false;
  }
  layer.inputs.resize(3);
  const auto number = [&](const std::string& name, std::size_t channel, double fallback) {
    return name.empty() ? fallback : (*model.constant(name))[channel];
  };
  const auto stated = norm.attributes.find("epsilon");
  const double epsilon = stated != norm.attributes.end() ? std::get<double>(stated->second) : 1e-5;
  std::vector<float> bias(channels);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const double factor = number(norm.inputs[1], channel, 1) /
                          std::sqrt(number(norm.inputs[4], channel, 1) + epsilon);
    for (float& each :
         std::span(std::get<std::vector<float>>(weight.elements)).subspan(channel * depth, depth)) {
      each = static_cast<float>(each * factor);
    }
    bias[channel] =
        static_cast<float>((number(layer.inputs[2], channel, 0) - (*means)[channel]) * factor +
                           number(norm.inputs[2], channel, 0));
  }
  layer.inputs[1] = model.add_constant(layer.name + ".folded_weight", std::move(weight));
  layer.inputs[2] = model.add_constant(layer.name + ".folded_bias", {{channels}, std::move(bias)});
  take_activation(layer, norm);
  return true;
}

}  // namespace

EditableGraph::EditableGraph(const runtime::Program& program) : graph(program.graph) {
  graph.nodes.clear();
  for (const std::size_t node : program.order) {
    graph.nodes.push_back(program.graph.nodes[node]);
  }
  for (std::size_t position = 0; position < graph.values.size(); ++position) {
    GraphValue& each = graph.values[position];
    positions_[each.name] = position;
    if (const std::optional<AnyTensor>& tensor = program.constants[position]) {
      each.literal.reset();
      each.tensor = tensors_.size();
      tensors_.push_back(std::make_shared<AnyTensor>(*tensor));
    }
  }
}

std::shared_ptr<const runtime::Program> EditableGraph::program() const {
  return std::make_shared<runtime::Program>(
      graph, [&](std::size_t tensor) { return *tensors_.at(tensor); }, "");
}

const AnyTensor* EditableGraph::constant(const std::string& name) const {
  const std::optional<std::size_t> tensor = name.empty() ? std::nullopt : value(name).tensor;
  return tensor ? tensors_.at(*tensor).get() : nullptr;
}

std::string EditableGraph::add_value(const std::string& stem, std::string dtype) {
  std::string name = stem;
  for (int number = 2; positions_.contains(name); ++number) {
    name = concat(stem, "#", number);
  }
  positions_[name] = graph.values.size();
  graph.values.push_back({.name = name, .dtype = std::move(dtype)});
  return name;
}

std::string EditableGraph::add_constant(const std::string& stem, AnyTensor tensor) {
  std::string name = add_value(stem, std::string(tensor.dtype()));
  value(name).shape = tensor.shape;
  value(name).tensor = tensors_.size();
  tensors_.push_back(std::make_shared<AnyTensor>(std::move(tensor)));
  return name;
}

bool has_float_weight(const EditableGraph& model, const GraphNode& node) {
  const bool multiplies = node.op == "linear" || node.op == "matmul" || node.op.starts_with("conv");
  const AnyTensor* const weight =
      multiplies && node.inputs.size() > 1 ? model.constant(node.inputs[1]) : nullptr;
  return weight != nullptr && weight->dtype() == "float32" && weight->size() > 0 &&
         model.constant(node.inputs[0]) == nullptr &&
         (node.op != "matmul" || weight->shape.size() == 2);
}

std::size_t fold_batch_norms(EditableGraph& model) {
  return merge_pairs(model, [&](GraphNode& layer, const GraphNode& norm) {
    return fold_batch_norm(model, layer, norm);
  });
}

void fuse_activations(EditableGraph& model) {
  merge_pairs(model, [&](GraphNode& layer, const GraphNode& next) {
    if ((next.op != "relu" && next.op != "clamp") || next.inputs.size() > 1 ||
        !(layer.op == "add" || has_float_weight(model, layer))) {
      return false;
    }
    layer.attributes["activation"] = std::string(next.op == "relu" ? "relu" : "none");
    take_activation(layer, next);
    return true;
  });
}

}  // namespace zeropoint::model::qdq
