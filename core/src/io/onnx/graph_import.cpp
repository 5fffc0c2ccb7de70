// In ONNX the nodes name the parameters of codes, and in the runtime each value has its own. A
// value gets those of the node that makes it, and a node that names others reads it through an
// `identity` that has them.

#include "io/onnx/graph_import.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/message.hpp"
#include "io/onnx/operator_imports.hpp"
#include "io/onnx/tensor_proto.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::onnx {
namespace {

/// An operator on codes, with the places of its inputs. Codes are followed by their parameters.
struct Twin {
  std::string_view kind;
  std::string_view of;
  std::size_t output_scale;
  std::size_t first = 0;
  std::size_t count = 1;
  std::size_t bias = SIZE_MAX;
};

constexpr Twin kTwins[] = {
    {"QLinearConv", "Conv", 6, 0, 2, 8},      {"QGemm", "Gemm", 7, 0, 2, 6},
    {"QLinearMatMul", "MatMul", 6, 0, 2},     {"QLinearAdd", "Add", 6, 0, 2},
    {"QLinearMul", "Mul", 6, 0, 2},           {"QLinearConcat", "Concat", 0, 2, SIZE_MAX},
    {"QLinearAveragePool", "AveragePool", 3}, {"QLinearGlobalAveragePool", "GlobalAveragePool", 3},
    {"QLinearLeakyRelu", "LeakyRelu", 3},     {"QLinearSigmoid", "Sigmoid", 3},
    {"QLinearSoftmax", "Softmax", 3},
};

/// The outermost graph's nodes, each after those that feed it unless they form a cycle.
std::vector<const Node*> in_running_order(const Graph& graph) {
  std::vector<const Node*> order;
  std::set<const Node*> seen;
  std::vector<std::pair<const Node*, std::size_t>> open;
  const auto visit = [&](const Node* node) {
    if (node != nullptr && !node->is_in_subgraph && seen.insert(node).second) {
      open.emplace_back(node, 0);
    }
  };
  for (const Node& start : graph.nodes) {
    for (visit(&start); !open.empty();) {
      const auto [node, next] = open.back();
      if (++open.back().second > node->inputs.size()) {
        order.push_back(node);
        open.pop_back();
      } else if (node->inputs[next] != nullptr) {
        visit(node->inputs[next]->producer);
      }
    }
  }
  return order;
}

class Importer {
 public:
  Importer(std::int64_t opset, Operands& operands) : opset_(opset), operands_(operands) {}

  Edge edge_of(const Value& value) {
    if (value.constant) {
      return built.constant(*value.constant, operands_.tensor(*value.constant));
    }
    const auto [known, is_new] = edges_.emplace(&value, built.values.size());
    if (is_new) {
      built.add_value({.name = std::string(value.name),
                       .dtype = std::string(value.type.empty() ? "float32" : value.type),
                       .shape = value.shape.value_or(Shape{}),
                       .free_axes = value.free_axes,
                       .has_any_shape = !value.shape});
    }
    return known->second;
  }

  void add(const Node& node) {
    if (constant_of(node.output())) {
      return;
    }
    const std::size_t before = built.nodes.size();
    try {
      if (node.input(0) == nullptr || node.output() == nullptr) {
        fail("the operator ", node.op.substr(0, 100), " is not supported");
      }
      import(node);
    } catch (const Error& error) {
      built.nodes.resize(before);
      GraphBuilder::Node refused{.op = to_lower(node.op.substr(0, 100)), .obstacle = error.what()};
      for (const Value* input : node.inputs) {
        refused.inputs.push_back(optional_edge(input));
      }
      emit(node, std::move(refused), {}, node.outputs.size());
    }
  }

  GraphBuilder built;

 private:
  std::optional<Edge> optional_edge(const Value* value) {
    return value != nullptr ? std::optional(edge_of(*value)) : std::nullopt;
  }

  std::string dtype_of(const Value* value) {
    return value != nullptr ? built.values[edge_of(*value)].dtype : "";
  }

  /// The dtype of a value, with its scale and zero point if it has one of each.
  GraphValue kind_of(Edge edge) const {
    GraphValue kind = value_like(built.values[edge]);
    if (const std::optional<std::size_t> position = built.values[edge].tensor) {
      if (const auto& params = operands_.tensor(*position).params;
          params && params->is_per_tensor()) {
        kind.scale = params->scale();
        kind.zero_point = params->zero_point();
      }
    }
    return kind;
  }

  /// The same as a node states them. It has no scale unless both are single valid constants.
  GraphValue stated_kind(std::string dtype, const Value* scale, const Value* zero_point) {
    GraphValue kind = plain_value(std::move(dtype));
    const std::optional<double> size = operands_.scalar(scale);
    const std::optional<double> zero = zero_point != nullptr ? operands_.scalar(zero_point) : 0.0;
    if (size && zero && std::isnormal(static_cast<float>(*size)) && *size > 0 &&
        is_one_of(kind.dtype, {"int8", "uint8", "int16"})) {
      kind.scale = size;
      kind.zero_point = zero;
    }
    return kind;
  }

  /// The codes under the parameters that the operand states, if a value can carry those.
  std::optional<Edge> with_params(const Operand& operand) {
    if (operand.codes == nullptr || operand.scale == nullptr) {
      fail("it lacks an operand");
    }
    const Edge edge = edge_of(*operand.codes);
    if (const std::optional<std::size_t> position = operand.codes->constant;
        position && operands_.give_params(operand) && operands_.tensor(*position).params) {
      return edge;
    }
    const GraphValue wanted =
        stated_kind(dtype_of(operand.codes), operand.scale, operand.zero_point);
    if (!wanted.scale) {
      return std::nullopt;
    }
    GraphValue& value = built.values[edge];
    // An input of the graph takes the first that are named.
    if (!value.scale && !value.is_constant() && operand.codes->producer == nullptr) {
      value.scale = wanted.scale;
      value.zero_point = wanted.zero_point;
    }
    return value.scale == wanted.scale && value.zero_point == wanted.zero_point
               ? edge
               : built.add({.op = "identity", .inputs = {edge}}, wanted);
  }

  Edge codes_at(const Operand& operand) {
    const std::optional<Edge> edge = with_params(operand);
    if (!edge) {
      fail("the scale or the zero point of one of its operands is not a valid constant");
    }
    return *edge;
  }

  /// Adds the node, with its first `count` outputs. `kind` says what they hold, if it has a dtype.
  void emit(const Node& node, GraphBuilder::Node draft, const GraphValue& kind,
            std::size_t count = 1) {
    for (std::size_t place = 0; place < count; ++place) {
      const Value* const output = node.output(place);
      const Edge edge =
          output != nullptr ? edge_of(*output) : built.add_value(plain_value("float32"));
      draft.outputs.push_back(edge);
      if (GraphValue& value = built.values[edge]; !kind.dtype.empty() && !value.is_constant()) {
        value.dtype = kind.dtype;
        value.scale = kind.scale;
        value.zero_point = kind.zero_point;
      }
    }
    draft.layer = node.layer;
    draft.name = !node.name.empty() || node.output() == nullptr ? node.name : node.output()->name;
    built.nodes.push_back(std::move(draft));
  }

  void import(const Node& node) {
    const auto* const twin = std::find_if(std::begin(kTwins), std::end(kTwins),
                                          [&](const Twin& each) { return node.is(each.kind); });
    if (twin != std::end(kTwins)) {
      import_twin(node, *twin);
    } else if (node.is("QuantizeLinear") || node.is("DequantizeLinear")) {
      import_conversion(node);
    } else if (node.is("DynamicQuantizeLinear")) {
      emit(node, {"dynamic_quantize", {optional_edge(node.input(0))}}, plain_value("uint8"), 3);
      built.values[built.nodes.back().outputs[1]].dtype = "float32";
    } else if (node.is("MatMulInteger") || node.is("ConvInteger")) {
      emit(node, integer_sum(node, 2), plain_value("int32"));
    } else if (node.is("MatMulIntegerToFloat")) {
      import_rescaled_sum(node);
    } else if (node.is("DynamicQuantizeMatMul")) {
      Operand weight = operand_at(node, 1);
      weight.axis = -1;
      emit(node,
           {"matmul",
            {optional_edge(node.input(0)), codes_at(weight), optional_edge(node.input(4))},
            {{"asymmetric_inputs", true}}},
           plain_value("float32"));
    } else if (node.is("Cast")) {
      const Edge input = edge_of(*node.input(0));
      const std::string dtype(type_name(node.attribute("to").integer.value_or(0)));
      const bool is_idle = dtype == built.values[input].dtype;
      emit(node, {is_idle ? "identity" : "cast", {input}},
           is_idle ? kind_of(input) : plain_value(dtype));
    } else {
      import_plain(node);
    }
  }

  void import_plain(const Node& node) {
    Import import = import_operator(node.op, node, opset_, operands_);
    GraphBuilder::Node draft{std::string(import.op), {}, std::move(import.attributes)};
    for (std::size_t operand = 0;
         operand < (import.places.empty() ? node.inputs.size() : import.places.size()); ++operand) {
      draft.inputs.push_back(
          optional_edge(node.input(import.places.empty() ? operand : import.places[operand])));
    }
    while (!draft.inputs.back()) {
      draft.inputs.pop_back();
    }
    const GraphValue first = kind_of(edge_of(*node.input(0)));
    emit(node, std::move(draft),
         import.holds == Holds::same_grid
             ? first
             : plain_value(import.holds == Holds::indices ? "int64" : first.dtype),
         node.is("Split") ? node.outputs.size() : 1);
  }

  void import_twin(const Node& node, const Twin& twin) {
    Import import = import_operator(twin.of, node, opset_, operands_);
    GraphBuilder::Node draft{std::string(import.op), {}, std::move(import.attributes)};
    for (std::size_t place = twin.first;
         draft.inputs.size() < twin.count && place < node.inputs.size(); place += 3) {
      Operand operand = operand_at(node, place);
      operand.axis = import.op == "matmul" ? -1 : 0;
      draft.inputs.emplace_back(codes_at(operand));
    }
    if (node.input(twin.bias) != nullptr) {
      draft.inputs.push_back(optional_edge(node.input(twin.bias)));
    }
    const Value* const zero_point = node.input(twin.output_scale + 1);
    const GraphValue kind =
        stated_kind(dtype_of(zero_point != nullptr ? zero_point : node.input(twin.first)),
                    node.input(twin.output_scale), zero_point);
    if (!kind.scale) {
      fail("its output has no valid constant scale and zero point");
    }
    emit(node, std::move(draft), kind);
  }

  void import_conversion(const Node& node) {
    const Operand operand = operand_of(node);
    const bool quantizes = node.is("QuantizeLinear");
    if (dtype_of(operand.scale) != "float32") {
      fail("its scale is not float32");
    }
    if (const std::int64_t stated = node.attribute("output_dtype").integer.value_or(0);
        !quantizes && stated != 0 && type_name(stated) != "float32") {
      fail("its output is ", type_name(stated), ", not float32");
    }
    const std::string dtype =
        operand.zero_point != nullptr ? dtype_of(operand.zero_point) : dtype_of(operand.codes);
    const GraphValue kind =
        quantizes ? stated_kind(dtype, operand.scale, operand.zero_point) : plain_value("float32");
    const std::optional<Edge> input = !quantizes   ? with_params(operand)
                                      : kind.scale ? optional_edge(operand.real)
                                                   : std::nullopt;
    GraphBuilder::Node draft{quantizes ? "quantize" : "dequantize", {input}, {{"fusable", true}}};
    if (!input) {
      if (operand.block_size != 0) {
        fail("it has a scale for each block of a tensor that is computed");
      }
      draft.inputs = {optional_edge(node.input(0)), optional_edge(operand.scale),
                      optional_edge(operand.zero_point)};
      draft.attributes = {{"axis", static_cast<double>(operand.axis)}};
    } else if (const std::optional<std::size_t> position = built.values[*input].tensor;
               position && !quantizes) {
      const Params params = operands_.tensor(*position).params.value_or(Params());
      if (const std::optional<int> axis = params.axis()) {
        draft.attributes["axis"] = static_cast<double>(*axis);
      }
      if (params.block_size() > 0) {
        draft.attributes["block_size"] = static_cast<double>(params.block_size());
      }
    }
    emit(node, std::move(draft), kind);
  }

  /// The int32 sums of the first two inputs, whose zero points are inputs too.
  GraphBuilder::Node integer_sum(const Node& node, std::size_t first_zero_point) {
    Import import =
        import_operator(node.is("ConvInteger") ? "Conv" : "MatMul", node, opset_, operands_);
    GraphBuilder::Node draft{
        std::string(import.op),
        {optional_edge(node.input(0)), optional_edge(node.input(1)), std::nullopt},
        std::move(import.attributes)};
    for (const std::size_t place : {first_zero_point, first_zero_point + 1}) {
      draft.inputs.emplace_back(node.input(place) != nullptr ? edge_of(*node.input(place))
                                                             : built.literal("int32", {}, {0}));
    }
    return draft;
  }

  /// float(sums) × (s_a × s_b) + bias.
  void import_rescaled_sum(const Node& node) {
    const GraphValue real = plain_value("float32");
    const Edge sums =
        built.add({"cast", {built.add(integer_sum(node, 4), plain_value("int32"))}}, real);
    const Edge scale =
        built.add({"mul", {optional_edge(node.input(2)), optional_edge(node.input(3))}}, real);
    const GraphBuilder::Node rescale{"mul", {sums, scale}};
    emit(node,
         node.input(6) != nullptr
             ? GraphBuilder::Node{"add", {built.add(rescale, real), edge_of(*node.input(6))}}
             : rescale,
         real);
  }

  std::int64_t opset_;
  Operands& operands_;
  std::map<const Value*, Edge> edges_;
};

}  // namespace

GraphBuilder import_graph(const Graph& graph, std::int64_t opset, Operands& operands,
                          const std::function<void()>& on_node) {
  Importer importer(opset, operands);
  // Old files list their constants among the inputs too.
  for (const Value* input : graph.inputs) {
    if (!input->constant) {
      importer.built.inputs.push_back(importer.edge_of(*input));
    }
  }
  for (const Node* node : in_running_order(graph)) {
    importer.add(*node);
    on_node();
  }
  for (const Value* output : graph.outputs) {
    importer.built.outputs.push_back(importer.edge_of(*output));
  }
  return std::move(importer.built);
}

}  // namespace zeropoint::io::onnx
