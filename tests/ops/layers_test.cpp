#include <cmath>

#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

/// A direct convolution, with no patches and no matrix product.
Codes convolve(const QuantizedTensor& input, const QuantizedTensor& weight,
               const ConvGeometry& geometry, const Shape& output_shape) {
  const Shape& in = input.shape();
  const Shape& kernel = weight.shape();
  const Codes inputs = input.to_vector();
  const Codes weights = weight.to_vector();
  const auto zero_point = static_cast<std::int32_t>(input.params().zero_point());
  Codes sums(element_count(output_shape));
  for (std::size_t flat = 0; flat < sums.size(); ++flat) {
    const Shape at = unflatten_index(output_shape, flat);
    const std::size_t first_channel = at[1] / (kernel[0] / geometry.groups) * kernel[1];
    const auto weight_zero_point = static_cast<std::int32_t>(weight.params().zero_points()[at[1]]);
    const std::size_t terms = kernel[1] * kernel[2] * kernel[3];
    for (std::size_t term = 0; term < terms; ++term) {
      const std::size_t channel = first_channel + term / kernel[3] / kernel[2];
      const std::size_t y = at[2] * geometry.stride[0] +
                            term / kernel[3] % kernel[2] * geometry.dilation[0] -
                            geometry.padding[0];
      const std::size_t x = at[3] * geometry.stride[1] + term % kernel[3] * geometry.dilation[1] -
                            geometry.padding[1];
      if (y < in[2] && x < in[3]) {
        sums[flat] += (inputs[((at[0] * in[1] + channel) * in[2] + y) * in[3] + x] - zero_point) *
                      (weights[at[1] * terms + term] - weight_zero_point);
      }
    }
  }
  return sums;
}

TEST_CASE("convolutions equal the direct sum, and fuse the same rescaling") {
  Random random(9);
  Context scalar({.kernel = "scalar"});
  for (int round = 0; round < 24; ++round) {
    CAPTURE(round);
    const auto small = [&] { return 1 + random.below(3); };
    const ConvGeometry geometry{.stride = {small(), small()},
                                .padding = {small() - 1, small() - 1, small() - 1, small() - 1},
                                .dilation = {small(), small()},
                                .groups = small()};
    // The first image is tall enough for several strips of patches.
    const Shape kernel = {geometry.groups * (round % 6 == 1 ? 18 : small()), small(), small(),
                          small()};
    const Shape shape = {1 + random.below(2), geometry.groups * kernel[1], round == 0 ? 1300U : 8U,
                         7};
    const DType dtype = round % 2 == 0 ? DType::uint8 : DType::int8;
    const QuantizedTensor input =
        tensor_of({.dtype = dtype, .zero_point = random.codes(dtype, 1)[0]}, shape,
                  random.codes(dtype, element_count(shape)));
    const Codes zero_points = random.codes(DType::int8, kernel[0]);
    std::vector<double> scales(kernel[0]);
    std::generate(scales.begin(), scales.end(), [&] { return random.uniform(0.001F, 0.004F); });
    const LayerOptions options{
        .weight =
            tensor_of({.dtype = DType::int8,
                       .scale = scales,
                       .zero_point = std::vector<double>(zero_points.begin(), zero_points.end()),
                       .axis = 0},
                      kernel, random.codes(DType::int8, element_count(kernel))),
        .integer_bias = random.codes(DType::int16, kernel[0]),
        .input = input.params(),
        .output = Params({.dtype = round % 3 == 0 ? DType::int16 : DType::uint8, .zero_point = 99}),
        .rule = {.layer = {.rescaling = static_cast<Rescaling>(1 + round % 6)}}};

    const Layer reference = conv2d(scalar, options, geometry);
    const QuantizedTensor expected = reference.run(scalar, input);
    const Codes sums = convolve(input, options.weight, geometry, expected.shape());
    for_each_kernel([&](Context& context) {
      const Layer layer = conv2d(context, options, geometry);
      REQUIRE_EQ(layer.accumulate(context, input).values, sums);
      REQUIRE_EQ(layer.run(context, input).to_vector(), expected.to_vector());
    });
    const std::size_t flat = random.below(sums.size());
    const Steps steps = explain_layer(reference, input, flat).steps;
    REQUIRE_EQ(step_of(steps, "accumulator").result.value, sums[flat]);
    REQUIRE_EQ(step_of(steps, "clamp").result.value, expected.code(flat));
  }
}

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
