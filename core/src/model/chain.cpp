#include "model/chain.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "base/message.hpp"
#include "io/graph_builder.hpp"
#include "io/pytorch/script/operator_tables.hpp"
#include "io/strings.hpp"
#include "io/text/number_text.hpp"
#include "model/run/layer_parts.hpp"
#include "ops/operator.hpp"

namespace zeropoint::model {
namespace {

std::vector<std::string_view> split_at(std::string_view text, std::string_view marks) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(marks, start), text.size());
    parts.push_back(io::trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

double number_of(std::string_view name, std::string_view text) {
  const std::optional<double> number = io::text::try_number(text);
  if (!number) {
    fail(name, " is ", io::quote(text), ", which is no number");
  }
  return *number;
}

Attribute attribute_of(const AttributeInfo& info, std::string_view text) {
  switch (info.kind) {
    case AttributeKind::flag:
      if (!text.empty()) {
        fail(info.name, " takes no value");
      }
      return true;
    case AttributeKind::number: return number_of(info.name, text);
    case AttributeKind::text: return std::string(text);
    default: {
      std::vector<std::int64_t> integers;
      for (const std::string_view part : split_at(text, "x")) {
        const double number = number_of(info.name, part);
        if (!holds(ValueType::int32, number)) {
          fail(info.name, " has ", number, ", where a whole number is needed");
        }
        integers.push_back(static_cast<std::int64_t>(number));
      }
      return integers;
    }
  }
}

class Chain {
 public:
  explicit Chain(const Model& model) : model_(model), description_(model.description()) {
    for (std::size_t position = 0; position < description_.layers.size(); ++position) {
      layers_.emplace(description_.layers[position].name, position);
    }
    GraphValue input = io::plain_value("float32");
    input.name = "input";
    last_ = built_.inputs.emplace_back(built_.add_value(input));
  }

  /// A layer or an operator, and then any settings: "conv1:stride=2:padding=1".
  void add(std::string_view item) {
    const std::vector<std::string_view> parts =
        layers_.contains(item) ? std::vector{item} : split_at(item, ":");
    Settings settings;
    for (const std::string_view part : std::span(parts).subspan(1)) {
      const std::size_t sign = std::min(part.find('='), part.size());
      settings[io::trim(part.substr(0, sign))] =
          io::trim(part.substr(std::min(sign + 1, part.size())));
    }
    if (const auto layer = layers_.find(parts[0]); layer != layers_.end()) {
      add_layer(layer->second, std::move(settings));
      return;
    }
    const std::string_view name = parts[0] == "dequant" ? "dequantize" : parts[0];
    const ops::Operator* op = nullptr;
    try {
      op = &ops::operator_named(name);
    } catch (const Error&) {
      model_.layer(name);
      throw;
    }
    GraphValue output = op->gives == ops::Gives::reals      ? io::plain_value("float32")
                        : op->gives == ops::Gives::integers ? io::plain_value("int64")
                                                            : io::value_like(last());
    if (const auto fixed = output.scale ? io::pytorch::script::fixed_output(
                                              op->name == "hard_sigmoid" ? "hardsigmoid" : op->name,
                                              parse_dtype(output.dtype))
                                        : std::nullopt) {
      output.scale = fixed->scale;
      output.zero_point = fixed->zero_point;
    } else if (io::is_one_of(op->name, {"quantize", "softmax", "hard_swish"}) &&
               (output.scale || op->name == "quantize") && !settings.contains("scale")) {
      fail("it needs the parameters of its output, as in ", name, ":scale=0.1:zero_point=0",
           output.scale ? ", or dequantize before it" : "");
    }
    if (op->name == "relu" && !unsure_.empty() && built_.nodes.back().layer) {
      std::erase(unsure_, description_.layers[built_.nodes.back().layer.value_or(0)].name);
    }
    append({.op = std::string(op->name), .inputs = {last_}, .name = std::string(parts[0])}, output,
           settings);
  }

  Graph finish() && {
    built_.outputs = {last_};
    built_.infer_input_shapes();
    Graph graph = built_.finish(description_);
    graph.framework = graph.framework.empty() ? "pytorch" : graph.framework;
    if (!unsure_.empty()) {
      graph.notes.push_back(concat("The file does not record whether a ReLU follows ",
                                   join(unsure_, [](const std::string& name) { return name; }),
                                   "; none was applied. If one does, add relu to the order."));
    }
    return graph;
  }

 private:
  using Settings = std::map<std::string_view, std::string_view>;

  const GraphValue& last() const { return built_.values[last_]; }

  void append(io::GraphBuilder::Node node, GraphValue output, const Settings& settings) {
    const ops::Operator& op = *ops::find_operator(node.op);
    const auto info_of = [&](std::string_view name) {
      return std::find_if(op.attributes.begin(), op.attributes.end(),
                          [&](const AttributeInfo& info) { return info.name == name; });
    };
    if (info_of("layout") != op.attributes.end()) {
      node.attributes.emplace("layout", std::string("nchw"));
    }
    // PyTorch's defaults, where they are not the runtime's.
    if (op.name == "average_pool") {
      node.attributes.emplace("counts_padding", true);
    } else if (op.name == "leaky_relu") {
      node.attributes.emplace("alpha", 0.01);
    }
    for (const auto& [given, text] : settings) {
      const std::string_view name =
          given == "padding" && !text.empty() && io::is_digit(text[0]) ? "explicit_padding" : given;
      if (name == "scale" || name == "zero_point") {
        (name == "scale" ? output.scale : output.zero_point) = number_of(name, text);
        output.dtype = output.dtype == "float32" && op.name == "quantize" ? "uint8" : output.dtype;
      } else if (const auto info = info_of(name); info != op.attributes.end()) {
        node.attributes.erase(name == "padding"            ? "explicit_padding"
                              : name == "explicit_padding" ? "padding"
                                                           : "");
        node.attributes[std::string(name)] = attribute_of(*info, text);
      } else {
        fail(op.name, " has no setting ", io::quote(name), ": it has scale, zero_point",
             op.attributes.empty() ? "" : ", ",
             join(op.attributes, [](const AttributeInfo& each) { return each.name; }));
      }
    }
    if (output.dtype == "float32" && (output.scale || output.zero_point)) {
      fail("its output is float32, and has no scale or zero point");
    }
    last_ = built_.add(std::move(node), std::move(output));
  }

  /// FX keeps the parameters of a layer's input beside the modules, and an export in the layer.
  void quantize_for(const ModelLayer& layer) {
    GraphValue codes =
        io::plain_value(std::string(name_of(run::input_dtype_of(model_, layer, {}))));
    std::string stem = layer.name;
    std::replace(stem.begin(), stem.end(), '.', '_');
    const auto saved = [&](const char* what, std::optional<double> recorded) {
      for (const ModelTensor& tensor : description_.tensors) {
        if (tensor.name == concat(stem, "_input_", what, "_0") &&
            element_count(tensor.shape) == 1) {
          recorded = model_.elements(tensor.name, 0, 1).front();
        }
      }
      return recorded;
    };
    codes.scale = saved("scale", layer.input.scale);
    codes.zero_point = saved("zero_point", layer.input.zero_point);
    if (!codes.scale || !codes.zero_point) {
      fail(
          "it takes codes, so the module that quantizes must come before it, or else "
          "quantize:scale=S:zero_point=Z");
    }
    last_ = built_.add({"quantize", {last_}}, codes);
  }

  static void set_window(const ModelLayer& layer, const Shape& weight, const Settings& settings,
                         Attributes& attributes) {
    const WindowRecord& window = layer.window;
    if ((!window.stride && !settings.contains("stride")) ||
        (!window.padding && window.same_padding == SamePadding::none &&
         !settings.contains("padding"))) {
      fail("the file does not record its stride and its padding: give them as in ", layer.name,
           ":stride=1:padding=0");
    }
    const auto set = [&](const char* name, const auto& recorded) {
      if (recorded) {
        attributes[name] = std::vector<std::int64_t>(recorded->begin(), recorded->end());
      }
    };
    set("stride", window.stride);
    set("explicit_padding", window.padding);
    set("dilation", window.dilation);
    attributes["spatial_axes"] = static_cast<double>(weight.size()) - 2;
    if (window.same_padding != SamePadding::none) {
      attributes["padding"] = std::string("same");
    }
    if (window.groups) {
      attributes["groups"] = static_cast<double>(*window.groups);
    }
  }

  void add_layer(std::size_t position, Settings settings) {
    const ModelLayer& layer = description_.layers[position];
    const bool has_weights = layer.weight && (layer.op == "linear" || layer.op.starts_with("conv"));
    std::string_view op =
        layer.op.starts_with("conv_transpose") ? "conv_transpose2d" : std::string_view(layer.op);
    if (const auto stated = settings.extract("op")) {
      op = stated.mapped();
    } else if (io::is_one_of(op, {"unknown", "qfunctional"})) {
      fail("the file does not record what it does: name its operator, as in ", layer.name,
           ":op=hard_swish");
    }
    if (io::is_one_of(layer.op, {"linear", "conv2d"}) &&
        (!layer.obstacle.empty() || layer.weight_axes != WeightAxes::outputs_first)) {
      fail(layer.obstacle.empty() ? "its weight does not have PyTorch's order of axes"
                                  : layer.obstacle);
    }
    const bool gives_codes = layer.output.scale || layer.form == LayerForm::requantized;
    if (last().scale && (!gives_codes || op == "quantize")) {
      last_ = built_.add({"dequantize", {last_}}, io::plain_value("float32"));
    } else if (!last().scale && gives_codes && op != "quantize") {
      quantize_for(layer);
    }
    io::GraphBuilder::Node node{
        .op = std::string(ops::operator_named(op).name), .inputs = {last_}, .layer = position};
    GraphValue output = io::value_like(last());
    if (gives_codes) {
      output.dtype =
          last().scale ? output.dtype : name_of(layer.output.dtype.value_or(DType::uint8));
      output.scale = layer.output.scale;
      output.zero_point = layer.output.zero_point;
      if (!output.scale && !settings.contains("scale")) {
        fail("the file does not record its output's parameters: give them as in ", layer.name,
             ":scale=0.1:zero_point=0");
      }
    }
    if (has_weights) {
      for (const std::optional<std::size_t> tensor : {layer.weight, layer.bias}) {
        node.inputs.push_back(
            tensor ? std::optional(built_.constant(*tensor, description_.tensors[*tensor]))
                   : std::nullopt);
      }
      if (layer.op == "linear") {
        node.attributes["keep_dims"] = true;
      } else {
        set_window(layer, run::stored_weight_shape(model_, layer), settings, node.attributes);
      }
      if (layer.form == LayerForm::dynamic) {
        node.attributes["asymmetric_inputs"] = true;
        node.attributes["reduce_range"] = layer.reduce_range.value_or(true);
      }
      // Where the zero point is the lowest code, a ReLU changes nothing.
      if (layer.clamp && layer.clamp->min == 0) {
        node.attributes["activation"] = std::string("relu");
      } else if (!layer.clamp && !settings.contains("activation") &&
                 output.zero_point != (output.dtype == "int8" ? INT8_MIN : 0)) {
        unsure_.push_back(layer.name);
      }
    }
    append(std::move(node), output, settings);
  }

  const Model& model_;
  const ModelDescription& description_;
  std::map<std::string_view, std::size_t> layers_;
  io::GraphBuilder built_;
  io::Edge last_;
  /// The layers that may have a ReLU fused into them.
  std::vector<std::string> unsure_;
};

}  // namespace

Graph chain_of(const Model& model, std::string_view order) {
  constexpr std::size_t kMostItems = 4096;
  // A model often defines the module that quantizes after its layers.
  std::vector<std::string_view> stored;
  for (const bool quantizes : {true, false}) {
    for (const ModelLayer& layer : model.description().layers) {
      if ((layer.op == "quantize") == quantizes) {
        stored.emplace_back(layer.name);
      }
    }
  }
  if (stored.empty()) {
    fail("this ", model.description().format, " file has neither a graph nor any layers");
  }
  const std::vector<ModelTensor>& tensors = model.description().tensors;
  if (order.empty() && std::any_of(tensors.begin(), tensors.end(), [](const ModelTensor& tensor) {
        return tensor.packing.has_value();
      })) {
    fail("the file has no graph, and its low-bit weights are only decoded, so it cannot be run");
  }
  std::vector<std::string_view> items = order.empty() ? stored : split_at(order, ",\r\n");
  std::erase(items, "");
  if (items.empty()) {
    fail("the order names no layer");
  }
  if (items.size() > kMostItems) {
    fail("the file has no graph, and an order may have ", kMostItems, " items at most");
  }
  const std::string guess = join(
                                std::span(stored).first(std::min<std::size_t>(stored.size(), 40)),
                                [](std::string_view name) { return name; }, ",") +
                            (stored.size() > 40 ? ",…" : "");
  Chain chain(model);
  for (const std::string_view item : items) {
    try {
      chain.add(item);
    } catch (const Error& error) {
      fail(order.empty() ? concat("the file has no graph, so it needs an order. Its own is ", guess,
                                  ", but at ")
                         : "in the order, at ",
           io::quote(item), ": ", error.what());
    }
  }
  Graph graph = std::move(chain).finish();
  if (order.empty()) {
    graph.is_guess = true;
    graph.notes = {concat("The file has no graph, so the order is a guess: its own, ", guess,
                          ", with nothing between the layers. Give the true order, with any relu, "
                          "sigmoid or other operator in its place.")};
  }
  return graph;
}

}  // namespace zeropoint::model
