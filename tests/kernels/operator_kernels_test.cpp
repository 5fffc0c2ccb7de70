#include <array>
#include <cmath>
#include <numeric>

#include "support/graph_builder.hpp"

// Under the scalar kernel an operator runs as its formula, which the engines' recordings vouch for.

namespace zeropoint::test {
namespace {

using Integers = std::vector<std::int64_t>;

/// Between them they have every formula.
constexpr std::array kFormulaEngines = {"tflite", "litert", "onnxruntime", "fbgemm", "qnnpack"};

Codes every_code(const std::string& dtype) {
  Codes codes(256);
  std::iota(codes.begin(), codes.end(), dtype == "int8" ? -128 : 0);
  return codes;
}

void for_each_engine_and_type(
    const std::function<void(const std::string&, const std::string&)>& body) {
  for (const std::string engine : kFormulaEngines) {
    for (const std::string dtype : {"uint8", "int8"}) {
      INFO(engine, " on ", dtype);
      body(engine, dtype);
    }
  }
}

TEST_CASE("add, sub and mul give their formulas' codes for every pair of codes") {
  Random random(21);
  for_each_engine_and_type([&](const std::string& engine, const std::string& dtype) {
    const Codes all = every_code(dtype);
    Codes slow;
    Codes quick;
    for (const std::int32_t code : all) {
      slow.insert(slow.end(), all.size(), code);
      quick.insert(quick.end(), all.begin(), all.end());
    }
    for (const bool is_round : {false, true}) {
      GraphBuilder graph(random, dtype);
      graph.has_round_scales = is_round;
      const std::string a = graph.input({256, 256}, slow);
      const std::string b = graph.input({256, 256}, quick);
      graph.node(is_round == (dtype == "int8") ? "add" : "sub", {a, b}, {}, 2);
      graph.node("mul", {a, b}, {{"activation", is_round ? "none" : "relu6"}}, 4);
      check_against_formulas(graph, {.like = engine});
    }
  });
}

TEST_CASE("pairs broadcast, at any length and with scales far apart") {
  Random random(22);
  for_each_engine_and_type([&](const std::string& engine, const std::string& dtype) {
    GraphBuilder graph(random, dtype);
    for (const auto& [first, second] : std::vector<std::array<Shape, 2>>{{{{3, 1, 70}, {5, 1}}},
                                                                         {{{1}, {131}}},
                                                                         {{{2, 3, 7}, {7}}},
                                                                         {{{333}, {333}}},
                                                                         {{{0, 4}, {4}}}}) {
      for (const char* op : {"add", "sub", "mul"}) {
        graph.node(op, {graph.input(first), graph.input(second)}, {},
                   std::exp2(random.between(-9, 12)));
      }
    }
    check_against_formulas(graph, {.like = engine});
  });
}

TEST_CASE("a function of one code is looked up for every code, and ends where the tensor does") {
  Random random(23);
  for_each_engine_and_type([&](const std::string& engine, const std::string& dtype) {
    GraphBuilder graph(random, dtype);
    Codes codes = every_code(dtype);
    codes.resize(301, 77);
    const std::string x = graph.input({301}, codes);
    const std::vector<std::string> results = {
        graph.node("leaky_relu", {x}), graph.node("hard_swish", {x}), graph.alike("relu", {x}),
        graph.alike("clamp", {x}, {{"min", -1.0}, {"max", 2.0}})};
    check_against_formulas(graph, {.like = engine});
    // The scalar kernel looks them up too, so the steps are the reference here.
    const Recording run = graph.session({.like = engine}).record(graph.inputs);
    for (const std::string& name : results) {
      const AnyTensor result = run.tensor(name);
      for (std::size_t flat = 0; flat < codes.size(); flat += 7) {
        REQUIRE_EQ(run.explain(name, flat).steps.back().result.value, result[flat]);
      }
    }
  });
}

TEST_CASE("pools and means give their formulas' codes, for any count of channels") {
  Random random(24);
  for_each_engine_and_type([&](const std::string& engine, const std::string& dtype) {
    GraphBuilder graph(random, dtype);
    for (const std::size_t channels : {1, 7, 9, 19, 37, 70}) {
      const bool is_last = random.below(2) == 0;
      const std::string x =
          graph.input(is_last ? Shape{2, 7, 6, channels} : Shape{2, channels, 7, 6});
      Attributes window = {{"layout", is_last ? "nhwc" : "nchw"}};
      graph.alike("adaptive_average_pool", {x}, window);
      graph.alike(
          "mean", {x},
          {{"axes", is_last ? Integers{1, 2} : Integers{2, 3}}, {"keep_dims", channels != 9}});
      window.insert({{"kernel_size", Integers{random.between(2, 3), 2}},
                     {"stride", Integers{1, random.between(1, 3)}},
                     {"explicit_padding", Integers{1}},
                     {"ceil_mode", channels == 19},
                     {"counts_padding", channels > 9}});
      graph.alike("average_pool", {x}, window);
      window.insert({{"dilation", Integers{1, 2}}, {"activation", "relu6"}});
      graph.alike("max_pool", {x}, window);
    }
    check_against_formulas(graph, {.like = engine});
  });
}

TEST_CASE("resizing and argmax go a pixel at a time, with their formulas' results") {
  Random random(30);
  for (const std::string dtype : {"uint8", "int8", "float32"}) {
    GraphBuilder graph(random, dtype);
    for (int mode = 0; mode < 6; ++mode) {
      const bool is_last = mode % 2 == 0;
      const std::string x = graph.input(is_last ? Shape{2, 4, 5, 19} : Shape{2, 3, 9, 7});
      const Attributes attributes = {{"layout", is_last ? "nhwc" : "nchw"},
                                     {"size", Integers{8, 3 + 3 * mode}},
                                     {"align_corners", mode / 2 == 1},
                                     {"half_pixel_centers", mode / 2 == 2}};
      graph.alike("resize_nearest", {x}, attributes);
      graph.alike("resize_bilinear", {x}, attributes);
      graph.plain("int32", "argmax", {x}, {{"axis", static_cast<double>(mode % 4)}});
    }
    for (const char* engine : {"tflite", "litert", "fbgemm"}) {
      INFO(engine, " on ", dtype);
      check_against_formulas(graph, {.like = engine});
    }
  }
}

TEST_CASE("transpositions and slices move every element, at sides around a square's") {
  Random random(25);
  for (const std::string dtype : {"int8", "float32"}) {
    GraphBuilder graph(random, dtype);
    for (const std::size_t rows : {1, 3, 4, 15, 16, 37, 70}) {
      for (const std::size_t columns : {2, 9, 16, 21, 67}) {
        const std::string x = graph.input({2, rows, columns});
        graph.alike("transpose", {x}, {{"axes", Integers{0, 2, 1}}});
        graph.alike("transpose", {x});
        graph.alike("strided_slice", {x},
                    {{"begin", Integers{-1, 0, -1}},
                     {"end", Integers{-3, 99, 0}},
                     {"strides", Integers{-1, 2, -3}}});
      }
    }
    check_against_formulas(graph, {});
  }
}

TEST_CASE("operators on floats give their formulas' bits") {
  Random random(26);
  GraphBuilder graph(random, "float32");
  for (const std::size_t length : {1, 5, 16, 43}) {
    const std::string x = graph.input({2, 13, length});
    for (const char* op : {"add", "sub", "mul", "div"}) {
      graph.node(op, {x, graph.input({length})});
      graph.node(op, {graph.input({13, 1}), x}, {{"activation", "relu6"}});
    }
    for (const char* op : {"erf", "gelu", "softmax", "relu"}) {
      graph.node(op, {x});
    }
    graph.node("softmax", {x}, {{"beta", 100.0}});
    graph.node("pow", {x, graph.constant({{}, Floats{2}})});
    graph.node("mean", {x}, {{"axes", Integers{-1}}});
    graph.node("matmul", {x, graph.input({3, 1, length, 19})});
    graph.node("linear", {x, graph.weight({length, length}), graph.weight({length})},
               {{"activation", "relu"}});
  }
  graph.node("conv2d",
             {graph.input({1, 14, 13, 6}), graph.weight({10, 3, 2, 3}), graph.weight({10})},
             {{"padding", "same"}});
  check_against_formulas(graph, {});
}

TEST_CASE("erf, gelu and softmax are within a rounding of the C library's") {
  Random random(27);
  GraphBuilder graph(random, "float32");
  const std::string x = graph.input({4000});
  const std::array names = {graph.node("erf", {x}), graph.node("gelu", {x}),
                            graph.node("softmax", {x}, {{"beta", 4.0}})};
  const Recording run = graph.session({}).record(graph.inputs);
  const std::array results = {run.tensor(names[0]), run.tensor(names[1]), run.tensor(names[2])};
  const Floats& values = std::get<Floats>(graph.inputs[0].elements);
  const double total =
      std::accumulate(values.begin(), values.end(), 0.0,
                      [](double sum, double each) { return sum + std::exp(4 * each); });
  for (std::size_t flat = 0; flat < values.size(); ++flat) {
    const double value = values[flat];
    REQUIRE_LE(std::fabs(results[0][flat] / std::erf(value) - 1), 0x1p-24 * 1.001);
    REQUIRE_LE(std::fabs(results[1][flat] - value * std::erfc(-value / std::sqrt(2)) / 2),
               0x1p-24 * std::fabs(value));
    REQUIRE_LE(std::fabs(results[2][flat] / (std::exp(4 * value) / total) - 1), 0x1p-24 * 1.001);
  }
}

TEST_CASE("MatMulInteger gives the formula's sums, saturated or not") {
  Random random(28);
  GraphBuilder graph(random, "float32");
  const Codes weights = random.codes(DType::int8, std::size_t{45} * 21);
  const Codes zero_points = random.codes(DType::int8, 21);
  const std::string codes = graph.plain("uint8", "dynamic_quantize", {graph.input({2, 9, 45})});
  const std::string sums = graph.plain(
      "int32", "matmul",
      {codes, graph.constant({{45, 21}, std::vector<std::int8_t>(weights.begin(), weights.end())}),
       "", graph.constant({{}, std::vector<std::uint8_t>{131}}),
       graph.constant({{21}, std::vector<std::int8_t>(zero_points.begin(), zero_points.end())})});
  graph.plain("float32", "cast", {sums});
  for (const bool saturates : {false, true}) {
    check_against_formulas(graph, {.like = "onnxruntime", .saturate_pairs = saturates});
  }
}

TEST_CASE("images that stay channels last between layers give the same outputs") {
  Random random(29);
  for_each_engine_and_type([&](const std::string& engine, const std::string& dtype) {
    const bool saturates = engine == "onnxruntime";
    check_against_formulas(image_network(random, dtype, dtype == "int8" ? 19 : 16, 7),
                           {.like = engine, .saturate_pairs = saturates});
  });
  check_against_formulas(image_network(random, "float32", 5, 6), {});
}

}  // namespace
}  // namespace zeropoint::test
