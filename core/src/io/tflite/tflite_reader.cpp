// TFLite: a FlatBuffer of subgraphs, whose constants lie in it as plain bytes.

#include <algorithm>
#include <set>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/reader.hpp"
#include "io/tflite/flat_table.hpp"
#include "io/tflite/graph.hpp"
#include "io/tflite/operators.hpp"
#include "io/tflite/schema.hpp"
#include "io/tflite/tensors.hpp"

namespace zeropoint::io::tflite {
namespace {

bool recognises(std::string_view file) { return file.size() >= 8 && file.substr(4, 4) == "TFL3"; }

Evidence format_evidence(const FlatTable& model) {
  const std::string_view writer = model.text(ModelField::description).substr(0, 200);
  return {.is_proof = true,
          .subject = "engine",
          .text = concat("It is a TFLite file",
                         writer.empty() ? "" : concat(", described as \"", writer, "\""),
                         ", so it was made for LiteRT or TFLite Micro."),
          .engines = {"tflite"}};
}

class ModelReader {
 public:
  ModelReader(std::string_view file, const FlatTable& model, Contents& contents)
      : contents_(contents), tensors_(file, model, contents) {
    for (const FlatTable& code : model.tables(ModelField::operator_codes, "an operator code")) {
      kinds_.push_back(read_operator_kind(code));
    }
  }

  /// `progress` is told how much of this subgraph has been read.
  void read_subgraph(const FlatTable& subgraph, const std::string& prefix,
                     const std::function<void(double)>& progress) {
    const std::vector<FlatTable> tensors = subgraph.tables(SubgraphField::tensors, "a tensor");
    const std::vector<FlatTable> operators =
        subgraph.tables(SubgraphField::operators, "an operator");
    items_ += tensors.size() + operators.size();
    if (items_ > max_items) {
      fail("the TFLite file has more tensors and operators than the limit of ", max_items);
    }
    const auto report = [&](std::size_t done) {
      progress(static_cast<double>(done) / static_cast<double>(tensors.size() + operators.size()));
    };

    const auto inputs = subgraph.list<std::int32_t>(SubgraphField::inputs);
    std::set<std::int64_t> computed(inputs.begin(), inputs.end());
    for (const FlatTable& each : operators) {
      const auto outputs = each.list<std::int32_t>(OperatorField::outputs);
      computed.insert(outputs.begin(), outputs.end());
    }
    std::vector<Value> values;
    for (const FlatTable& tensor : tensors) {
      values.push_back(tensors_.read(tensor, values.size(), computed.contains(std::ssize(values))));
      report(values.size());
    }
    for (std::size_t index = 0; index < tensors.size(); ++index) {
      tensors_.set_blockwise_params(tensors[index], values[index], values);
    }
    // The other subgraphs are the bodies of control flow.
    Graph* const graph = prefix.empty()
                             ? &contents_.description.graph.emplace(read_edges(subgraph, values))
                             : nullptr;
    for (std::size_t index = 0; index < operators.size(); ++index) {
      const OperatorKind& kind = kind_of(operators[index], index);
      contents_.description.layers.push_back(read_operator(
          operators[index], kind, concat(prefix, index, "_", kind.name), values, contents_));
      if (graph != nullptr) {
        graph->nodes.push_back(read_node(operators[index], kind.name,
                                         contents_.description.layers.back(), values, *graph));
        count_edges(graph->nodes.back());
      }
      report(tensors.size() + index + 1);
    }
  }

 private:
  const OperatorKind& kind_of(const FlatTable& table, std::size_t index) const {
    const auto code = table.scalar<std::uint32_t>(OperatorField::code_index);
    if (code >= kinds_.size()) {
      fail("the TFLite file is damaged: operator ", index, " has the code at position ", code,
           ", but the file lists ", count_of(kinds_.size(), "code"));
    }
    return kinds_[code];
  }

  /// Edges are names, so a few bytes of the file can stand for many.
  void count_edges(const GraphNode& node) {
    for (const auto* names : {&node.inputs, &node.outputs}) {
      for (const std::string& name : *names) {
        edge_bytes_ += name.size();
      }
    }
    if (edge_bytes_ > max_metadata_bytes) {
      fail("the TFLite file's edges have names of more than ", max_metadata_bytes, " bytes in all");
    }
  }

  std::uint64_t edge_bytes_ = 0;
  Contents& contents_;
  TensorReader tensors_;
  std::vector<OperatorKind> kinds_;
  std::size_t items_ = 0;
};

Contents open(std::string_view file, const OpenOptions& options) {
  FlatFile flat(file);
  const FlatTable model = flat.root();
  if (const auto version = model.scalar<std::uint32_t>(ModelField::version);
      version != kSchemaVersion) {
    fail("the TFLite file has schema version ", version, ", but only version ", kSchemaVersion,
         " is read");
  }
  const std::vector<FlatTable> subgraphs = model.tables(ModelField::subgraphs, "a subgraph");
  if (subgraphs.empty()) {
    fail("the TFLite file is damaged: it has no subgraph");
  }

  Contents contents;
  contents.description = {
      .format = "tflite", .framework = "tflite", .evidence = {format_evidence(model)}};
  ModelReader reader(file, model, contents);
  for (std::size_t index = 0; index < subgraphs.size(); ++index) {
    reader.read_subgraph(subgraphs[index], index == 0 ? "" : concat("subgraph", index, "_"),
                         [&](double part) {
                           options.on_progress((static_cast<double>(index) + part) /
                                               static_cast<double>(subgraphs.size()));
                         });
  }
  return contents;
}

}  // namespace

Reader reader() { return {.recognises = recognises, .open = open}; }

}  // namespace zeropoint::io::tflite
