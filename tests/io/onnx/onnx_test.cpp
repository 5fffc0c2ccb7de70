// Odd and hostile ONNX files. What real tools write is in the fixtures.

#include <zeropoint/model.hpp>

#include "onnx_bytes.hpp"
#include "support/helpers.hpp"

namespace zeropoint::test::onnx {
namespace {

using Position = std::vector<std::size_t>;

Codes codes_in(const Model& opened, std::string_view name) {
  return opened.codes(name).to_vector();
}

std::string error_in(const std::string& file) {
  return error_of([&] { open_model(file); });
}

/// An If whose branch holds `graph`.
std::string branch(const std::string& graph, const std::string& output = "chosen") {
  return node("If", {"condition"}, output, attribute("then_branch", part(6, graph)));
}

TEST_CASE("an ONNX file that is cut anywhere is called cut short") {
  const std::string file = model(node("Relu", {"x"}, "y") + codes("w", kInt8, {2}, {-1, 2}));
  CHECK_EQ(error_in(file), "no error");
  for (std::size_t size = 3; size < file.size(); ++size) {
    CAPTURE(size);
    CHECK(error_in(file.substr(0, size)).starts_with("the ONNX file is cut short"));
  }
}

TEST_CASE("a file that only starts with ONNX's first byte is not called one") {
  CHECK_EQ(error_in("\x08\x07 and some text").find("the ONNX file"), std::string::npos);
}

TEST_CASE("damage to ONNX's wire format is named") {
  CHECK_EQ(error_in(model(integer(1, 5))),
           "the ONNX file is damaged: field 1 of a graph has the wire type 0, not 2");
  CHECK_EQ(error_in(model("\x0B")),
           "the ONNX file is damaged: field 1 of a graph has the unknown wire type 3");
  CHECK_EQ(error_in(model(std::string(11, '\xFF'))),
           "the ONNX file is damaged: a graph has a number of more than 10 bytes");
  CHECK_EQ(error_in(model(varint(5 * 8 + 2) + varint(-1))),
           "the ONNX file is cut short or damaged: field 5 of a graph needs 18446744073709551615 "
           "bytes, but only 0 follow");
}

TEST_CASE("an ONNX tensor's data must fit its shape") {
  CHECK_EQ(error_in(model(initializer("w", kInt16, {3}, part(9, "abcd")))),
           "the ONNX file is damaged: the tensor \"w\" has 4 bytes of data, but its shape and type "
           "need 6");
  CHECK_EQ(error_in(model(codes("w", kInt8, {200'000'000}, {1}))),
           "the ONNX file is damaged: the tensor \"w\" has 1 bytes of data, but its shape and type "
           "need 200000000");
  for (const Integers& dims : {Integers{-1}, Integers(40, 1), Integers(4, std::int64_t{1} << 40)}) {
    CHECK_NE(error_in(model(codes("w", kInt8, dims, {1}))).find("\"w\""), std::string::npos);
  }
  const Model few = open_model(model(codes("w", kInt8, {3}, {-1, -2})));
  CHECK_REFUSED(
      "the ONNX file is damaged: the tensor \"w\" lists fewer numbers than the 3 that its shape "
      "needs",
      few.codes("w"));
}

TEST_CASE("ONNX's lists are read packed, unpacked or in pieces") {
  const Model opened = open_model(model(
      initializer("w", kInt16, {4}, repeated(5, {-300, 7}) + packed(5, {32767, -32768})) +
      initializer("x", kFloat, {3}, part(4, float_bytes({1, 2})) + "\x25" + float_bytes({3})) +
      node("Constant", {}, "n", attribute("value_ints", packed(8, {-5, 300}))) +
      node("Constant", {}, "f", real_attribute("value_float", 1.5F))));
  CHECK_EQ(codes_in(opened, "w"), Codes{-300, 7, 32767, -32768});
  CHECK_EQ(opened.values("x").values, Floats{1, 2, 3});
  CHECK_EQ(opened.values("n").values, Floats{-5, 300});
  CHECK_EQ(opened.values("f").values, Floats{1.5F});
  CHECK(opened.tensor("f").shape.empty());
  CHECK(opened.description().layers.empty());
}

TEST_CASE("ONNX tensors of other types are listed, with the reason that they cannot be read") {
  const std::string sparse = part(1, tensor("s", kFloat, {0}, "")) + repeated(3, {4, 5});
  const Model opened =
      open_model(model(initializer("e", kComplex64, {1}, part(9, "abcdefgh")) + part(15, sparse)));
  CHECK_EQ(opened.tensor("e").dtype, "complex64");
  CHECK_EQ(opened.tensor("s").shape, Shape{4, 5});
  CHECK_REFUSED("cannot read the tensor \"e\": its type is complex64", opened.values("e"));
  CHECK_REFUSED("cannot read the tensor \"s\": it is sparse", opened.values("s"));
}

TEST_CASE("an edit of varints rewrites every length around them") {
  // Each negative code takes 10 bytes, so the lengths pass 127, and need a second byte.
  const auto file = [](const Integers& inner, const Integers& outer) {
    const std::string value =
        attribute("value", part(5, tensor("", kInt8, {12}, packed(5, inner))));
    return model(branch(node("Constant", {}, "inner", value)) + codes("outer", kInt8, {2}, outer));
  };
  Model opened = open_model(file(Integers(12, 1), {-1, 2}));
  for (std::size_t index = 0; index < 12; ++index) {
    opened.set_code("inner", Position{index}, -128);
  }
  opened.set_code("outer", Position{0}, 3);
  CHECK_EQ(opened.save(), file(Integers(12, -128), {3, 2}));
}

TEST_CASE("external data is opened once, when it is first read") {
  Names asked;
  const OpenOptions options{.open_external = [&](std::string_view name) {
    asked.emplace_back(name);
    return FileBytes{"\x01\x02\x03\x04"};
  }};
  const std::string others = initializer("b", kInt8, {2}, external("data/a..b", "2")) +
                             initializer("c", kInt8, {2}, external("data/a..b", "3"));
  Model opened =
      open_model(model(initializer("a", kInt8, {2}, external("data/a..b")) + others), options);
  CHECK_EQ(opened.description().external_files, Names{"data/a..b"});
  CHECK(asked.empty());
  CHECK_EQ(codes_in(opened, "a"), Codes{1, 2});
  CHECK_EQ(codes_in(opened, "b"), Codes{3, 4});
  CHECK_EQ(asked, Names{"data/a..b"});
  CHECK_REFUSED(
      "the file is cut short or damaged: the tensor \"c\" in \"data/a..b\" needs 2 bytes at offset "
      "3, but there are 4 in all",
      opened.codes("c"));

  opened.set_code("a", Position{1}, 9);
  CHECK_EQ(opened.save(), model(initializer("a", kInt8, {2}, part(9, "\x01\x09")) + others));
}

TEST_CASE("an ONNX model opens without its data file") {
  const Model opened = open_model(model(node("DequantizeLinear", {"w", "s"}, "y") +
                                        initializer("w", kInt8, {2}, external("a.data")) +
                                        initializer("s", kFloat, {}, external("a.data", "2"))));
  CHECK_FALSE(opened.tensor("w").params);
  REQUIRE_EQ(opened.description().notes.size(), 1);
  CHECK_NE(opened.description().notes[0].find("\"a.data\""), std::string::npos);
  CHECK_NE(error_of([&] { opened.codes("w"); }).find("\"a.data\""), std::string::npos);
}

TEST_CASE("external data outside the model's folder is never asked for") {
  const OpenOptions options{.open_external = [](std::string_view) {
    FAIL("a file was opened");
    return FileBytes{};
  }};
  for (const std::string location : {"/a", "../a", "a/../../b", "a/..", "a\\..\\b", "C:a", ""}) {
    const Model opened =
        open_model(model(initializer("w", kInt8, {2}, external(location))), options);
    CHECK(opened.description().external_files.empty());
    CHECK_REFUSED("cannot read the tensor \"w\": its data is said to be in \"" + location +
                      "\", which is no file within the model's folder",
                  opened.codes("w"));
  }
  CHECK_EQ(error_in(model(initializer("w", kInt8, {2}, external("a", "-1")))),
           "the ONNX file is damaged: the offset of the tensor \"w\" is \"-1\", which is no count "
           "of bytes");
}

TEST_CASE("a subgraph sees its own constants, and those around it") {
  const auto uses = [](const std::string& output) { return node("MatMul", {"x", "w"}, output); };
  const Model opened =
      open_model(model(branch(uses("own") + floats("w", {1, 1}, {2}), "first") +
                       branch(uses("outer"), "second") + floats("w", {1, 1}, {3})));
  CHECK_EQ(opened.description().layers.size(), 4);
  CHECK_EQ(opened.values("own.weight").values, Floats{2});
  CHECK_EQ(opened.values("outer.weight").values, Floats{3});
}

TEST_CASE("subgraphs nest up to a limit") {
  std::string graph;
  for (int depth = 0; depth < 128; ++depth) {
    graph = branch(graph);
  }
  CHECK_EQ(open_model(model(graph)).description().layers.size(), 128);
  CHECK_EQ(error_in(model(branch(graph))),
           "the ONNX file nests its subgraphs deeper than the limit of 128");
}

TEST_CASE("nodes that lack operands, or feed themselves, are listed") {
  for (const std::string op : {"Conv", "Gemm", "QLinearConv", "QGemm", "MatMulInteger", "Gather",
                               "QLinearAdd", "QuantizeLinear", "DequantizeLinear", "Constant"}) {
    CAPTURE(op);
    const Model opened = open_model(model(node(op, {}, "") + node(op, Names(9, "y"), "y")));
    REQUIRE_EQ(opened.description().layers.size(), 2);
    CHECK(opened.layer("y").form == LayerForm::listed);
    CHECK_EQ(opened.layer("y").source_op, op);
  }
}

}  // namespace
}  // namespace zeropoint::test::onnx
