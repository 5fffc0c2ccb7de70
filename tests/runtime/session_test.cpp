#include <numeric>

#include "support/helpers.hpp"

// Every expected code is worked out in the comment beside it.

namespace zeropoint::test {
namespace {

using Int8s = std::vector<std::int8_t>;

GraphValue codes_named(std::string name, double scale) {
  return {
      .name = std::move(name), .dtype = "int8", .shape = {1, 4}, .scale = scale, .zero_point = 0};
}

/// y = 2 × (x + relu(x)), in steps of 0.5 throughout.
Graph residual_graph() {
  return {.inputs = {"x"},
          .outputs = {"y"},
          .nodes = {{"branch", "relu", {"x"}, {"r"}},
                    {"join", "add", {"x", "r"}, {"s"}},
                    {"double", "add", {"s", "s"}, {"y"}}},
          .values = {codes_named("x", 0.5), codes_named("r", 0.5), codes_named("s", 0.5),
                     codes_named("y", 0.5)}};
}

Session session_of(Graph graph, const SessionOptions& options = {}) {
  return {std::move(graph), [](std::size_t /*position*/) { return AnyTensor{}; }, options};
}

AnyTensor int8_row(Int8s codes, std::string name = {}) {
  return {.shape = {1, codes.size()}, .elements = std::move(codes), .name = std::move(name)};
}

Int8s output_of(const RunResult& result) { return std::get<Int8s>(result.outputs.at(0).elements); }

TEST_CASE("a graph runs in the order of its edges, whatever that of its nodes") {
  Graph graph = residual_graph();
  std::reverse(graph.nodes.begin(), graph.nodes.end());
  const RunResult result = session_of(graph).run(int8_row({-3, 0, 5, 40}));
  // Negative codes double, positive ones quadruple, and 160 is clamped.
  CHECK_EQ(output_of(result), Int8s{-6, 0, 20, 127});
  CHECK_EQ(result.like, "tflite");
  CHECK(result.exact);
  CHECK(result.notes.empty());
}

TEST_CASE("a run tells its progress after each layer") {
  std::vector<double> fractions;
  const AnyTensor input = int8_row({-3, 0, 5, 40});
  session_of(residual_graph()).run({&input, 1}, [&](double done) { fractions.push_back(done); });
  CHECK_EQ(fractions, std::vector{1.0 / 3, 2.0 / 3, 1.0});
}

TEST_CASE("an interruption ends a run, and the session then runs as before") {
  struct Stopped {};
  Session session = session_of(residual_graph());
  const AnyTensor input = int8_row({-3, 0, 5, 40});
  int polls = 0;
  {
    const Interruption counting([&] { ++polls; });
    session.run(input);
  }
  REQUIRE(polls >= 3);
  for (int allowed = 0; allowed < 3; ++allowed) {
    const Interruption stopping([left = allowed]() mutable {
      if (left-- == 0) {
        throw Stopped();
      }
    });
    CHECK_THROWS_AS(session.run(input), Stopped);
  }
  CHECK_EQ(output_of(session.run(input)), Int8s{-6, 0, 20, 127});
}

TEST_CASE("real inputs are quantized, and whole numbers are codes, each with a note") {
  Session session = session_of(residual_graph());
  // The codes are −2, 1 (a tie, away from zero), 2 and 4.
  const RunResult real = session.run(AnyTensor{{4}, Floats{-1, 0.25F, 1, 2}});
  CHECK_EQ(output_of(real), Int8s{-4, 4, 8, 16});
  CHECK_EQ(real.notes.at(0),
           "Took the input \"x\" as real values, and quantized them with the scale 0.5 and the "
           "zero point 0.");
  const RunResult whole = session.run(AnyTensor{{4}, std::vector<double>{-1, 0, 1, 2}});
  CHECK_EQ(output_of(whole), Int8s{-2, 0, 4, 8});
  CHECK_EQ(whole.notes.at(0),
           "Took the whole numbers of the input \"x\" as int8 codes, not as real values.");
}

TEST_CASE("a run on a NaN is not exact") {
  CHECK_FALSE(session_of(residual_graph()).run(AnyTensor{{4}, Floats{0, NAN, 1, 2}}).exact);
}

TEST_CASE("a wrong input is told what is wanted") {
  Session session = session_of(residual_graph());
  CHECK_REFUSED("the input \"x\" has the shape [1, 3], but it must be int8 codes of shape [1, 4]",
                session.run(int8_row({1, 2, 3})));
  CHECK_REFUSED(
      "the input \"x\" is uint8, but it must be int8 codes of shape [1, 4], or else floats",
      session.run(AnyTensor{{4}, std::vector<std::uint8_t>(4)}));
  CHECK_REFUSED(
      "the input \"x\" has 200 at [0, 2], but it must be int8 codes of shape [1, 4], or else "
      "floats",
      session.run(AnyTensor{{4}, std::vector<double>{0, 0, 200, 0}}));
}

TEST_CASE("all layers that cannot run are listed, and those before them still run") {
  Graph graph = residual_graph();
  graph.nodes[1].op = "lstm";
  graph.nodes[2].obstacle = "it is sparse";
  CHECK_REFUSED(
      "2 layers of the model cannot run:\n  join: the operator lstm is not supported\n  double: it "
      "is sparse\n"
      "The layers before can run: stop at branch with the option until.",
      session_of(graph));
  CHECK_EQ(output_of(session_of(graph, {.until = "branch"}).run(int8_row({-3, 0, 5, 40}))),
           Int8s{0, 0, 5, 40});
}

TEST_CASE("cycles, dangling edges and second sources are refused") {
  Graph graph = residual_graph();
  graph.nodes[0].inputs = {"s"};
  CHECK_REFUSED("the graph has a cycle: branch is in it, or waits for it", session_of(graph));
  graph.nodes[0].inputs = {"z"};
  CHECK_REFUSED("branch names the value \"z\", which the graph does not have", session_of(graph));
  graph.values.push_back(codes_named("z", 1));
  CHECK_REFUSED("branch takes \"z\", which no node gives, and which is no input",
                session_of(graph));
  graph.nodes[0].outputs = {"x"};
  CHECK_REFUSED("branch gives the value \"x\", which has another source too", session_of(graph));
}

TEST_CASE("a run past a limit is refused before it starts") {
  const AnyTensor input = int8_row({1, 2, 3, 4});
  CHECK_REFUSED("the layer branch: the run needs 4 bytes of memory, and the limit is 3",
                session_of(residual_graph(), {.max_bytes = 3}).run(input));
  CHECK_REFUSED("the layer join: by here the run needs 8 operations, and the limit is 5",
                session_of(residual_graph(), {.max_operations = 5}).run(input));
}

TEST_CASE("a dump's first difference is told from those that inherit it") {
  const Recording run = session_of(residual_graph()).record(int8_row({-3, 0, 5, 20}));
  // The sum is one too high at [0, 2]. The last layer doubles that rightly. Any key will do.
  std::vector<AnyTensor> dump = {int8_row({0, 0, 5, 20}, "branch"), int8_row({-3, 0, 11, 40}, "s"),
                                 int8_row({-6, 0, 22, 80}, "3")};
  const DumpComparison whole = run.compare(dump);
  REQUIRE_EQ(whole.differences.size(), 2);
  CHECK_EQ(whole.summary,
           "The first difference is in join, in 1 of 4 elements. At [0, 2] the dump has 11, and "
           "TFLite Micro 10.");
  CHECK(whole.differences[0].own_count == 1U);
  CHECK_EQ(whole.differences[1].layer, "double");
  CHECK(whole.differences[1].own_count == 0U);

  const DumpComparison partial = run.compare({&dump.back(), 1});
  CHECK_FALSE(partial.differences.at(0).own_count.has_value());
  dump.resize(1);
  CHECK_FALSE(run.compare(dump).first_difference.has_value());
}

TEST_CASE("one operator runs alone, with broadcasting") {
  // 10 × 0.5 + 1 × 0.25 = 5.25, then 10.25, 5.5 and 10.5. The ties go away from zero.
  const Recording sum = run_operator("add", {{{2}, {10, 20}}, {{2, 1}, {1, 2}}},
                                     {.input_scale = {0.5, 0.25}, .output_scale = 1});
  CHECK_EQ(output_of(sum.result()), Int8s{5, 10, 6, 11});
  CHECK_EQ(sum.result().outputs[0].shape, Shape{2, 2});
  CHECK_EQ(run_operator("flatten", {{{2, 1, 2}, {1, 2, 3, 4}}}).result().outputs[0].shape,
           Shape{2, 2});
  CHECK_REFUSED("relu has no attribute stride: it has activation",
                run_operator("relu", {seen({1})}, {.attributes = {{"stride", 1.0}}}));
}

TEST_CASE("near a tie, each engine's sigmoid gives what LiteRT 2.1.2 does") {
  const auto under = [](const char* engine) {
    return output_of(
        run_operator("sigmoid", {seen({-2, 2})}, {.like = engine, .input_scale = 0x1p-8}).result());
  };
  CHECK_EQ(under("litert"), Int8s{-1, 1});
  CHECK_EQ(under("litert-reference"), Int8s{0, 0});
}

TEST_CASE("the function sigmoid gives what its rule's engine does") {
  Codes all(256);
  std::iota(all.begin(), all.end(), -128);
  for (const char* rule : {"tflite", "tflite-float64", "tflite-xnnpack"}) {
    for (const float scale : {0x1p-30F, 0x1p-8F, 0x1p-5F, 0.0371F, 0.3F, 40.0F}) {
      INFO(rule, " at ", scale);
      const Int8s expected =
          output_of(run_operator("sigmoid", {seen({all.begin(), all.end()})},
                                 {.like = rule, .input_scale = scale, .input_zero_point = 5})
                        .result());
      const QuantizedTensor input =
          tensor_of({.dtype = DType::int8, .scale = scale, .zero_point = 5}, {256}, all);
      CHECK_EQ(sigmoid(input, like(rule)).to_vector(), Codes(expected.begin(), expected.end()));
    }
  }
}

TEST_CASE("at a fine output scale, ONNX Runtime's softmax overflows as in 1.24.2") {
  const auto first_code = [](const char* dtype, double zero_point) {
    return run_operator("softmax", {{{1, 2}, {5, 5}}},
                        {.like = "onnxruntime",
                         .dtype = dtype,
                         .output_scale = 0x1p-10,
                         .output_zero_point = zero_point})
        .result()
        .outputs[0][0];
  };
  CHECK_EQ(first_code("uint8", 3), 3);
  CHECK_EQ(first_code("int8", 3), 3);
  CHECK_EQ(first_code("int8", -128), -1);
}

TEST_CASE("a fused activation may leave a layer one code") {
  // relu6's upper bound is 6 / 100 steps, which rounds to none.
  const Recording run = run_operator("linear", {{{1, 1}, {50}}, {{1, 1}, {50}}},
                                     {.output_scale = 100,
                                      .output_zero_point = 3,
                                      .attributes = {{"activation", std::string("relu6")}}});
  CHECK_EQ(output_of(run.result()), Int8s{3});
}

TEST_CASE("a sum beyond XNNPACK's multipliers is not called exact") {
  const auto is_exact = [](double scale) {
    return run_operator("add", {seen({1}), seen({1})},
                        {.like = "litert", .input_scale = scale, .output_scale = 1})
        .result()
        .exact;
  };
  CHECK(is_exact(255));
  CHECK_FALSE(is_exact(256));
}

TEST_CASE("int8 weights on real activations are not put down to TFLite Micro, which refuses them") {
  const Graph graph = {
      .inputs = {"x"},
      .outputs = {"y"},
      .nodes = {{"fc", "linear", {"x", "w"}, {"y"}, {{"asymmetric_inputs", true}}}},
      .values = {
          {"x", "float32", {1, 2}}, {.name = "w", .dtype = "int8", .tensor = 0}, {"y", "float32"}}};
  const auto run_under = [&](const char* engine) {
    const auto weight = [](std::size_t /*position*/) {
      return AnyTensor{{1, 2}, Int8s{1, 2}, Params({.dtype = DType::int8, .scale = 0.5})};
    };
    return Session(graph, weight, {.like = engine}).run(AnyTensor{{2}, Floats{1, 2}});
  };
  CHECK_EQ(run_under("").like, "litert-reference");
  CHECK(run_under("").exact);
  CHECK_FALSE(run_under("tflite").exact);
}

TEST_CASE("a convolution that XNNPACK gets wrong is not called exact") {
  const auto is_exact = [](const char* engine, std::size_t height) {
    const Attributes attributes = {{"padding", std::string("same")},
                                   {"stride", std::vector<std::int64_t>{2}}};
    return run_operator(
               "conv2d",
               {{{1, height, 2, 1}, std::vector<double>(2 * height)}, {{1, 1, 2, 1}, {1, 1}}},
               {.like = engine, .attributes = attributes})
        .result()
        .exact;
  };
  CHECK_FALSE(is_exact("litert", 4));
  CHECK(is_exact("litert", 3));
  CHECK(is_exact("litert-reference", 4));
}

}  // namespace
}  // namespace zeropoint::test
