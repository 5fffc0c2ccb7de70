#include <zeropoint/constants.hpp>

#include "support/helpers.hpp"

// Every expected constant is worked out in the comment beside it.

namespace zeropoint::test {
namespace {

/// A Linear from one input to two outputs. Its multiplier is 0.5 × 0.25 / 3 = 1/24, and its biases
/// are 8.5 and −16 in units of the accumulator.
LayerOptions two_outputs(const char* rule) {
  const DType dtype = like(rule).layer.types.uint8_by_int8 ? DType::uint8 : DType::int8;
  return {.weight = tensor_of({.dtype = DType::int8, .scale = 0.25}, {2, 1}, {1, 1}),
          .bias = {1.0625F, -2},
          .input = Params({.dtype = dtype, .scale = 0.5}),
          .output = Params({.dtype = dtype, .scale = 3, .zero_point = 7}),
          .rule = like(rule)};
}

RescaleConstants constants_for(LayerOptions options) {
  return rescale_constants(linear(Context(), std::move(options)));
}

TEST_CASE("TFLite's constants are an integer bias, a multiplier and a shift") {
  const RescaleConstants constants = constants_for(two_outputs("tflite"));
  CHECK_EQ(constants.form, RescaleForm::fixed_twice);
  // 1/24 is 2/3 × 2^−4, and 2/3 × 2^31 is 1431655765.33. The tie 8.5 goes away from zero.
  CHECK_EQ(constants.fixed_points, std::vector<FixedPoint>(2, {1431655765, -4}));
  CHECK_EQ(constants.integer_bias, Codes{9, -16});
  CHECK(constants.float_bias.empty());
  CHECK(constants.multipliers.empty());
  CHECK_EQ(constants.clamp, Range{-128, 127});
}

TEST_CASE("ONNX Runtime's constants are an integer bias and a float32 multiplier") {
  const RescaleConstants constants = constants_for(two_outputs("onnxruntime"));
  CHECK_EQ(constants.form, RescaleForm::float32);
  CHECK_EQ(constants.integer_bias, Codes{8, -16});
  CHECK_EQ(constants.multipliers, std::vector<double>(2, 0x1.555556p-5));
  CHECK(constants.fixed_points.empty());
}

TEST_CASE("fbgemm's constants keep the bias real, and divide it only per channel") {
  LayerOptions options = two_outputs("fbgemm");
  options.relu = true;
  const RescaleConstants per_tensor = constants_for(options);
  CHECK_EQ(per_tensor.form, RescaleForm::fused_bias);
  CHECK_EQ(per_tensor.float_bias, Floats{1.0625F, -2});
  CHECK_EQ(per_tensor.bias_factor, 8.0F);
  CHECK(per_tensor.integer_bias.empty());
  CHECK_EQ(per_tensor.clamp, Range{7, 255});

  options.weight = tensor_of({.dtype = DType::int8, .scale = {0.25, 3}, .axis = 0}, {2, 1}, {1, 1});
  const RescaleConstants per_channel = constants_for(options);
  CHECK_EQ(per_channel.form, RescaleForm::float32);
  // −2 / 1.5, and 1.5 / 3.
  CHECK_EQ(per_channel.float_bias, Floats{8.5F, -0x1.555556p0F});
  CHECK_EQ(per_channel.multipliers, std::vector<double>{0x1.555556p-5, 0.5});
}

TEST_CASE("oneDNN's constants pass through the real value") {
  const RescaleConstants constants = constants_for(two_outputs("onednn"));
  CHECK_EQ(constants.form, RescaleForm::through_real);
  CHECK_EQ(constants.multipliers, std::vector<double>(2, 0.125));
  CHECK_EQ(constants.float_bias, Floats{1.0625F, -2});
  CHECK_EQ(constants.output_factor, 0x1.555556p-2F);
}

TEST_CASE("the approximation in integers counts the outputs that it changes") {
  const Layer layer = linear(Context(), two_outputs("fbgemm"));
  // With the real biases, channel 0 has 11.5, 12.5 and 60.5 twenty-fourths: 0, 1 and 3. With the
  // bias 8 it has 11, 12 and 60, and a multiplier just under 1/24 takes both ties down. Channel 1
  // has 0, 12 and 36, whose ties go to even as floats: 0, 0 and 2.
  const Tensor<std::int32_t> sums{{2, 3}, {3, 4, 52, 16, 28, 52}};
  const Approximation approximation = approximate_in_fixed_point(layer, sums, 0);
  CHECK_EQ(approximation.constants.form, RescaleForm::fixed_once);
  CHECK_EQ(approximation.constants.integer_bias, Codes{8, -16});
  CHECK_EQ(approximation.constants.fixed_points, std::vector<FixedPoint>(2, {1431655765, -4}));
  CHECK_EQ(approximation.outputs.values, Codes{7, 7, 9, 7, 7, 8});
  CHECK_EQ(approximation.differing, 3);

  CHECK_REFUSED("accumulators of shape [2, 3] do not have the layer's 2 output channels on axis 1",
                approximate_in_fixed_point(layer, sums, 1));
}

TEST_CASE("a bias that does not fit int32 has no approximation") {
  LayerOptions options = two_outputs("fbgemm");
  options.weight = tensor_of({.dtype = DType::int8, .scale = 7.843e-10}, {2, 1}, {1, 1});
  options.bias = {5, 0};
  const Layer layer = linear(Context(), options);
  const std::string error = error_of([&] { approximate_in_fixed_point(layer, {{2}, {0, 0}}, 0); });
  CHECK(error.starts_with("the bias 5 does not fit int32"));
}

}  // namespace
}  // namespace zeropoint::test
