// ONNX: one protobuf message, whose larger tensors may lie in other files.

#include <algorithm>
#include <memory>

#include "base/message.hpp"
#include "io/onnx/folded_weights.hpp"
#include "io/onnx/graph_import.hpp"
#include "io/onnx/graph_reader.hpp"
#include "io/onnx/layer_reader.hpp"
#include "io/onnx/packed_weights.hpp"
#include "io/onnx/schema.hpp"
#include "io/reader.hpp"

namespace zeropoint::io::onnx {
namespace {

/// Well beyond the present one, and below any printable character.
constexpr unsigned char kMaxIrVersion = 31;

constexpr unsigned char tag_of(std::uint32_t number, protobuf::WireType type) {
  return static_cast<unsigned char>(number << 3U | static_cast<unsigned>(type));
}

/// ONNX has no magic number. Writers put fields in order, so a model starts with its IR version,
/// and has only a few short fields before its graph.
bool recognises(std::string_view file) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(file[at]); };
  if (file.size() < 3 || byte(0) != tag_of(ModelField::ir_version, protobuf::WireType::varint) ||
      byte(1) == 0 || byte(1) > kMaxIrVersion) {
    return false;
  }
  file.remove_prefix(2);
  while (!file.empty() && byte(0) != tag_of(ModelField::graph, protobuf::WireType::delimited)) {
    const std::uint32_t number = byte(0) >> 3U;
    const protobuf::WireType type = number == ModelField::model_version
                                        ? protobuf::WireType::varint
                                        : protobuf::WireType::delimited;
    if (number <= ModelField::ir_version || number > ModelField::opset_import ||
        byte(0) != tag_of(number, type)) {
      return false;
    }
    try {
      file.remove_prefix(
          protobuf::FieldReader(file, "the model").next().value_or(protobuf::Field{}).whole.size());
    } catch (const Error&) {
      return true;  // cut short, which open() will say
    }
  }
  return true;
}

struct ModelProto {
  std::string_view producer;
  std::string_view producer_version;
  std::optional<protobuf::Field> graph;
  bool has_opset = false;
  /// The version of ONNX's own operators.
  std::int64_t opset = 1;
  bool has_functions = false;
  bool needs_opset = false;
};

void read_opset(std::string_view message, ModelProto& model) {
  const std::string_view domain =
      protobuf::find_bytes(message, OpsetField::domain, "an operator set").value_or("");
  for (protobuf::FieldReader reader(message, "an operator set");
       const auto field = reader.next();) {
    if (field->number == OpsetField::version && (domain.empty() || domain == "ai.onnx")) {
      model.opset = field->integer();
    }
  }
  model.has_opset = true;
}

ModelProto read_model(std::string_view file) {
  ModelProto model;
  for (protobuf::FieldReader reader(file, "the model"); const auto field = reader.next();) {
    if (field->number == ModelField::ir_version) {
      model.needs_opset = field->integer() >= 3;
    } else if (field->number == ModelField::producer_name) {
      model.producer = field->bytes().substr(0, 100);
    } else if (field->number == ModelField::producer_version) {
      model.producer_version = field->bytes().substr(0, 100);
    } else if (field->number == ModelField::graph) {
      if (model.graph) {
        fail("the ONNX file is damaged: it has two graphs");
      }
      model.graph = field;
    } else if (field->number == ModelField::opset_import) {
      read_opset(field->bytes(), model);
    }
    model.has_functions = model.has_functions || field->number == ModelField::functions;
  }
  if (!model.graph) {
    fail("the ONNX file is cut short or damaged: it has no graph");
  }
  if (model.needs_opset && !model.has_opset) {
    fail("the ONNX file is cut short or damaged: it names no operator set");
  }
  return model;
}

std::vector<Evidence> evidence_of(const ModelProto& model) {
  std::vector<Evidence> evidence{
      {.subject = "engine",
       .text =
           "It is an ONNX file. ONNX Runtime is the usual engine for those, but not the only one.",
       .engines = {"onnxruntime"}}};
  if (model.producer == "onnx.quantize") {
    evidence.push_back({.is_proof = true,
                        .subject = "engine",
                        .text = "Its producer is \"onnx.quantize\": ONNX Runtime's own quantizer.",
                        .engines = {"onnxruntime"}});
  } else if (!model.producer.empty()) {
    evidence.front().text +=
        concat(" Its producer is \"", model.producer, model.producer_version.empty() ? "" : " ",
               model.producer_version, "\".");
  }
  return evidence;
}

Contents open(std::string_view file, const OpenOptions& options) {
  const ModelProto model = read_model(file);
  Contents contents;
  contents.description = {
      .format = "onnx", .framework = "onnxruntime", .evidence = evidence_of(model)};
  if (model.has_functions) {
    contents.description.notes.emplace_back(
        "The model defines functions. Their calls are listed, but not the nodes within them.");
  }
  auto owned = std::make_unique<OnnxContainer>(file, options);
  OnnxContainer& container = *owned;
  contents.container = std::move(owned);

  Graph graph;
  read_graph(model.graph.value_or(protobuf::Field{}), container, contents, graph,
             [&](double part) { options.on_progress(part / 2); });
  Operands operands(contents);
  fold_quantized_weights(graph, operands, contents);
  read_layers(graph, operands, contents, [&](double part) { options.on_progress((1 + part) / 2); });
  contents.graph = import_graph(graph, model.opset, operands, [&] { options.on_progress(1); });
  read_packed_weights(graph, contents);
  return contents;
}

}  // namespace

Reader reader() { return {.recognises = recognises, .open = open}; }

}  // namespace zeropoint::io::onnx
