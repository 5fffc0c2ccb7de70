// The variations on a QDQ layer that ONNX Runtime's quantizer does not write by default.

#include <zeropoint/model.hpp>
#include <zeropoint/model_run.hpp>

#include "onnx_bytes.hpp"
#include "support/helpers.hpp"

namespace zeropoint::test::onnx {
namespace {

/// x, w and b are dequantized from codes, and "result" is quantized.
struct Qdq {
  std::string nodes;
  Integers weight_shape = {2, 2};
  Type input_type = kUint8;

  Model open() const {
    return open_model(model(
        node("DequantizeLinear", {"x_codes", "half", "x_zero"}, "x") +
        node("DequantizeLinear", {"w_codes", "two"}, "w") +
        node("DequantizeLinear", {"b_codes", "one"}, "b") + nodes +
        node("QuantizeLinear", {"result", "one", "y_zero"}, "y_codes") +
        floats("half", {}, {0.5F}) + floats("one", {}, {1}) + floats("two", {}, {2}) +
        floats("pair", {2}, {1, 2}) + codes("x_zero", input_type, {}, {10}) +
        codes("y_zero", kUint8, {}, {100}) + codes("w_codes", kInt8, weight_shape, {1, -2, 3, -4}) +
        codes("b_codes", kInt32, {2}, {10, 20})));
  }

  std::string obstacle() const {
    const ModelLayer layer = open().layer("result");
    CHECK(layer.form == LayerForm::listed);
    return layer.obstacle;
  }
};

/// The input stands for [0.5, 2.5], and the weight for [[2, -4], [6, -8]].
Codes outputs_of(const Model& opened, std::string_view layer) {
  Context context;
  const LayerRun run(context, opened, layer, {{1, 2}, {11, 15}});
  const auto& codes = run.codes();
  REQUIRE(run.accumulators());
  return codes ? codes->to_vector() : run.accumulators().value_or(Tensor<std::int32_t>{}).values;
}

TEST_CASE("a QDQ layer's matrix is used in either order") {
  const Model plain = Qdq{node("Gemm", {"x", "w", "b"}, "result")}.open();
  CHECK_EQ(outputs_of(plain, "result"), Codes{126, 98});
  CHECK(plain.description().notes.empty());

  const std::string transposed = attribute("transB", integer(3, 1));
  CHECK_EQ(outputs_of(Qdq{node("Gemm", {"x", "w"}, "result", transposed)}.open(), "result"),
           Codes{91, 83});
  const Qdq exported{node("Transpose", {"w"}, "t") + node("MatMul", {"x", "t"}, "result")};
  CHECK_EQ(outputs_of(exported.open(), "result"), Codes{91, 83});
}

TEST_CASE("a Relu or Clip before the QuantizeLinear is part of the layer") {
  const std::string product = node("MatMul", {"x", "w"}, "product");
  const Model relu = Qdq{product + node("Relu", {"product"}, "result")}.open();
  CHECK_EQ(outputs_of(relu, "product"), Codes{116, 100});
  REQUIRE_EQ(relu.description().notes.size(), 1);
  CHECK(relu.description().notes[0].starts_with("ONNX Runtime computes a layer whose Relu"));

  const Model clip = Qdq{product + node("Clip", {"product", "", "two"}, "result")}.open();
  CHECK_EQ(outputs_of(clip, "product"), Codes{102, 78});
  const Model old =
      Qdq{product + node("Clip", {"product"}, "result", real_attribute("min", -3))}.open();
  CHECK_EQ(outputs_of(old, "product"), Codes{116, 97});
}

TEST_CASE("int8 activations that fork get a note, since ONNX Runtime may not fuse their layers") {
  const auto notes = [](Type type, const std::string& fork) {
    return Qdq{fork + node("MatMul", {"x", "w"}, "result"), {2, 2}, type}
        .open()
        .description()
        .notes;
  };
  const std::string fork = node("Tanh", {"x"}, "other");
  CHECK(notes(kUint8, fork).empty());
  CHECK(notes(kInt8, "").empty());
  CHECK_NE(notes(kInt8, fork).at(0).find("session.qdqisint8allowed"), std::string::npos);
}

TEST_CASE("a QDQ layer with a float output gives its sums") {
  const Model opened =
      Qdq{node("MatMul", {"x", "w"}, "product") + node("Tanh", {"product"}, "result")}.open();
  CHECK(opened.layer("product").form == LayerForm::accumulated);
  CHECK_EQ(outputs_of(opened, "product"), Codes{16, -22});
  CHECK_EQ(opened.layer("result").op, "tanh");
  CHECK_EQ(opened.layer("result").output.zero_point, 100);
}

TEST_CASE("float weights behind a pair of conversions have the codes that the first gives") {
  const Model opened =
      Qdq{floats("real", {2, 1}, {1.5F, 2}) + node("QuantizeLinear", {"real", "one"}, "q") +
          node("DequantizeLinear", {"q", "one"}, "fake") + node("MatMul", {"x", "fake"}, "result")}
          .open();
  CHECK(opened.layer("result").form == LayerForm::requantized);
  // The tie 1.5 goes to the even code.
  CHECK_EQ(opened.values("result.weight").values, Floats{2, 2});
}

TEST_CASE("an ONNX layer that cannot be run says why") {
  const auto gemm = [](const std::string& more) {
    return Qdq{node("Gemm", {"x", "w", "b"}, "result", more)}.obstacle();
  };
  CHECK_EQ(gemm(real_attribute("alpha", 0.5F)), "it multiplies its product by alpha = 0.5");
  CHECK_EQ(gemm(real_attribute("beta", 2)), "it multiplies its bias by beta = 2");
  CHECK_EQ(gemm(attribute("transA", integer(3, 1))), "it transposes its input");

  const auto conv = [](const Integers& shape, const std::string& more) {
    return Qdq{node("Conv", {"x", "w"}, "result", more), shape}.obstacle();
  };
  CHECK_EQ(conv({2, 1, 2}, ""), "it is a 1-D convolution");
  CHECK_EQ(conv({2, 1, 2, 1}, attribute("strides", packed(8, {0, 1}))),
           "its strides, dilations or padding are not valid");
  CHECK_EQ(conv({2, 1, 2, 1}, attribute("group", integer(3, 0))),
           "its 2 output channels do not make 0 groups");

  const auto matmul = [](const Names& inputs, const std::string& before = "") {
    return Qdq{before + node("MatMul", inputs, "result")}.obstacle();
  };
  CHECK_EQ(matmul({"x", "x"}), "its weight is computed while the model runs");
  CHECK_EQ(matmul({"floats", "w"}), "its input is not quantized, so it runs in floats");
  CHECK_EQ(matmul({"x", "v"}, node("DequantizeLinear", {"w_codes", "one"}, "v")),
           "an earlier node gives its weight other parameters");
  const std::string other = codes("v_codes", kInt8, {2, 2}, {1, 2, 3, 4});
  const std::string by_row = attribute("axis", integer(3, -2));
  CHECK_EQ(matmul({"x", "v"}, other + node("DequantizeLinear", {"v_codes", "pair"}, "v", by_row)),
           "its weight's scales do not run along its output channels");
  CHECK_EQ(matmul({"x", "v"}, other + floats("zero", {}, {0}) +
                                  node("DequantizeLinear", {"v_codes", "zero"}, "v")),
           "its weight has no valid scale and zero point in the file");
  CHECK_EQ(Qdq{node("MatMul", {"x", "w"}, "result"), {2, 2}, kInt16}.obstacle(),
           "it has int16 activations");
  CHECK_EQ(Qdq{node("Gemm", {"x", "w", "one"}, "result")}.obstacle(),
           "its bias, of shape [], is not one number per output channel");
}

TEST_CASE("an operator of another domain is not taken for its namesake") {
  const Model opened = Qdq{node("MatMul", {"x", "w"}, "result", part(7, "org.example"))}.open();
  CHECK_EQ(opened.layer("result").op, "matmul");
  CHECK_FALSE(opened.layer("result").weight);
}

}  // namespace
}  // namespace zeropoint::test::onnx
