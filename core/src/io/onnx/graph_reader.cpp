#include "io/onnx/graph_reader.hpp"

#include <map>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/onnx/schema.hpp"
#include "io/onnx/tensor_proto.hpp"
#include "io/onnx/value_info.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::onnx {
namespace {

constexpr std::size_t kMaxAttributeIntegers = 256;
constexpr std::size_t kMaxAttributes = 256;
constexpr std::size_t kMaxParts = 4 * max_items;

/// The names of one graph. A subgraph also sees those of the graphs around it.
struct Scope {
  Scope* outer = nullptr;
  std::size_t depth = 0;
  std::map<std::string_view, Value*> values = {};
};

/// What follows from a node about its first output, where the file need not state it.
void infer_output(const Node& node) {
  const Value* const input = node.input(0);
  if (input == nullptr || node.output() == nullptr) {
    return;
  }
  Value& output = *node.outputs.front();
  if (node.is("QuantizeLinear")) {
    const std::int64_t stated = node.attribute("output_dtype").integer.value_or(0);
    const std::string_view without_zero_point = stated != 0 ? type_name(stated) : "uint8";
    output.type = node.input(2) != nullptr ? node.input(2)->type : without_zero_point;
  } else if (node.is("DynamicQuantizeLinear")) {
    output.type = "uint8";
  } else if (node.is("Cast") || node.is("Identity")) {
    const std::optional<std::int64_t> to = node.attribute("to").integer;
    output.type = to ? type_name(*to) : input->type;
    // PyTorch's exporter passes constants through both.
    output.constant = output.type == input->type ? input->constant : std::nullopt;
  } else if (output.type.empty() && node.is_known_domain &&
             is_one_of(node.op,
                       {"Flatten", "Reshape", "Transpose", "Squeeze", "Unsqueeze", "MaxPool",
                        "Slice", "Gather", "Concat", "Pad", "Resize", "Expand", "Split"})) {
    output.type = input->type;
  }
}

// NOLINTBEGIN(misc-no-recursion): read() stops at max_nesting subgraphs
class GraphReader {
 public:
  GraphReader(OnnxContainer& container, Contents& contents, Graph& graph,
              std::function<void(std::string_view)> on_read)
      : container_(container),
        tensors_(container, contents),
        graph_(graph),
        on_read_(std::move(on_read)) {}

  void read(const protobuf::Field& graph, MessageNumber parent, Scope* outer) {
    Scope scope{outer, outer == nullptr ? 0 : outer->depth + 1};
    if (scope.depth > max_nesting) {
      fail("the ONNX file nests its subgraphs deeper than the limit of ", max_nesting);
    }
    const std::size_t message = container_.add_message(graph, parent);
    // Nodes come first in the file, but need what follows them.
    for (protobuf::FieldReader reader(graph.bytes(), "a graph");
         const auto field = reader.next();) {
      count_part();
      if (field->number == GraphField::initializer) {
        set_constant(tensors_.read_dense(*field, message), scope);
      } else if (field->number == GraphField::sparse_initializer) {
        set_constant(tensors_.read_sparse(*field), scope);
      } else if (field->number == GraphField::input) {
        Value& input = define(value_info_name(field->bytes()), scope);
        read_value_info(field->bytes(), input);
        if (scope.depth == 0) {
          graph_.inputs.push_back(&input);
        }
      }
      on_read_(scope.depth == 0 ? field->whole : "");
    }
    for (protobuf::FieldReader reader(graph.bytes(), "a graph");
         const auto field = reader.next();) {
      if (field->number == GraphField::node) {
        read_node(*field, message, scope);
      } else if (field->number == GraphField::output || field->number == GraphField::value_info) {
        Value& value = resolve(value_info_name(field->bytes()), scope);
        read_value_info(field->bytes(), value);
        value.is_graph_output = value.is_graph_output || field->number == GraphField::output;
        if (scope.depth == 0 && field->number == GraphField::output) {
          graph_.outputs.push_back(&value);
        }
      }
      on_read_(scope.depth == 0 ? field->whole : "");
    }
  }

 private:
  void count_part() {
    if (++parts_ > kMaxParts) {
      fail("the ONNX file has more nodes, values and attributes than the limit of ", kMaxParts);
    }
  }

  Value& define(std::string_view name, Scope& scope) {
    Value*& value = scope.values[name];
    if (value == nullptr) {
      count_part();
      value = &graph_.values.emplace_back(Value{.name = name});
    }
    return *value;
  }

  Value& resolve(std::string_view name, Scope& scope) {
    for (const Scope* each = &scope; each != nullptr; each = each->outer) {
      if (const auto found = each->values.find(name); found != each->values.end()) {
        return *found->second;
      }
    }
    return define(name, scope);
  }

  void set_constant(const TensorReader::Added& added, Scope& scope) {
    Value& value = define(added.name, scope);
    value.constant = added.tensor;
    value.type = added.type;
  }

  void read_node(const protobuf::Field& proto, std::size_t parent, Scope& scope) {
    if (graph_.nodes.size() == max_items) {
      fail("the ONNX file has more nodes than the limit of ", max_items);
    }
    Node& node = graph_.nodes.emplace_back(Node{.is_in_subgraph = scope.depth > 0});
    for (protobuf::FieldReader reader(proto.bytes(), "a node"); const auto field = reader.next();) {
      if (field->number == NodeField::input || field->number == NodeField::output) {
        connect(*field, node, scope);
      } else if (field->number == NodeField::name) {
        node.name = field->bytes();
      } else if (field->number == NodeField::op_type) {
        node.op = field->bytes();
      } else if (field->number == NodeField::domain) {
        const std::string_view domain = field->bytes();
        node.is_known_domain = domain.empty() || domain == "ai.onnx" || domain == "com.microsoft";
      }
    }
    const std::size_t message = container_.add_message(proto, parent);
    for (protobuf::FieldReader reader(proto.bytes(), "a node"); const auto field = reader.next();) {
      if (field->number == NodeField::attribute) {
        read_attribute(*field, message, node, scope);
      }
    }
    infer_output(node);
  }

  void connect(const protobuf::Field& field, Node& node, Scope& scope) {
    count_part();
    const bool is_input = field.number == NodeField::input;
    if (field.bytes().empty()) {
      (is_input ? node.inputs : node.outputs).push_back(nullptr);
    } else if (is_input) {
      node.inputs.push_back(&resolve(field.bytes(), scope));
      node.inputs.back()->consumers.push_back(&node);
    } else {
      node.outputs.push_back(&define(field.bytes(), scope));
      node.outputs.back()->producer = &node;
    }
  }

  void read_attribute(const protobuf::Field& proto, std::size_t parent, Node& node, Scope& scope) {
    count_part();
    Attribute attribute;
    for (protobuf::FieldReader reader(proto.bytes(), "an attribute");
         const auto field = reader.next();) {
      if (node.is("Constant") && read_constant(proto, *field, parent, node, scope)) {
        node.is_absorbed = true;
        return;
      }
      if (field->number == AttributeField::name) {
        attribute.name = field->bytes();
      } else if (field->number == AttributeField::integer) {
        attribute.integer = field->integer();
      } else if (field->number == AttributeField::real) {
        attribute.real = field->real();
      } else if (field->number == AttributeField::type) {
        // Proto3 leaves out a value of 0. The types 1 and 2 are FLOAT and INT.
        if (field->integer() == 1) {
          attribute.real = attribute.real.value_or(0);
        } else if (field->integer() == 2) {
          attribute.integer = attribute.integer.value_or(0);
        }
      } else if (field->number == AttributeField::text) {
        attribute.text = field->bytes();
      } else if (field->number == AttributeField::integers) {
        protobuf::append_integers(*field, attribute.integers, kMaxAttributeIntegers);
      } else if (field->number == AttributeField::graph ||
                 field->number == AttributeField::graphs) {
        count_part();
        read(*field, container_.add_message(proto, parent), &scope);
      }
    }
    if (node.is("Constant") && node.output() != nullptr &&
        read_absent_constant(proto, attribute.name, parent, node.output()->name, scope)) {
      node.is_absorbed = true;
    } else if (node.attributes.size() < kMaxAttributes) {
      node.attributes.push_back(std::move(attribute));
    }
  }

  /// Proto3 writes nothing for a value of 0, and no protobuf does for an empty list.
  bool read_absent_constant(const protobuf::Field& attribute, std::string_view kind,
                            std::size_t parent, std::string_view name, Scope& scope) {
    if (kind == "value_int" || kind == "value_float") {
      set_constant(tensors_.add_zero(kind == "value_int" ? "int64" : "float32", name), scope);
      return true;
    }
    if (kind == "value_ints" || kind == "value_floats") {
      const auto field = kind == "value_ints" ? AttributeField::integers : AttributeField::reals;
      set_constant(tensors_.read_numbers(attribute, parent, field, name), scope);
      return true;
    }
    return false;
  }

  /// Whether this field of a Constant's attribute was its value.
  bool read_constant(const protobuf::Field& attribute, const protobuf::Field& field,
                     std::size_t parent, const Node& node, Scope& scope) {
    if (node.output() == nullptr) {
      return false;
    }
    const std::string_view name = node.output()->name;
    switch (field.number) {
      case AttributeField::tensor:
        set_constant(tensors_.read_dense(field, container_.add_message(attribute, parent), name),
                     scope);
        return true;
      case AttributeField::sparse_tensor:
        set_constant(tensors_.read_sparse(field, name), scope);
        return true;
      case AttributeField::real:
      case AttributeField::reals:
      case AttributeField::integer:
      case AttributeField::integers:
        set_constant(tensors_.read_numbers(attribute, parent, field.number, name), scope);
        return true;
      default: return false;
    }
  }

  OnnxContainer& container_;
  TensorReader tensors_;
  Graph& graph_;
  /// Is given each field of the outermost graph, twice, and nothing for a field of a subgraph.
  std::function<void(std::string_view)> on_read_;
  std::size_t parts_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void read_graph(const protobuf::Field& field, OnnxContainer& container, Contents& contents,
                Graph& graph, const std::function<void(double)>& progress) {
  double bytes_read = 0;
  GraphReader reader(container, contents, graph, [&](std::string_view part) {
    bytes_read += static_cast<double>(part.size());
    progress(bytes_read / 2 / static_cast<double>(field.payload.size()));
  });
  reader.read(field, std::nullopt, nullptr);
}

}  // namespace zeropoint::io::onnx
