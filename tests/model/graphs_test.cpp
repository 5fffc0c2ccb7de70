#include <set>
#include <zeropoint/model.hpp>

#include "support/helpers.hpp"

// Each dump is from one run in the real engine: see tests/frameworks/graphs/record.py.

namespace zeropoint::test {
namespace {

using Names = std::set<std::string>;

struct GraphCase {
  std::string engine;
  std::string dump;
  std::string model;
  /// The operators that are not exact somewhere in it. A float model has many, which go unlisted.
  Names inexact = {};

  bool is_real() const { return dump.ends_with("float32"); }
};

std::vector<GraphCase> graph_cases() {
  const Names in_onnx = {"conv_transpose2d", "mean"};
  const Names in_pytorch = {"batch_norm", "softmax"};
  const auto plus = [](Names names, const Names& more) {
    names.insert(more.begin(), more.end());
    return names;
  };
  return {
      {"tflite", "tflite.int8", "tflite.int8.tflite"},
      {"tflite", "tflite.int16", "tflite.int16.tflite"},
      {"tflite", "tflite.float32", "tflite.float32.tflite"},
      {"litert-reference", "litert-reference.int8", "litert.int8.tflite"},
      {"litert-reference", "litert-reference.uint8", "litert.uint8.tflite"},
      {"litert-reference", "litert-reference.int16", "litert.int16.tflite"},
      {"litert-reference", "litert-reference.float32", "litert.float32.tflite"},
      {"litert", "litert.int8", "litert.int8.tflite"},
      {"litert", "litert.uint8", "litert.uint8.tflite"},
      {"litert",
       "litert.int16",
       "litert.int16.tflite",
       {"add", "quantize", "sigmoid", "sub", "tanh"}},
      {"litert", "litert.float32", "litert.float32.tflite"},
      {"onnxruntime", "qdq.uint8", "qdq.uint8.onnx", plus(in_onnx, {"conv2d"})},
      {"onnxruntime", "qdq.int8", "qdq.int8.onnx", plus(in_onnx, {"linear"})},
      {"onnxruntime", "qoperator.uint8", "qoperator.uint8.onnx", in_onnx},
      {"onnxruntime", "qoperator.int8", "qoperator.int8.onnx", plus(in_onnx, {"conv2d"})},
      {"onnxruntime", "float.float32", "float.float32.onnx"},
      {"fbgemm", "fbgemm.uint8", "onednn.uint8.pt", plus(in_pytorch, {"conv_transpose2d"})},
      {"x86", "x86.uint8", "onednn.uint8.pt", plus(in_pytorch, {"conv_transpose2d"})},
      {"onednn", "onednn.uint8", "onednn.uint8.pt",
       plus(in_pytorch, {"conv2d", "conv_transpose2d"})},
      {"qnnpack", "qnnpack.uint8", "onednn.uint8.pt", in_pytorch},
      {"fbgemm", "fbgemm.int8", "fbgemm.int8.pt", in_pytorch},
      {"qnnpack", "qnnpack.int8", "qnnpack.int8.pt", plus(in_pytorch, {"linear"})},
      {"fbgemm", "fbgemm.float32", "fbgemm.float32.pt"},
  };
}

struct RecordedGraph : GraphCase {
  explicit RecordedGraph(const GraphCase& which)
      : GraphCase(which),
        opened(open_model_file("graphs/" + model)),
        tensors(read_dump(open_model_file("graphs/" + dump + ".safetensors"))) {}

  /// They were recorded on x86 without VNNI.
  Session session(const std::string& like, std::string_view kernel = {}) const {
    return opened.session({.like = like,
                           .saturate_pairs = !model.ends_with(".tflite") && like != "qnnpack",
                           .kernel = std::string(kernel)});
  }
  Recording record(const std::string& like) const { return session(like).record(tensors); }

  Model opened;
  std::vector<AnyTensor> tensors;
};

RecordedGraph recorded_graph(std::string_view dump) {
  const std::vector<GraphCase> cases = graph_cases();
  return RecordedGraph(*std::find_if(cases.begin(), cases.end(),
                                     [&](const GraphCase& it) { return it.dump == dump; }));
}

void for_each_recorded_graph(const std::function<void(const RecordedGraph&)>& body) {
  for (const GraphCase& which : graph_cases()) {
    INFO(which.dump);
    body(RecordedGraph(which));
  }
}

/// The keys of the values that an inexact layer reaches.
Names doubtful_keys(const Graph& graph, const Names& inexact_layers) {
  Names keys;
  for (const GraphNode& node : graph.nodes) {
    if (inexact_layers.contains(node.name) ||
        std::any_of(node.inputs.begin(), node.inputs.end(),
                    [&](const std::string& input) { return keys.contains(input); })) {
      keys.insert(node.outputs.begin(), node.outputs.end());
    }
  }
  Names numbered = keys;
  for (std::size_t position = 0; position < graph.values.size(); ++position) {
    if (keys.contains(graph.values[position].name)) {
      numbered.insert(std::to_string(position));
    }
    if (position < graph.outputs.size() && keys.contains(graph.outputs[position])) {
      numbered.insert("output_" + std::to_string(position));
    }
  }
  return numbered;
}

double greatest_gap(const AnyTensor& a, const AnyTensor& b) {
  REQUIRE_EQ(a.shape, b.shape);
  double gap = 0;
  for (std::size_t flat = 0; flat < a.size(); ++flat) {
    gap = std::max(gap, std::abs(a[flat] - b[flat]));
  }
  return gap;
}

TEST_CASE("a run has every tensor of its engine, but for those that it says it may not have") {
  for_each_recorded_graph([](const RecordedGraph& recorded) {
    const Recording run = recorded.record(recorded.engine);
    const Graph graph = recorded.opened.graph_as_run();
    const Names layers(run.result().inexact_layers.begin(), run.result().inexact_layers.end());
    Names inexact;
    for (const GraphNode& node : graph.nodes) {
      if (layers.contains(node.name)) {
        inexact.insert(node.op);
      }
    }
    CHECK_EQ(run.result().exact, layers.empty());
    CHECK((recorded.is_real() ? !inexact.empty() : inexact == recorded.inexact));
    const Names doubtful = doubtful_keys(graph, layers);
    // Saturation, and the engines' faults, can put a doubtful code anywhere.
    const double room = recorded.is_real() ? 1e-3 : recorded.engine == "litert" ? 1 : 255;
    for (const AnyTensor& expected : recorded.tensors) {
      INFO("tensor ", expected.name);
      CHECK_LE(greatest_gap(run.tensor(expected.name), expected),
               doubtful.contains(expected.name) ? room : 0);
      CHECK_EQ(run.tensor(expected.name).dtype(), expected.dtype());
    }
  });
}

TEST_CASE("the recorded graphs have every operator") {
  Names lacking;
  for (const OperatorInfo& op : operators()) {
    lacking.emplace(op.name);
  }
  for_each_recorded_graph([&](const RecordedGraph& recorded) {
    for (const GraphNode& node : recorded.opened.graph_as_run().nodes) {
      lacking.erase(node.op);
    }
  });
  CHECK(lacking.empty());
}

TEST_CASE("each layer's steps end at its output") {
  for_each_recorded_graph([](const RecordedGraph& graph) {
    const Recording run = graph.record(graph.engine);
    for (const AnyTensor& tensor : run.dump()) {
      for (std::size_t flat = 0; !tensor.name.starts_with("input_") && flat < tensor.size();
           flat += 67) {
        INFO(tensor.name, " at ", flat);
        const Steps steps = run.explain(tensor.name, flat).steps;
        // Those of a Linear or Conv2d go on to what the code stands for.
        const double result =
            (tensor.params && steps.back().id == "dequantize" ? step_of(steps, "clamp")
                                                              : steps.back())
                .result.value;
        CHECK_EQ(static_cast<float>(result), static_cast<float>(tensor[flat]));
      }
    }
  });
}

TEST_CASE("a run that reuses its memory gives what one that keeps all gives") {
  for_each_recorded_graph([](const RecordedGraph& graph) {
    Session session = graph.session(graph.engine);
    const Recording kept = session.record(graph.tensors);
    for (int repeat = 0; repeat < 2; ++repeat) {
      for (const AnyTensor& output : session.run(graph.tensors).outputs) {
        CHECK(output.elements == kept.tensor(output.name).elements);
      }
    }
  });
}

TEST_CASE("every kernel gives the recorded graphs the tensors that the formulas give") {
  for_each_recorded_graph([](const RecordedGraph& graph) {
    const std::vector<AnyTensor> expected =
        graph.session(graph.engine, "scalar").record(graph.tensors).dump();
    const std::vector<std::string_view> kernels = available_kernels();
    // The last is the scalar one.
    for (const std::string_view kernel : std::span(kernels).first(kernels.size() - 1)) {
      const Recording run = graph.session(graph.engine, kernel).record(graph.tensors);
      for (const AnyTensor& tensor : expected) {
        INFO(tensor.name, " on ", kernel);
        CHECK_EQ(greatest_gap(run.tensor(tensor.name), tensor), 0);
      }
    }
  });
}

TEST_CASE("TFLite Micro is neither the default nor exact on uint8, which it cannot run") {
  const RecordedGraph graph = recorded_graph("litert-reference.uint8");
  CHECK_EQ(graph.record("").result().like, "litert-reference");
  CHECK_FALSE(graph.record("tflite").result().exact);
}

TEST_CASE("a dump of another engine is put down to that engine") {
  const DumpComparison comparison = [] {
    const RecordedGraph graph = recorded_graph("litert.int8");
    return graph.record("litert-reference").compare(graph.tensors);
  }();
  const std::vector<Variant> matches = comparison.diagnosis.value_or(Diagnosis{}).matches;
  CHECK(std::any_of(matches.begin(), matches.end(),
                    [](const Variant& it) { return it.like == "litert"; }));
  CHECK(std::none_of(matches.begin(), matches.end(),
                     [](const Variant& it) { return it.like == "litert-reference"; }));
}

TEST_CASE("a dump of outputs alone, from a CPU without VNNI, is put down to pair saturation") {
  const RecordedGraph graph = recorded_graph("qoperator.uint8");
  const Diagnosis diagnosis = graph.opened.session()
                                  .record(graph.tensors)
                                  .compare(graph.tensors)
                                  .diagnosis.value_or(Diagnosis{});
  CHECK(std::any_of(diagnosis.matches.begin(), diagnosis.matches.end(), [](const Variant& it) {
    return it.like == "onnxruntime" && it.saturate_pairs;
  }));
}

TEST_CASE("a QDQ group runs as one layer on codes, under the name of the layer within it") {
  const RecordedGraph recorded = recorded_graph("qdq.uint8");
  const auto dtype_after_conv = [](const Graph& graph) {
    const auto conv = std::find_if(graph.nodes.begin(), graph.nodes.end(),
                                   [](const GraphNode& node) { return node.op == "conv2d"; });
    return std::find_if(graph.values.begin(), graph.values.end(),
                        [&](const GraphValue& value) { return value.name == conv->outputs.at(0); })
        ->dtype;
  };
  CHECK_EQ(dtype_after_conv(recorded.opened.description().graph.value_or(Graph{})), "float32");
  CHECK_EQ(dtype_after_conv(recorded.opened.graph_as_run()), "uint8");
}

}  // namespace
}  // namespace zeropoint::test
