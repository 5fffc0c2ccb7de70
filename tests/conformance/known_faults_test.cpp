#include "support/helpers.hpp"

// Mistakes that real implementations have made, each with its right answer.

namespace zeropoint::test {
namespace {

Codes quantized(Context& context, Floats values, const ParamsOptions& params,
                const char* rule = "pytorch") {
  return quantize(context, row(std::move(values)), Params(params), like(rule)).to_vector();
}

TEST_CASE("each framework has its own rule") {
  for_each_kernel([](Context& context) {
    CHECK_EQ(quantized(context, {2.25F}, {.scale = 0.3}), Codes{8});
    CHECK_EQ(quantized(context, {2.25F}, {.scale = 0.3}, "onnxruntime"), Codes{7});
  });
}

TEST_CASE("a tail clamps as the vector body does") {
  for_each_kernel([](Context& context) {
    CHECK_EQ(quantized(context, Floats(10, 0x1p32F), {.scale = 0.5, .zero_point = 1}),
             Codes(10, 255));
  });
}

TEST_CASE("the zero point is added before narrowing") {
  for_each_kernel([](Context& context) {
    const ParamsOptions params{.dtype = DType::int8, .scale = 1 / 66.933334, .zero_point = -128};
    CHECK_EQ(quantized(context, {3.4501F}, params), Codes{103});
  });
}

TEST_CASE("ONNX dynamic quantization sends ties to even") {
  for_each_kernel([](Context& context) {
    const Tensor<float> data = row({-127, 128, 0.5F});
    CHECK_EQ(dynamic_quantize(context, data, {.rule = like("onnxruntime")}).to_vector(),
             Codes{0, 255, 127});
  });
}

TEST_CASE("pair sums do not saturate unless asked to") {
  const QuantizedTensor a = tensor_of({}, {1, 2}, {255, 255});
  const QuantizedTensor b = tensor_of({.dtype = DType::int8}, {2, 1}, {127, 127});
  for_each_kernel([&](Context& context) {
    CHECK_EQ(matmul(context, a, b).values, Codes{64770});
    CHECK_EQ(matmul(context, a, b, {.saturate_pairs = true}).values, Codes{32767});
  });
}

TEST_CASE("saturation acts on raw codes, before the zero point is taken out") {
  const QuantizedTensor input = tensor_of({.zero_point = 144}, {1, 2}, {255, 255});
  for_each_kernel([&](Context& context) {
    LayerOptions options{.weight = tensor_of({.dtype = DType::int8}, {1, 2}, {114, 113}),
                         .input = input.params(),
                         .rule = like("fbgemm")};
    CHECK_EQ(linear(context, options).run(context, input).to_vector(), Codes{255});
    options.saturate_pairs = true;
    CHECK_EQ(linear(context, options).run(context, input).to_vector(), Codes{79});
  });
}

TEST_CASE("requantization clamps and never wraps") {
  for_each_kernel([](Context& context) {
    for (const Rule& rule : rules()) {
      if (rule.layer.rescaling != Rescaling::none) {
        const RequantizeOptions options{.output = Params({.scale = 0.2}), .rule = rule};
        CHECK_EQ(requantize(context, {{1}, {100 * 100}}, options).to_vector(), Codes{255});
      }
    }
  });
}

TEST_CASE("single and double rounding differ") {
  // These float32 scales were found by search, for a quotient with exactly this multiplier.
  RequantizeOptions options{
      .input_scale = 0.00062075653, .weight_scale = 1, .output = Params({.scale = 0.431})};
  for_each_kernel([&](Context& context) {
    options.rule = like("tflite-single");
    CHECK_EQ(requantize(context, {{1}, {7984}}, options).to_vector(), Codes{11});
    options.rule = like("tflite");
    CHECK_EQ(requantize(context, {{1}, {7984}}, options).to_vector(), Codes{12});
  });
  const Steps steps = explain_requantize({{1}, {7984}}, options, 0);
  CHECK_EQ(step_of(steps, "fixed_point").result.value, 1583594044);
  CHECK_EQ(step_of(steps, "exponent").result.value, -9);
}

TEST_CASE("block scales repeat, and are not tiled") {
  for_each_kernel([](Context& context) {
    const ParamsOptions params{.scale = {1, 2, 3, 4}, .zero_point = {1, 2, 3, 4}, .block_size = 2};
    CHECK_EQ(dequantize(context, tensor_of(params, {8}, Codes(8, 9))).values,
             Floats{8, 8, 14, 14, 18, 18, 20, 20});
  });
}

TEST_CASE("a bias that does not fit int32 is refused") {
  Context context;
  for (const char* rule : {"qnnpack", "onnxruntime", "tflite"}) {
    const std::string message = error_of([&] {
      requantize(context, {{1}, {0}},
                 {.input_scale = 0.5, .weight_scale = 7.843e-10, .bias = {5}, .rule = like(rule)});
    });
    CHECK(message.starts_with(
        "the bias 5 does not fit int32: at input scale 0.5 and weight scale 7.843e-10"));
  }
}

TEST_CASE("reduce_range does not limit codes at run time") {
  for_each_kernel([](Context& context) {
    const Params params = calibrate(context, row({0, 1}), {.reduce_range = true});
    CHECK_EQ(quantize(context, row({1.5F}), params).to_vector(), Codes{190});
    CHECK_EQ(params.quant_range(), Range{0, 127});
    CHECK_EQ(params.clamp_range(), Range{0, 255});
  });
}

TEST_CASE("a convolution pads with the input zero point") {
  const QuantizedTensor input = tensor_of({.zero_point = 10}, {1, 1, 1, 1}, {13});
  for_each_kernel([&](Context& context) {
    const LayerOptions options{
        .weight = tensor_of({.dtype = DType::int8}, {1, 1, 3, 3}, Codes(9, 1)),
        .input = input.params(),
        .output = Params({.zero_point = 100})};
    // The one real value is 3. Padding with code 0 would add 8 × −10.
    CHECK_EQ(conv2d(context, options, {.padding = {1, 1, 1, 1}}).run(context, input).to_vector(),
             Codes{103});
  });
}

}  // namespace
}  // namespace zeropoint::test
