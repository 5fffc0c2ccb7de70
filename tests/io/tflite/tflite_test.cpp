// Odd and hostile TFLite files. What real tools write is in the fixtures.

#include <zeropoint/model.hpp>

#include "support/helpers.hpp"
#include "tflite_bytes.hpp"

namespace zeropoint::test::tflite {
namespace {

constexpr int kFloat16 = 1, kString = 5, kInt8 = 9;
constexpr int kConv = 3, kFullyConnected = 9, kLogistic = 14, kCustom = 32;

Item integers(const std::vector<std::int32_t>& values) { return list(values); }

Item params(const Floats& scales, int axis = 0) {
  return table(
      {{2, list(scales)}, {3, list(std::vector<std::int64_t>(scales.size()))}, {6, number(axis)}});
}

/// One FULLY_CONNECTED, whose parts a test may change. The numbers are the schema's.
struct Sketch {
  Fields input = {{0, integers({1, 2})}, {1, number(kInt8)}, {4, params({0.5F})}};
  Fields weight = {{0, integers({2, 2})},
                   {1, number(kInt8)},
                   {2, number(1)},
                   {3, text("w")},
                   {4, params({1, 2})}};
  Fields buffer = {{0, text("\x01\x02\x03\xFC")}};
  Fields code = {{0, number(kFullyConnected)}};
  Fields operation = {{1, integers({0, 1, -1})}, {2, integers({0})}};
  std::vector<Item> more_tensors = {};
  std::size_t subgraphs = 1;
  int version = 3;

  std::string file() const {
    std::vector<Item> tensors = {table(input), table(weight)};
    tensors.insert(tensors.end(), more_tensors.begin(), more_tensors.end());
    const Item subgraph = table({{0, tables(tensors)}, {3, tables({table(operation)})}});
    return file_of({{0, number(version)},
                    {1, tables({table(code)})},
                    {2, tables(std::vector<Item>(subgraphs, subgraph))},
                    {4, tables({table({}), table(buffer)})}});
  }

  Model open() const { return open_model(file()); }
  ModelLayer layer() const { return open().description().layers.at(0); }
};

TEST_CASE("a TFLite file opens at any address") {
  const std::string file = Sketch{}.file();
  for (std::size_t shift = 0; shift < 8; ++shift) {
    const std::string shifted = std::string(shift, ' ') + file;
    Model opened = open_model(FileBytes{std::string_view(shifted).substr(shift)});
    CHECK(opened.layer("0_fully_connected").form == LayerForm::requantized);
    CHECK_EQ(opened.values("w").values, Floats{1, 2, 6, -8});
    opened.set_code("w", std::vector<std::size_t>{0, 1}, 7);
    CHECK_EQ(opened.save(), Sketch{.buffer = {{0, text("\x01\x07\x03\xFC")}}}.file());
  }
}

TEST_CASE("a TFLite file that is cut anywhere is called cut short") {
  const std::string file = Sketch{}.file();
  // The last byte is only the one that ends a string.
  for (std::size_t size = 8; size < file.size() - 1; ++size) {
    CAPTURE(size);
    CHECK(error_of([&] {
            open_model(file.substr(0, size));
          }).starts_with("the TFLite file is cut short"));
  }
}

TEST_CASE("a TFLite file's numbers must lead somewhere") {
  CHECK_REFUSED("the TFLite file has schema version 2, but only version 3 is read",
                Sketch{.version = 2}.open());
  CHECK_REFUSED("the TFLite file is damaged: it has no subgraph", Sketch{.subgraphs = 0}.open());
  CHECK_REFUSED(
      "the TFLite file is damaged: 0_fully_connected uses tensor -2, but its subgraph has 2 "
      "tensors",
      Sketch{.operation = {{1, integers({0, -2})}}}.open());
  CHECK_REFUSED("the TFLite file is damaged: 0_fully_connected lacks its input, weight or output",
                Sketch{.operation = {}}.open());
  CHECK_REFUSED(
      "the TFLite file is damaged: operator 0 has the code at position 1, but the file lists 1 "
      "code",
      Sketch{.operation = {{0, number(1)}}}.open());
  CHECK_REFUSED(
      "the TFLite file is damaged: the tensor \"tensor_1\" is in buffer 9, but the file has 2 "
      "buffers",
      Sketch{.weight = {{2, number(9)}}}.open());

  const Sketch beyond{.buffer = {{1, number(-1)}, {2, number(4)}}};
  CHECK(error_of([&] { beyond.open(); }).starts_with("the file is cut short or damaged"));
  const Sketch too_short{.buffer = {{0, text("abc")}}};
  CHECK_NE(error_of([&] { too_short.open(); }).find("\"w\""), std::string::npos);
}

TEST_CASE("tables that share their parts cannot multiply without limit") {
  // All 2,000 entries of the list lead to one tensor, which has 100 KB of name.
  constexpr std::size_t kCount = 2000;
  Item shared = list(std::vector<std::uint32_t>(kCount));
  attach(shared.bytes, 4, table({{3, text(std::string(100'000, 'a'))}}));
  std::uint32_t offset = 0;
  std::memcpy(&offset, &shared.bytes[4], 4);
  for (std::uint32_t index = 1; index < kCount; ++index) {
    shared.bytes.replace(4 + 4 * index, 4, bytes_of(offset - 4 * index));
  }
  CHECK_REFUSED(
      "the TFLite file's names, shapes and scales take more than the limit of 100000000 bytes",
      open_model(file_of({{0, number(3)}, {2, tables({table({{0, shared}})})}})));
}

TEST_CASE("every TFLite operator is listed") {
  const Model twice = Sketch{.subgraphs = 2}.open();
  CHECK_EQ(twice.layer("subgraph1_0_fully_connected").op, "linear");

  const ModelLayer custom = Sketch{.code = {{0, number(kCustom)}, {1, text("Detect")}}}.layer();
  CHECK_EQ(custom.name, "0_custom");
  CHECK_EQ(custom.source_op, "Detect");
  CHECK_EQ(Sketch{.code = {{0, number(127)}, {3, number(150)}}}.layer().name, "0_gelu");
  CHECK_EQ(Sketch{.code = {{0, number(127)}, {3, number(999)}}}.layer().name, "0_operator_999");
  CHECK(Sketch{.code = {{0, number(kLogistic)}}}.layer().output.is_fixed);
  CHECK_FALSE(Sketch{}.layer().output.is_fixed);
}

TEST_CASE("a TFLite layer that cannot be run says why") {
  const auto with_weight = [](std::size_t field, const Item& value) {
    Sketch sketch;
    sketch.weight[field] = value;
    CHECK(sketch.layer().form == LayerForm::listed);
    return sketch.layer().obstacle;
  };
  CHECK_EQ(with_weight(6, table({})), "its weight cannot be read: it is sparse");
  CHECK_EQ(with_weight(1, number(kString)), "its weight cannot be read: its type is string");
  CHECK_EQ(with_weight(10, number(1)), "its weight cannot be read: its data is in another file");
  CHECK_EQ(with_weight(2, number(0)), "its weight is computed while the model runs");
  CHECK_EQ(with_weight(0, integers({2, 0})), "its weight has the shape [2, 0]");
  CHECK_EQ(with_weight(4, params({1, -1})), "its weight has no valid scale");
  CHECK_EQ(with_weight(4, params({1, 2}, 7)), "its weight has no valid scale");
  CHECK_EQ(with_weight(4, params({1, 2}, 1)),
           "its weight's scales do not run along its output channels");

  const auto with_options = [](Sketch sketch, int type, const Fields& options) {
    sketch.operation[3] = number(type);
    sketch.operation[4] = table(options);
    return sketch.layer().obstacle;
  };
  CHECK_EQ(with_options({}, 8, {{0, number(4)}}), "its fused activation is not a ReLU");
  CHECK_EQ(with_options({}, 8, {{1, number(1)}}), "its weights are shuffled");
  Sketch conv{.code = {{0, number(kConv)}}};
  conv.weight[0] = integers({2, 1, 1, 2});
  conv.input[0] = integers({1, 1, 1, 3});
  CHECK_EQ(with_options(conv, 1, {}), "its strides and dilations are not all positive");
  CHECK_EQ(with_options(conv, 1, {{1, number(1)}, {2, number(1)}}),
           "its weight, [2, 1, 1, 2], does not fit its input, [1, 1, 1, 3]");
}

TEST_CASE("a TFLite tensor may have its scales, block by block, in another") {
  // The scales read the weight's own four bytes as two float16: 0x3C00 is 1, and 0x4000 is 2.
  Sketch sketch{
      .buffer = {{0, text({0x00, 0x3C, 0x00, 0x40})}},
      .more_tensors = {table({{0, integers({2, 1})}, {1, number(kFloat16)}, {2, number(1)}})}};
  const Item blocks = table({{0, number(2)}, {1, number(-1)}, {2, number(2)}});
  sketch.weight[4] = table({{4, number(2)}, {5, blocks}});
  CHECK_EQ(sketch.open().values("w").values, Floats{0, 60, 0, 128});
  CHECK_EQ(sketch.layer().obstacle, "its weight has a scale for each block");
}

}  // namespace
}  // namespace zeropoint::test::tflite
