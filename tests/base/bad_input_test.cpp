#include <cmath>

#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

TEST_CASE("bad parameters cannot be built") {
  CHECK_REFUSED("scale 0 is not valid: a scale must be positive and finite",
                Params({.scale = 0.0}));
  CHECK_REFUSED("scale -0.5 is not valid: a scale must be positive and finite",
                Params({.scale = -0.5}));
  CHECK_REFUSED("scale nan is not valid: a scale must be positive and finite",
                Params({.scale = NAN}));
  CHECK_REFUSED("scale inf at position 1 is not valid: a scale must be positive and finite",
                Params({.scale = {1, INFINITY}, .axis = 0}));
  CHECK_REFUSED("scale 1e-50 is not valid: a scale must be positive and finite as a float32",
                Params({.scale = 1e-50}));
  CHECK_REFUSED("zero point 300 is outside the range of uint8, 0 to 255",
                Params({.zero_point = 300}));
  CHECK_REFUSED("zero point 200 is outside the range of codes, 0 to 127",
                Params({.zero_point = 200, .quant_max = 127}));
  CHECK_REFUSED("zero point nan is not valid: a zero point must be finite",
                Params({.zero_point = NAN}));
  CHECK_REFUSED("quant_max 300 is outside the range of uint8, 0 to 255",
                Params({.quant_max = 300}));
  CHECK_REFUSED("quant_min 9 must be less than quant_max 3",
                Params({.quant_min = 9, .quant_max = 3}));
  CHECK_REFUSED("got 2 scales but no axis: a tensor has 1 scale, or with an axis one per channel",
                Params({.scale = {1, 2}}));
  CHECK_REFUSED("got 3 zero points for 2 scales: give one for each scale, or one for all",
                Params({.scale = {1, 2}, .zero_point = {1, 2, 3}, .axis = 0}));
}

TEST_CASE("parameters must fit the tensor") {
  Context context;
  const Tensor<float> data{{2, 3}, Floats(6)};
  CHECK_REFUSED("got 2 scales, but axis 1 of shape [2, 3] needs 3: one per channel",
                quantize(context, data, Params({.scale = {1, 2}, .axis = 1})));
  CHECK_REFUSED("got 2 scales, but axis -1 of shape [2, 3] needs 4: one per block of 2",
                quantize(context, data, Params({.scale = {1, 2}, .block_size = 2})));
  CHECK_REFUSED(
      "axis 2 does not exist: a tensor of shape [2, 3] has axes 0 to 1 (or -2 to -1 from the end)",
      calibrate(context, data, {.axis = 2}));
  CHECK_REFUSED("the shape [2, 3] needs 6 elements, but the data has 1",
                quantize(context, {{2, 3}, {1}}, Params()));
  std::vector<std::int8_t> wrong_type(6);
  CHECK_REFUSED("codes of uint8 are held as uint8, but the buffer holds int8",
                quantize(context, data.values, data.shape, Params(), wrong_type));
  CHECK_THROWS_AS(element_count({SIZE_MAX / 2, 4}), Error);
}

TEST_CASE("a refused edit changes nothing") {
  QuantizedTensor tensor = tensor_of({.dtype = DType::int4}, {2}, {1, 2});
  CHECK_REFUSED("code 8 is not valid: codes of int4 are whole numbers from -8 to 7",
                tensor.set_code(0, 8));
  CHECK_REFUSED("bit 4 does not exist: int4 has bits 0 to 3", tensor.flip_bit(0, 4));
  CHECK_REFUSED("position 2 is outside a tensor of shape [2], which has 2 elements",
                tensor.set_code(2, 0));
  CHECK_EQ(tensor.to_vector(), Codes{1, 2});
  CHECK_REFUSED("code 1.5 is not valid: codes of uint8 are whole numbers from 0 to 255",
                QuantizedTensor(Params(), seen({1.5})));
}

TEST_CASE("calibration needs finite data and sane options") {
  Context context;
  CHECK_REFUSED("the value inf at [1, 0] is not finite as a float32: calibration needs finite data",
                calibrate(context, {{2, 1}, {1, INFINITY}}));
  CHECK_REFUSED(
      "the data runs from -3e+38 to 3e+38, which gives no scale that is positive and finite as a "
      "float32",
      calibrate(context, row({-3e38F, 3e38F})));
  CHECK_REFUSED("the range 1 to 255 is not valid for calibration: it must contain 0",
                Observer({.quant_min = 1}));
  CHECK_REFUSED("the percentile 40 is not valid: it must be above 50 and at most 100",
                Observer({.percentile = 40}));
  Observer per_channel({.axis = 0});
  per_channel.observe(context, row({1, 2}));
  CHECK_REFUSED("a batch of shape [3] needs 3 scales, but the earlier batches needed 2",
                per_channel.observe(context, row({1, 2, 3})));
}

TEST_CASE("an unknown name lists the valid ones") {
  CHECK(error_of([] { like("keras"); })
            .starts_with("unknown rule \"keras\": the valid names are pytorch, fbgemm, x86, "
                         "qnnpack, onednn, onnxruntime, tflite, tflite-single"));
  CHECK(error_of([] {
          parse_dtype("float8");
        }).starts_with("unknown dtype \"float8\": the valid names are uint8, int8"));
  CHECK(error_of([] {
          Context({.kernel = "cuda"});
        }).starts_with("kernel \"cuda\" is not available: this CPU runs "));
}

TEST_CASE("matrices must multiply") {
  Context context;
  const QuantizedTensor a = tensor_of({}, {1, 2}, {1, 2});
  CHECK_REFUSED(
      "cannot multiply shape [1, 2] by shape [1, 2]: the first has 2 columns but the second has 1 "
      "row, "
      "and these must be equal",
      matmul(context, a, a));
  CHECK_REFUSED("the second matrix has codes of int16, but matrix products take int8 or uint8",
                matmul(context, a, tensor_of({.dtype = DType::int16}, {2, 1}, {1, 2})));
  CHECK_REFUSED(
      "pair saturation does not arise for uint8 × uint8: the instruction that saturates multiplies "
      "uint8 by int8",
      matmul(context, a, tensor_of({}, {2, 1}, {1, 2}), {.saturate_pairs = true}));

  const PackedWeights weights(Context({.kernel = "scalar"}), a.codes(), {{2, 1}});
  Codes sums(1);
  for_each_kernel([&](Context& other) {
    const std::string message =
        error_of([&] { matmul(other, a.codes(), {{1, 2}}, weights, sums); });
    CHECK(message.starts_with(
        other.kernel() == "scalar" ? "no error" : "the weights were packed for the kernel scalar"));
  });
}

TEST_CASE("what a framework refuses gets a message, and no guess") {
  Context context;
  const QuantizedTensor offset = tensor_of({.dtype = DType::int8, .zero_point = 3}, {1, 1}, {1});
  CHECK_REFUSED("the weight zero point 3 is refused by PyTorch's onednn engine: here it must be 0",
                linear(context, {.weight = offset, .rule = like("onednn")}));
  CHECK_REFUSED(
      "uint8 input × uint8 weights is outside the rule fbgemm, whose layers take uint8 × int8",
      linear(context, {.weight = tensor_of({}, {1, 1}, {1}), .rule = like("fbgemm")}));
  CHECK_REFUSED(
      "int8 output from uint8 input is outside the rule pytorch, whose layers keep the type",
      linear(context, {.weight = offset, .output = Params({.dtype = DType::int8})}));
  CHECK_REFUSED(
      "pair saturation does not arise in PyTorch's qnnpack engine: its sums are always exact",
      linear(context, {.weight = offset, .rule = like("qnnpack"), .saturate_pairs = true}));
  CHECK_REFUSED("a float zero point does not exist in TFLite Micro: its zero points are integers",
                quantize(context, row({1}), Params({.zero_point = 0.5}), like("tflite")));
  CHECK_REFUSED(
      "a symmetric uint8 range with reduce_range does not exist in PyTorch: use a signed dtype, or "
      "set "
      "quant_min and quant_max",
      Observer({.symmetric = true, .reduce_range = true}));
  CHECK_REFUSED(
      "the bias of channel 0 does not fit int32 beside the sum: its code is 2147483647, the sum "
      "can be 510, "
      "and the limit is 2147483647",
      linear(context, {.weight = offset, .integer_bias = {INT32_MAX}}));
}

}  // namespace
}  // namespace zeropoint::test
