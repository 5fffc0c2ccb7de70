#include "io/tflite/graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "io/strings.hpp"
#include "io/tflite/schema.hpp"

namespace zeropoint::io::tflite {
namespace {

enum class Holds : std::uint8_t {
  nothing,
  flag,
  integer,
  real,
  list,
  activation,
  padding,
  /// A height, in the field after its width.
  sides,
  /// The same, with a default of 1.
  dilation,
  /// What the runtime cannot do, unless it is 0. The name says what.
  obstacle_byte,
  obstacle_integer,
};

/// One field of an operator's table of options.
struct OptionField {
  const char* name = "";
  Holds holds = Holds::nothing;
  int field = 0;
};

/// One of TFLite's operators in the graph's terms.
struct Import {
  std::string_view kind;
  std::string_view op;
  std::uint8_t options_type = 0;
  std::array<OptionField, 6> options = {};
  /// TFLite's position of each of the operator's operands, where the order differs.
  std::string_view order = {};
  /// An attribute that the kind implies: a flag, or with `implied_text` a word.
  const char* implied = nullptr;
  const char* implied_text = nullptr;
};

using enum Holds;
constexpr OptionField kPadded = {"padding", padding, 0};
constexpr OptionField kStrided = {"stride", sides, 1};
constexpr std::array<OptionField, 6> kPooling = {
    {kPadded, kStrided, {"kernel_size", sides, 3}, {"activation", activation, 5}}};
constexpr std::array<OptionField, 6> kFusesFirst = {{{"activation", activation, 0}}};

// clang-format off
constexpr Import kImports[] = {
    {"conv_2d", "conv2d", 1, {{kPadded, kStrided, {"activation", activation, 3}, {"dilation", dilation, 4}}}},
    {"depthwise_conv_2d", "conv2d", 2, {{kPadded, kStrided, {"activation", activation, 4}, {"dilation", dilation, 5}}}, "", "depthwise"},
    {"transpose_conv", "conv_transpose2d", 49, {{kPadded, kStrided, {"activation", activation, 3}}}, "2130"},
    {"fully_connected", "linear", 8, {{{"activation", activation, 0}, {"its weights are shuffled", obstacle_byte, 1},
                                       {"keep_dims", flag, 2}, {"asymmetric_inputs", flag, 3}}}},
    {"add", "add", 11, kFusesFirst},
    {"sub", "sub", 28, kFusesFirst},
    {"mul", "mul", 21, kFusesFirst},
    {"quantize", "quantize"},
    {"dequantize", "dequantize"},
    {"relu", "relu"},
    {"relu6", "relu", 0, {}, "", "activation", "relu6"},
    {"relu_n1_to_1", "relu", 0, {}, "", "activation", "relu_n1_to_1"},
    {"leaky_relu", "leaky_relu", 75, {{{"alpha", real, 0}}}},
    {"hard_swish", "hard_swish"},
    {"logistic", "sigmoid"},
    {"tanh", "tanh"},
    {"softmax", "softmax", 9, {{{"beta", real, 0}}}},
    {"average_pool_2d", "average_pool", 5, kPooling},
    {"max_pool_2d", "max_pool", 5, kPooling},
    {"mean", "mean", 27, {{{"keep_dims", flag, 0}}}},
    {"arg_max", "argmax"},
    {"resize_nearest_neighbor", "resize_nearest", 74, {{{"align_corners", flag, 0}, {"half_pixel_centers", flag, 1}}}},
    {"resize_bilinear", "resize_bilinear", 15, {{{"align_corners", flag, 2}, {"half_pixel_centers", flag, 3}}}},
    {"concatenation", "concat", 10, {{{"axis", integer, 0}, {"activation", activation, 1}}}},
    {"pack", "stack", 59, {{{"axis", integer, 1}}}},
    {"pad", "pad"},
    {"padv2", "pad"},
    {"reshape", "reshape", 17, {{{"shape", list, 0}}}},
    {"squeeze", "squeeze", 30, {{{"axes", list, 0}}}},
    {"expand_dims", "unsqueeze"},
    {"transpose", "transpose"},
    {"slice", "slice"},
    {"strided_slice", "strided_slice", 32, {{{"begin_mask", integer, 0}, {"end_mask", integer, 1},
        {"it has an ellipsis", obstacle_integer, 2}, {"it adds axes", obstacle_integer, 3},
        {"shrink_axis_mask", integer, 4}, {"its ends are offsets", obstacle_byte, 5}}}},
    {"split", "split", 0, {}, "10"},
    {"split_v", "split", 0, {}, "021"},
    {"gather", "gather", 23, {{{"axis", integer, 0}, {"it has batch axes", obstacle_integer, 1}}}},
    {"shape", "shape"},
};
// clang-format on

void read_option(const FlatTable& options, const OptionField& option, GraphNode& node) {
  constexpr std::array<const char*, 6> kActivations = {"none",  "relu", "relu_n1_to_1",
                                                       "relu6", "tanh", "sign_bit"};
  const auto byte = [&] { return options.scalar<std::uint8_t>(option.field); };
  const auto number = [&](int after) {
    return options.scalar<std::int32_t>(option.field + after, option.holds == dilation ? 1 : 0);
  };
  const auto set = [&](Attribute value) { node.attributes.emplace(option.name, std::move(value)); };
  switch (option.holds) {
    case nothing: break;
    case flag: set(byte() != 0); break;
    case integer: set(static_cast<double>(number(0))); break;
    case real: set(static_cast<double>(options.scalar<float>(option.field))); break;
    case list: {
      std::vector<std::int32_t> numbers = options.list<std::int32_t>(option.field);
      // Old converters wrote the shape of a scalar as [0].
      if (node.op == "reshape" && numbers == std::vector<std::int32_t>{0}) {
        numbers.clear();
      }
      set(std::vector<std::int64_t>(numbers.begin(), numbers.end()));
      break;
    }
    case activation:
      set(std::string(byte() < kActivations.size() ? kActivations[byte()] : "unknown"));
      break;
    case padding: set(std::string(byte() == kSamePadding ? "same" : "valid")); break;
    case sides:
    case dilation: set(std::vector<std::int64_t>{number(1), number(0)}); break;
    case obstacle_byte:
    case obstacle_integer:
      if ((option.holds == obstacle_byte ? byte() : number(0)) != 0) {
        node.obstacle = option.name;
      }
  }
}

/// With the option pot_scale_int16, LiteRT adds int16 codes by shifting if every scale is a power
/// of two. Where they are all one scale, that comes to the same.
bool adds_by_shifting(const FlatTable& options, const std::vector<std::int32_t>& edges,
                      const std::vector<Value>& values) {
  constexpr int kPotScaleInt16 = 1;
  std::set<int> exponents;
  for (const std::int32_t edge : edges) {
    if (edge < 0 || edge >= std::ssize(values) || values[edge].type != "int16") {
      return false;
    }
    // LiteRT's CheckedLog2 allows this much.
    const double exponent = std::log2(values[edge].record.scale.value_or(0));
    if (!(std::fabs(exponent - std::round(exponent)) < 1e-3)) {
      return false;
    }
    exponents.insert(static_cast<int>(std::round(exponent)));
  }
  return options && options.scalar<std::uint8_t>(kPotScaleInt16, 1) != 0 && exponents.size() > 1;
}

/// A number that no tensor has stays a name that no value has, so that only running refuses it.
std::vector<std::string> names_of(const std::vector<std::int32_t>& numbers, const Graph& graph) {
  std::vector<std::string> names;
  names.reserve(numbers.size());
  for (const std::int32_t number : numbers) {
    const bool exists = number >= 0 && static_cast<std::size_t>(number) < graph.values.size();
    names.push_back(exists         ? graph.values[number].name
                    : number == -1 ? ""
                                   : concat("missing tensor ", number));
  }
  return names;
}

}  // namespace

Graph read_edges(const FlatTable& subgraph, const std::vector<Value>& values) {
  Graph graph{.framework = "tflite"};
  std::set<std::string> taken;
  for (const Value& value : values) {
    std::string name = as_utf8(value.name);
    while (!taken.insert(name).second) {
      name += concat("#", graph.values.size());
    }
    graph.values.push_back({.name = std::move(name),
                            .dtype = value.type,
                            .shape = value.record.shape.value_or(Shape{}),
                            .free_axes = value.free_axes,
                            .scale = value.constant ? std::nullopt : value.record.scale,
                            .zero_point = value.constant ? std::nullopt : value.record.zero_point,
                            .tensor = value.constant});
  }
  graph.inputs = names_of(subgraph.list<std::int32_t>(SubgraphField::inputs), graph);
  graph.outputs = names_of(subgraph.list<std::int32_t>(SubgraphField::outputs), graph);
  // Some writers list a constant among the inputs too. It then needs no value from the user.
  std::set<std::string_view> constants;
  for (const GraphValue& value : graph.values) {
    if (value.tensor) {
      constants.insert(value.name);
    }
  }
  std::erase_if(graph.inputs, [&](const std::string& name) { return constants.contains(name); });
  return graph;
}

GraphNode read_node(const FlatTable& table, const std::string& kind, const ModelLayer& layer,
                    const std::vector<Value>& values, const Graph& graph) {
  std::vector<std::int32_t> edges = table.list<std::int32_t>(OperatorField::inputs);
  const std::vector<std::int32_t> outputs = table.list<std::int32_t>(OperatorField::outputs);
  GraphNode node{.name = layer.name,
                 .op = kind,
                 .inputs = names_of(edges, graph),
                 .outputs = names_of(outputs, graph)};
  const auto* const import = std::find_if(std::begin(kImports), std::end(kImports),
                                          [&](const Import& each) { return each.kind == kind; });
  if (import == std::end(kImports)) {
    node.obstacle =
        concat("the operator ", as_utf8(layer.source_op.empty() ? kind : layer.source_op),
               " is not supported");
    return node;
  }
  node.op = import->op;
  if (!import->order.empty()) {
    const std::vector<std::string> given = std::exchange(node.inputs, {});
    for (const char digit : import->order) {
      const auto position = static_cast<std::size_t>(digit - '0');
      node.inputs.push_back(position < given.size() ? given[position] : "");
    }
  }
  const bool has_options =
      table.scalar<std::uint8_t>(OperatorField::options_type) == import->options_type;
  const FlatTable options = has_options && import->options_type != 0
                                ? table.table(OperatorField::options, "an operator's options")
                                : FlatTable();
  for (const OptionField& option : import->options) {
    read_option(options, option, node);
  }
  if (import->implied != nullptr) {
    node.attributes[import->implied] = import->implied_text != nullptr
                                           ? Attribute(std::string(import->implied_text))
                                           : Attribute(true);
  }
  edges.insert(edges.end(), outputs.begin(), outputs.end());
  if (is_one_of(kind, {"add", "sub"}) && adds_by_shifting(options, edges, values)) {
    node.obstacle =
        "its option pot_scale_int16 makes LiteRT shift its codes, which is not modelled";
  }
  for (const std::int32_t edge : edges) {
    if (edge >= 0 && static_cast<std::size_t>(edge) < values.size() &&
        values[edge].has_channel_scales && !graph.values[edge].tensor) {
      node.obstacle = "one of its activations has a scale for each channel";
    }
  }
  return node;
}

}  // namespace zeropoint::io::tflite
