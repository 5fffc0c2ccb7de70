#include "io/onnx/layer_reader.hpp"

#include <utility>

#include "io/limits.hpp"

namespace zeropoint::io::onnx {
namespace {

ModelLayer named_layer(const Node& node) {
  std::string_view name = node.name;
  if (name.empty()) {
    name = node.output() != nullptr ? node.output()->name : node.op;
  }
  ModelLayer layer{.name = std::string(name.substr(0, max_name_bytes)),
                   .source_op = std::string(node.op.substr(0, max_name_bytes))};
  for (const char letter : layer.source_op) {
    layer.op += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return layer;
}

/// The constant that a DequantizeLinear applies to gets its parameters, whoever uses it.
void give_params(const Node& dequantize, Operands& operands) {
  Operand operand = operand_of(dequantize);
  // An embedding's rows are looked up as codes, and dequantized afterwards.
  if (const Node* const gather = producer_of(operand.codes, "Gather");
      gather != nullptr && operands.count(operand.scale) == 1) {
    operand.codes = gather->input(0);
  }
  if (operand.scale != nullptr) {
    operands.give_params(operand);
  }
}

}  // namespace

Operand absorb_dequantize(const Value* value) {
  Node* const dequantize = producer_of(value, "DequantizeLinear");
  if (dequantize == nullptr) {
    return {.real = value};
  }
  dequantize->is_absorbed = !value->is_graph_output;
  return operand_of(*dequantize);
}

Operand absorb_quantize(const Value* value) {
  Node* const quantize = sole_consumer_of(value, "QuantizeLinear");
  if (quantize == nullptr || quantize->input(0) != value) {
    return {.real = value};
  }
  quantize->is_absorbed = true;
  return operand_of(*quantize);
}

void read_layers(Graph& graph, Operands& operands, Contents& contents,
                 const std::function<void(double)>& progress) {
  double steps = 0;
  const auto step = [&] { progress(++steps / 2 / static_cast<double>(graph.nodes.size())); };
  for (const Node& node : graph.nodes) {
    if (node.is("DequantizeLinear")) {
      give_params(node, operands);
    }
    step();
  }

  // A node may be absorbed by a later one, after its own layer was made.
  std::vector<std::pair<Node*, ModelLayer>> layers;
  for (Node& node : graph.nodes) {
    if (!node.is_absorbed) {
      ModelLayer layer = named_layer(node);
      if (!read_float_operator(node, operands, layer) &&
          !read_integer_operator(node, operands, layer)) {
        read_listed_operator(node, operands, layer);
      }
      layers.emplace_back(&node, std::move(layer));
    }
    step();
  }
  for (auto& [node, layer] : layers) {
    if (!node->is_absorbed) {
      node->layer = contents.description.layers.size();
      contents.description.layers.push_back(std::move(layer));
    }
  }
}

}  // namespace zeropoint::io::onnx
