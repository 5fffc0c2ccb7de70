#include <cmath>
#include <limits>

#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

TEST_CASE("the formula is x / s + z, and printing dequantizes") {
  for_each_kernel([](Context& context) {
    const Params signed_params({.dtype = DType::int8, .scale = 0.5, .zero_point = 1});
    CHECK_EQ(quantize(context, row({4, 6, 8}), signed_params).to_vector(), Codes{9, 13, 17});
    const QuantizedTensor tensor =
        quantize(context, row({-1, 0, 1, 2}), Params({.scale = 0.1, .zero_point = 10}));
    CHECK_EQ(tensor.to_vector(), Codes{0, 10, 20, 30});
    CHECK_EQ(dequantize(context, tensor).values, Floats{-1, 0, 1, 2});
  });
}

TEST_CASE("infinities and huge values saturate, and NaN becomes the zero point") {
  for_each_kernel([](Context& context) {
    for (const char* name :
         {"uint8", "int8", "uint4", "int4", "uint2", "int2", "uint16", "int16", "int32"}) {
      const DType dtype = parse_dtype(name);
      const auto [min, max] = range_of(dtype);
      const Tensor<float> data = row({kInfinity, -kInfinity, 3e9F, -3e9F, kNaN, -kNaN});
      CHECK_EQ(quantize(context, data, Params({.dtype = dtype, .zero_point = 1})).to_vector(),
               Codes{max, min, max, min, 1, 1});
    }
  });
}

TEST_CASE("each dtype has its range") {
  CHECK_EQ(range_of(parse_dtype("torch.quint8")), Range{0, 255});
  CHECK_EQ(range_of(parse_dtype("qint8")), Range{-128, 127});
  CHECK_EQ(range_of(parse_dtype("quint4x2")), Range{0, 15});
  CHECK_EQ(range_of(DType::int4), Range{-8, 7});
  CHECK_EQ(range_of(DType::uint16), Range{0, 65535});
  CHECK_EQ(range_of(DType::int16), Range{-32768, 32767});
  CHECK_EQ(range_of(parse_dtype("qint32")), Range{INT32_MIN, INT32_MAX});
}

TEST_CASE("a custom range clamps, and the tensor carries it") {
  for_each_kernel([](Context& context) {
    const Params params({.dtype = DType::int8, .quant_min = -127, .quant_max = 100});
    const QuantizedTensor tensor = quantize(context, row({-200, 5, 200}), params);
    CHECK_EQ(tensor.to_vector(), Codes{-127, 5, 100});
    CHECK_EQ(tensor.params().quant_range(), Range{-127, 100});
    CHECK_EQ(Params(tensor.params().options()), params);
  });
}

TEST_CASE("channels follow the axis") {
  const Tensor<float> data{{2, 2, 2}, Floats(8, 12)};
  for_each_kernel([&](Context& context) {
    const auto along = [&](int axis) {
      return quantize(context, data, Params({.scale = {1, 2}, .zero_point = {0, 1}, .axis = axis}))
          .to_vector();
    };
    CHECK_EQ(along(0), Codes{12, 12, 12, 12, 7, 7, 7, 7});
    CHECK_EQ(along(1), Codes{12, 12, 7, 7, 12, 12, 7, 7});
    CHECK_EQ(along(2), Codes{12, 7, 12, 7, 12, 7, 12, 7});
    CHECK_EQ(along(-1), along(2));
  });
}

TEST_CASE("a float zero point goes in before rounding") {
  for_each_kernel([](Context& context) {
    CHECK_EQ(quantize(context, row({0.5F}), Params({.zero_point = 1})).to_vector(), Codes{1});
    CHECK_EQ(quantize(context, row({0.5F}), Params({.zero_point = 1, .float_zero_point = true}))
                 .to_vector(),
             Codes{2});
    CHECK_EQ(quantize(context, row({0.3F}), Params({.zero_point = 1.25})).to_vector(), Codes{2});
  });
}

TEST_CASE("fake quantization stays float") {
  Context context;
  const Params params({.scale = 0.5, .zero_point = 2});
  CHECK_EQ(fake_quantize(context, row({0.7F, -3, 200}), params).values, Floats{0.5F, -1, 126.5F});
  CHECK_EQ(step_of(explain_fake_quantize(0.7F, params), "dequantize").result.value, 0.5);
}

TEST_CASE("empty tensors work") {
  for_each_kernel([](Context& context) {
    const Tensor<float> empty{{2, 0}, {}};
    const Params per_row = calibrate(context, empty, {.axis = 0});
    CHECK_EQ(per_row.options().scale.values, std::vector<double>{1, 1});
    CHECK_EQ(dequantize(context, quantize(context, empty, per_row)).shape, Shape{2, 0});
    CHECK_EQ(quantize(context, empty, calibrate(context, empty, {.axis = 1})).size(), 0);
    CHECK_EQ(dynamic_quantize(context, empty).size(), 0);
  });
}

TEST_CASE("codes are read and changed in place, per channel too") {
  Context context;
  QuantizedTensor tensor =
      tensor_of({.dtype = DType::int8, .scale = {0.5, 2}, .axis = 0}, {2, 2}, {1, 2, 3, 4});
  tensor.set_code(flat_index(tensor.shape(), {1, 0}), -5);
  tensor.flip_bit(0, 7);
  tensor.codes().set(1, 6);
  CHECK_EQ(tensor.to_vector(), Codes{-127, 6, -5, 4});
  CHECK_EQ(dequantize(context, tensor).values, Floats{-63.5F, 3, -10, 8});
  CHECK_EQ(flip_bit(7, 3, DType::int4), -1);
  CHECK_EQ(flip_bit(-8, 3, DType::int4), 0);
  CHECK_EQ(flip_bit(7, 3, DType::uint4), 15);
  CHECK_EQ(flip_bit(1, 31, DType::int32), INT32_MIN + 1);
}

TEST_CASE("a positive constant changes the scale alone") {
  const QuantizedTensor product =
      multiply(tensor_of({.scale = {1, 2}, .zero_point = 3, .axis = 0}, {2}, {5, 9}), 1.5);
  CHECK_EQ(product.to_vector(), Codes{5, 9});
  CHECK_EQ(product.params(), Params({.scale = {1.5, 3}, .zero_point = 3, .axis = 0}));
}

TEST_CASE("int8 and uint8 convert without changing a value") {
  const QuantizedTensor original =
      tensor_of({.scale = 0.5, .zero_point = 3, .quant_max = 200}, {3}, {0, 3, 200});
  const QuantizedTensor converted = convert(original, DType::int8);
  CHECK_EQ(converted.to_vector(), Codes{-128, -125, 72});
  CHECK_EQ(converted.params(),
           Params({.dtype = DType::int8, .scale = 0.5, .zero_point = -125, .quant_max = 72}));
  CHECK_EQ(convert(converted, DType::uint8).params(), original.params());
}

TEST_CASE("narrow codes pack with the first in the low bits") {
  const QuantizedTensor nibbles = tensor_of({.dtype = DType::int4}, {3}, {-8, 7, -1});
  const std::vector<std::uint8_t> packed = {0x78, 0x0F};
  CHECK_EQ(pack_codes(nibbles), packed);
  CHECK_EQ(unpack_codes(packed, nibbles.params(), {3}).to_vector(), Codes{-8, 7, -1});
  CHECK_EQ(pack_codes(tensor_of({.dtype = DType::uint2}, {4}, {0, 1, 2, 3})),
           std::vector<std::uint8_t>{0b11100100});
}

TEST_CASE("numbers show the digits that identify them") {
  CHECK_EQ(format_number(0.1F), "0.1");
  CHECK_EQ(format_number(double{0.1F}), "0.10000000149011612");
  CHECK_EQ(format_number(0x1p-23F), "1.1920929e-7");
  CHECK_EQ(format_number(-2147483648.0F), "-2147483648");
  CHECK_EQ(format_number(1e30F), "1e+30");
  CHECK_EQ(format_exact(0.1F), "0.100000001490116119384765625");
}

TEST_CASE("errors are measured against the original") {
  const ErrorStatistics error = measure_error(Floats{3, 4, kNaN}, Floats{3, 4.5F, 0});
  CHECK_EQ(error.max_abs, 0.5);
  CHECK_EQ(error.rms, std::sqrt(0.125));
  CHECK_EQ(error.sqnr_db, doctest::Approx(20));
  CHECK_EQ(histogram_of(Floats{0, 1, 2, 4, kInfinity}, 2).counts, std::vector<std::size_t>{2, 2});
}

}  // namespace
}  // namespace zeropoint::test
