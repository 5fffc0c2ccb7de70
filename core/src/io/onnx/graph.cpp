#include "io/onnx/graph.hpp"

namespace zeropoint::io::onnx {

const Value* Node::input(std::size_t place) const {
  return place < inputs.size() ? inputs[place] : nullptr;
}

const Value* Node::output(std::size_t place) const {
  return place < outputs.size() ? outputs[place] : nullptr;
}

const Attribute& Node::attribute(std::string_view attribute_name) const {
  static const Attribute kAbsent;
  for (const Attribute& each : attributes) {
    if (each.name == attribute_name) {
      return each;
    }
  }
  return kAbsent;
}

Node* producer_of(const Value* value, std::string_view op) {
  Node* const node = value != nullptr ? value->producer : nullptr;
  return node != nullptr && node->is(op) ? node : nullptr;
}

Node* sole_consumer_of(const Value* value, std::string_view op) {
  if (value == nullptr || value->is_graph_output || value->consumers.size() != 1) {
    return nullptr;
  }
  return value->consumers.front()->is(op) ? value->consumers.front() : nullptr;
}

const Value* other_input(const Node& node, const Value* one) {
  return node.input(node.input(0) == one ? 1 : 0);
}

std::optional<std::size_t> constant_of(const Value* value) {
  return value != nullptr ? value->constant : std::nullopt;
}

}  // namespace zeropoint::io::onnx
