#include <cmath>

#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

TEST_CASE("a Linear is its matrix product, requantized") {
  Random random(10);
  for (const std::size_t rows : {1, 4, 7, 70}) {
    const QuantizedTensor input = tensor_of({.scale = 0.02, .zero_point = 77}, {rows, 45},
                                            random.codes(DType::uint8, rows * 45));
    Codes weights = random.codes(DType::int8, std::size_t{83} * 45);
    std::transform(weights.begin(), weights.end(), weights.begin(),
                   [](std::int32_t code) { return code * 5 / 9; });
    Floats bias(83);
    std::generate(bias.begin(), bias.end(), [&] { return random.gaussian(); });
    for_each_kernel([&](Context& context) {
      for (const char* name : {"fbgemm", "qnnpack", "onednn"}) {
        const Params output({.scale = 0.1, .zero_point = 120});
        const Layer layer = linear(
            context, {.weight = tensor_of({.dtype = DType::int8, .scale = 0.01}, {83, 45}, weights),
                      .bias = bias,
                      .input = input.params(),
                      .output = output,
                      .rule = like(name)});
        const RequantizeOptions rescaling{.input_scale = 0.02,
                                          .weight_scale = 0.01,
                                          .bias = bias,
                                          .output = output,
                                          .rule = like(name)};
        const GuardedCodes fused(DType::uint8, Codes(rows * 83));
        layer.run(context, input.codes(), input.shape(), fused.span());
        REQUIRE_EQ(codes_of(fused.span()),
                   requantize(context, layer.accumulate(context, input), rescaling).to_vector());
      }
    });
  }
}

TEST_CASE("PyTorch's engines part on the smallest layers") {
  Context context;
  const auto output = [&](const char* rule, std::int32_t sum, RequantizeOptions options) {
    options.rule = like(rule);
    return requantize(context, {{1}, {sum}}, options).code(0);
  };
  const RequantizeOptions quarter_bias{.bias = {0.25F}, .output = Params({.scale = 2})};
  CHECK_EQ(output("fbgemm", 1, quarter_bias), 1);
  CHECK_EQ(output("qnnpack", 1, quarter_bias), 0);
  const RequantizeOptions odd_zero_point{.output = Params({.scale = 2, .zero_point = 1})};
  CHECK_EQ(output("fbgemm", 1, odd_zero_point), 1);
  CHECK_EQ(output("onednn", 1, odd_zero_point), 2);
  RequantizeOptions tenths{.input_scale = 0.1F,
                           .weight_scale = 0.1F,
                           .bias = {0.03F},
                           .output = Params({.scale = 0.1F})};
  CHECK_EQ(output("fbgemm", 2, tenths), 0);
  tenths.per_channel = true;
  CHECK_EQ(output("fbgemm", 2, tenths), 1);
}

TEST_CASE("TFLite's roundings part on ties") {
  for_each_kernel([](Context& context) {
    const auto output = [&](const char* rule) {
      const RequantizeOptions options{.output = Params({.dtype = DType::int8, .scale = 4}),
                                      .rule = like(rule)};
      return requantize(context, {{4}, {1, 5, 10, -6}}, options).to_vector();
    };
    CHECK_EQ(output("tflite"), Codes{1, 2, 3, -2});
    CHECK_EQ(output("tflite-single"), Codes{0, 1, 3, -1});
    CHECK_EQ(output("tflite-float64"), Codes{0, 1, 3, -2});
    CHECK_EQ(output("onnxruntime"), Codes{0, 1, 2, -2});
  });
  CHECK_EQ(to_fixed_point(0.25), FixedPoint{1 << 30, -1});
  CHECK_EQ(to_fixed_point(1 - 0x1p-40), FixedPoint{1 << 30, 1});
  CHECK_EQ(to_fixed_point(0x1p-40), FixedPoint{0, 0});
}

TEST_CASE("layers take empty batches") {
  Context context;
  const QuantizedTensor weight = tensor_of({.dtype = DType::int8}, {1, 2}, {1, 2});
  CHECK_EQ(linear(context, {weight}).run(context, tensor_of({}, {0, 2}, {})).shape(), Shape{0, 1});
  CHECK_EQ(DynamicLinear(context, {weight}).run(context, {{0, 2}, {}}).shape, Shape{0, 1});
}

TEST_CASE("a network is calibrated on its float activations, and reports its errors") {
  Context context;
  const std::vector<FloatLayer> layers = {
      {.kind = LayerKind::conv2d, .weight = {{1, 1, 1, 1}, {2}}, .bias = {-1}},
      {.kind = LayerKind::relu},
      {.kind = LayerKind::max_pool, .geometry = {.stride = {2, 2}}},
      {.kind = LayerKind::flatten},
      {.kind = LayerKind::linear, .weight = {{1, 2}, {1, -1}}},
      {.kind = LayerKind::sigmoid},
  };
  // The convolution gives −1 to 7, pooling keeps 3 and 7, and the Linear gives −4.
  const std::vector<Tensor<float>> batches = {{{1, 1, 2, 4}, {0, 1, 3, 4, 2, 0, 1, 1}}};
  const NetworkConfig config = network_config("default_qconfig");
  const ActivationParams activations = calibrate_network(context, layers, batches, config);
  CHECK_EQ(activations.input.scale(), 4.0F / 127);
  CHECK_EQ(activations.outputs.at(0), Params({.scale = 7.0F / 127, .reduce_range = true}));
  CHECK_EQ(activations.outputs.at(1),
           Params({.scale = 4.0F / 127, .zero_point = 127, .reduce_range = true}));

  const QuantizedNetwork network(context, layers, activations, config);
  const std::vector<LayerReport> reports = network.compare(context, batches[0]);
  REQUIRE_EQ(reports.size(), 6);
  CHECK_EQ(reports[3].output.shape(), Shape{1, 2});
  CHECK_LT(reports[0].error.max_abs, 0.1);
  // 256 / (1 + e^4) is 4.6.
  CHECK_EQ(network.run(context, batches[0]).to_vector(), Codes{5});
  CHECK_EQ(reports[5].error.max_abs, doctest::Approx(5.0 / 256 - 1 / (1 + std::exp(4.0))));
  CHECK_REFUSED(
      "layer 0 (conv2d): the input has shape [1], but it needs four axes: [batch, channels, "
      "height, width]",
      network.run(context, row({1})));
}

}  // namespace
}  // namespace zeropoint::test
