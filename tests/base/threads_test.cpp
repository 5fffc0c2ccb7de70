#include <thread>

#include "support/graph_builder.hpp"

namespace zeropoint::test {
namespace {

#ifdef __EMSCRIPTEN__

TEST_CASE("wasm has one thread") {
  CHECK_REFUSED("a thread count of 2 is not valid: it must be from 1 to 1",
                Context({.threads = 2}));
}

#else

TEST_CASE("every thread count gives the same sums") {
  Random random(7);
  Context single;
  // Few rows share out the columns; many share out the rows.
  for (const Shape& shape : {Shape{1, 1200, 1400}, Shape{9, 400, 500}, Shape{900, 130, 19}}) {
    const QuantizedTensor a = tensor_of({.zero_point = 7}, {shape[0], shape[1]},
                                        random.codes(DType::uint8, shape[0] * shape[1]));
    const QuantizedTensor b =
        tensor_of({.dtype = DType::int8, .zero_point = -3}, {shape[1], shape[2]},
                  random.codes(DType::int8, shape[1] * shape[2]));
    const Codes expected = matmul(single, a, b).values;
    for (const int threads : {2, 3}) {
      for_each_kernel([&](Context& context) { CHECK_EQ(matmul(context, a, b).values, expected); },
                      threads);
    }
  }
}

TEST_CASE("every thread count gives a network the same outputs") {
  Random random(12);
  check_against_formulas(image_network(random, "uint8", 24, 37), {.like = "fbgemm", .threads = 3});
}

TEST_CASE("every thread count gives the same codes and values") {
  Random random(8);
  Tensor<float> data{{67, 601, 5}, Floats(std::size_t{67} * 601 * 5)};
  std::generate(data.values.begin(), data.values.end(), [&] { return random.uniform(-1, 1); });
  Context single;
  Context several({.threads = 3});
  for (const CalibrationOptions& options :
       std::vector<CalibrationOptions>{{},
                                       {.axis = 0},
                                       {.axis = 1},
                                       {.axis = 2},
                                       {.axis = 1, .block_size = 16},
                                       {.block_size = 2}}) {
    const Params params = calibrate(single, data, options);
    const QuantizedTensor expected = quantize(single, data, params);
    CHECK_EQ(quantize(several, data, params).to_vector(), expected.to_vector());
    CHECK_EQ(bits_of(dequantize(several, expected).values),
             bits_of(dequantize(single, expected).values));
  }
}

TEST_CASE("threads share packed weights, and a pool serves call after call") {
  constexpr std::size_t kSize = 128;
  const Context packer;
  const PackedWeights weights(packer, std::vector<std::int8_t>(kSize * kSize, -128),
                              {{kSize, kSize}});
  std::vector<int> right_calls(3);
  std::vector<std::thread> threads;
  threads.reserve(right_calls.size());
  for (int& right : right_calls) {
    threads.emplace_back([&] {
      Context context({.threads = 2});
      for (std::uint8_t code = 0; code < 10; ++code) {
        Codes sums(kSize * kSize);
        matmul(context, std::vector<std::uint8_t>(kSize * kSize, code), {{kSize, kSize}}, weights,
               sums);
        right += sums == Codes(kSize * kSize, code * -128 * int{kSize}) ? 1 : 0;
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  CHECK_EQ(right_calls, std::vector<int>(3, 10));
}

#endif

}  // namespace
}  // namespace zeropoint::test
