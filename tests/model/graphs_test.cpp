#include <set>
#include <zeropoint/model.hpp>

#include "support/helpers.hpp"

// Each dump holds every tensor of one run in the real engine: see
// tests/frameworks/graphs/record.py.

namespace zeropoint::test {
namespace {

struct RecordedGraph {
  RecordedGraph(const std::string& recorded_in, const std::string& type)
      : engine(recorded_in),
        dtype(type),
        model(open_model_file("graphs/" + engine.substr(0, engine.find('-')) + "." + dtype +
                              ".tflite")),
        dump(read_dump(open_model_file("graphs/" + engine + "." + dtype + ".safetensors"))) {}

  Recording record(const std::string& like) const {
    return model.session({.like = like}).record(dump);
  }

  std::string engine;
  std::string dtype;
  Model model;
  std::vector<AnyTensor> dump;
};

void for_each_recorded_graph(const std::function<void(const RecordedGraph&)>& body) {
  for (const std::string engine : {"tflite", "litert-reference", "litert"}) {
    for (const std::string dtype : {"int8", "uint8", "int16", "float32"}) {
      INFO(engine, " ", dtype);
      if (engine != "tflite" || dtype != "uint8") {
        body({engine, dtype});
      }
    }
  }
}

double greatest_gap(const AnyTensor& a, const AnyTensor& b) {
  REQUIRE_EQ(a.shape, b.shape);
  double gap = 0;
  for (std::size_t flat = 0; flat < a.size(); ++flat) {
    gap = std::max(gap, std::abs(a[flat] - b[flat]));
  }
  return gap;
}

TEST_CASE("an exact run has every tensor of its engine, and any other is close") {
  for_each_recorded_graph([](const RecordedGraph& graph) {
    const Recording run = graph.record(graph.engine);
    const bool is_real = graph.dtype == "float32";
    CHECK_EQ(run.result().exact, !is_real && !(graph.engine == "litert" && graph.dtype == "int16"));
    const double allowed = run.result().exact ? 0 : is_real ? 1e-4 : 1;
    for (const AnyTensor& expected : graph.dump) {
      INFO("tensor ", expected.name);
      CHECK_LE(greatest_gap(run.tensor(expected.name), expected), allowed);
      CHECK_EQ(run.tensor(expected.name).dtype(), expected.dtype());
    }
  });
}

TEST_CASE("the recorded graphs have every operator that TFLite has") {
  std::set<std::string> lacking;
  for (const OperatorInfo& op : operators()) {
    lacking.emplace(op.name);
  }
  const RecordedGraph graph("litert", "int8");
  const Graph described = graph.model.description().graph.value_or(Graph{});
  for (const GraphNode& node : described.nodes) {
    lacking.erase(node.op);
  }
  CHECK(lacking == std::set<std::string>{"flatten"});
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
    Session session = graph.model.session({.like = graph.engine});
    const Recording kept = session.record(graph.dump);
    for (int repeat = 0; repeat < 2; ++repeat) {
      for (const AnyTensor& output : session.run(graph.dump).outputs) {
        CHECK(output.elements == kept.tensor(output.name).elements);
      }
    }
  });
}

TEST_CASE("TFLite Micro is neither the default nor exact on uint8, which it cannot run") {
  const RecordedGraph graph("litert-reference", "uint8");
  CHECK_EQ(graph.record("").result().like, "litert-reference");
  CHECK_FALSE(graph.record("tflite").result().exact);
}

TEST_CASE("a dump of another engine is put down to that engine") {
  const DumpComparison comparison = [] {
    const RecordedGraph graph("litert", "int8");
    return graph.record("litert-reference").compare(graph.dump);
  }();
  const std::vector<Variant> matches = comparison.diagnosis.value_or(Diagnosis{}).matches;
  CHECK(std::any_of(matches.begin(), matches.end(),
                    [](const Variant& it) { return it.like == "litert"; }));
  CHECK(std::none_of(matches.begin(), matches.end(),
                     [](const Variant& it) { return it.like == "litert-reference"; }));
}

}  // namespace
}  // namespace zeropoint::test
