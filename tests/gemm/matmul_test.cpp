#include <cmath>

#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

struct Product {
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
  DType input_dtype = DType::uint8;
  DType weight_dtype = DType::int8;
  Codes inputs = {};
  /// K×N.
  Codes weights = {};
  std::int32_t input_zero_point = 0;
  std::vector<double> weight_zero_points = {0};
};

/// The definition, in 64 bits.
Codes by_definition(const Product& product) {
  Codes sums;
  const std::int32_t* const inputs = product.inputs.data();
  const std::int32_t* const weights = product.weights.data();
  for (std::size_t row = 0; row < product.rows; ++row) {
    for (std::size_t column = 0; column < product.columns; ++column) {
      const auto zero_point = static_cast<std::int32_t>(
          product.weight_zero_points[column % product.weight_zero_points.size()]);
      std::int64_t sum = 0;
      for (std::size_t k = 0; k < product.depth; ++k) {
        sum += std::int64_t{inputs[row * product.depth + k] - product.input_zero_point} *
               (weights[k * product.columns + column] - zero_point);
      }
      sums.push_back(static_cast<std::int32_t>(sum));
    }
  }
  return sums;
}

void check_product(const Product& product, bool transposes = false, bool guard_front = false) {
  INFO(product.rows, "x", product.depth, "x", product.columns);
  const Codes expected = by_definition(product);
  PackOptions options{
      {product.depth, product.columns}, WeightLayout::k_by_n, product.weight_zero_points};
  Codes laid_out = product.weights;
  if (transposes) {
    options.shape = {product.columns, product.depth};
    options.layout = WeightLayout::n_by_k;
    for (std::size_t i = 0; i < laid_out.size(); ++i) {
      laid_out[i] = product.weights[i % product.depth * product.columns + i / product.depth];
    }
  }
  const GuardedCodes inputs(product.input_dtype, product.inputs, guard_front);
  const GuardedCodes weights(product.weight_dtype, laid_out, guard_front);
  for_each_kernel([&](Context& context) {
    const Guarded<std::int32_t> sums(Codes(expected.size(), 12345), guard_front);
    matmul(context, inputs.span(),
           {{product.rows, product.depth}, static_cast<double>(product.input_zero_point)},
           PackedWeights(context, weights.span(), options), sums.span());
    REQUIRE_EQ(codes_of(sums.span()), expected);
  });
}

/// Mostly small, with enough at the ends that some pairs are unsafe and get split.
Codes bell_weights(Random& random, DType dtype, std::size_t count) {
  const auto [min, max] = range_of(dtype);
  Codes weights(count);
  for (std::int32_t& weight : weights) {
    const auto bell = static_cast<std::int32_t>(random.gaussian() * 25) + min + 128;
    weight =
        random.below(16) == 0 ? (random.below(2) == 0 ? min : max) : std::clamp(bell, min, max);
  }
  return weights;
}

void check_random_product(Random& random, std::size_t rows, std::size_t depth,
                          std::size_t columns) {
  Product product{rows, depth, columns};
  product.input_dtype = random.below(3) == 0 ? DType::int8 : DType::uint8;
  product.weight_dtype = random.below(3) == 0 ? DType::uint8 : DType::int8;
  product.inputs = random.codes(product.input_dtype, rows * depth);
  product.weights = random.below(3) == 0
                        ? random.codes(product.weight_dtype, depth * columns)
                        : bell_weights(random, product.weight_dtype, depth * columns);
  if (random.below(4) != 0) {
    product.input_zero_point = random.codes(product.input_dtype, 1)[0];
  }
  if (random.below(3) != 0) {
    const Codes zero_points =
        random.codes(product.weight_dtype, random.below(2) == 0 ? 1 : columns);
    product.weight_zero_points.assign(zero_points.begin(), zero_points.end());
  }
  const bool transposes = random.below(2) == 0;
  check_product(product, transposes, random.below(4) == 0);
}

TEST_CASE("products are exact around every tile edge") {
  Random random(4);
  for (std::size_t length = 0; length <= 134; ++length) {
    check_random_product(random, length, 1 + random.below(24), 1 + random.below(36));
    check_random_product(random, 1 + random.below(20), length, 1 + random.below(20));
    check_random_product(random, 1 + random.below(20), 1 + random.below(24), length);
  }
  for (std::size_t rows = 1; rows <= 9; ++rows) {
    for (const std::size_t columns : {8, 16, 32, 48, 64, 200}) {
      check_random_product(random, rows, 8 * rows + rows % 2, columns);
    }
  }
}

TEST_CASE("products are exact across blocks of rows") {
  Random random(5);
  check_random_product(random, 801, 12, 18);
  check_random_product(random, 150, 2052, 5);
}

TEST_CASE("products are exact at the ends of the ranges") {
  for (const DType input : {DType::uint8, DType::int8}) {
    for (const DType weight : {DType::uint8, DType::int8}) {
      for (const std::int32_t a : {range_of(input).min, range_of(input).max}) {
        for (const std::int32_t b : {range_of(weight).min, range_of(weight).max}) {
          for (const std::size_t rows : {1, 17}) {
            check_product(
                {rows, 36, 17, input, weight, Codes(rows * 36, a), Codes(std::size_t{36} * 17, b)});
          }
        }
      }
    }
  }
}

TEST_CASE("every pair of weights is exact against 255") {
  // Each column holds one pair among zeros, which are few enough unsafe pairs to be split.
  constexpr std::size_t kDepth = 16;
  constexpr std::size_t kPairs = 65536;
  std::vector<std::int8_t> weights(kPairs * kDepth);
  Codes expected;
  for (std::size_t pair = 0; pair < kPairs; ++pair) {
    std::int8_t* const two = &weights[pair * kDepth + pair % 7 * 2];
    two[0] = static_cast<std::int8_t>(pair >> 8);
    two[1] = static_cast<std::int8_t>(pair);
    expected.push_back(255 * (two[0] + two[1]));
  }
  for_each_kernel([&](Context& context) {
    const PackedWeights packed(context, weights, {{kPairs, kDepth}, WeightLayout::n_by_k});
    for (const std::size_t rows : {1, 9}) {
      Codes sums(rows * kPairs);
      matmul(context, std::vector<std::uint8_t>(rows * kDepth, 255), {{rows, kDepth}}, packed,
             sums);
      CHECK(std::equal(expected.begin(), expected.end(), sums.end() - kPairs));
    }
  });
}

TEST_CASE("a K that could overflow is refused, and one less is exact") {
  const auto deep = [](std::size_t depth) {
    return Product{1, depth, 1, DType::uint8, DType::uint8, Codes(depth, 255), Codes(depth, 255)};
  };
  CHECK_EQ(by_definition(deep(33025)), Codes{2147450625});
  check_product(deep(33025));
  CHECK_REFUSED(
      "K = 33026 could overflow int32: a sum over these weights can reach 2147515650 in size, and "
      "the limit is 2147483647. Split K, and add the parts in 64 bits",
      check_product(deep(33026)));
}

TEST_CASE("raw sums may wrap where the true result fits") {
  constexpr std::size_t kDepth = 140000;
  check_product({7,
                 kDepth,
                 1,
                 DType::uint8,
                 DType::int8,
                 Codes(7 * kDepth, 255),
                 Codes(kDepth, 127),
                 3,
                 {126}});
  check_product({7,
                 kDepth,
                 1,
                 DType::uint8,
                 DType::int8,
                 Codes(7 * kDepth, 255),
                 Codes(kDepth, -64),
                 3,
                 {-63}});
}

TEST_CASE("packed Gaussian weights stay near their own size") {
  constexpr std::size_t kDepth = 504;
  constexpr std::size_t kColumns = 128;
  Random random(6);
  Tensor<float> weights{{kColumns, kDepth}, Floats(kColumns * kDepth)};
  std::generate(weights.values.begin(), weights.values.end(), [&] { return random.gaussian(); });
  for_each_kernel([&](Context& context) {
    const Params params =
        calibrate(context, weights, {.dtype = DType::int8, .axis = 0, .symmetric = true});
    const QuantizedTensor codes = quantize(context, weights, params);
    const PackedWeights packed(context, codes.codes(), {weights.shape, WeightLayout::n_by_k});
    CHECK_LE(packed.size_bytes(), kDepth * kColumns * 5 / 4);
  });
}

TEST_CASE("scratch memory does not grow with M") {
  for_each_kernel([](Context& context) {
    const PackedWeights packed(context, std::vector<std::int8_t>(30, 1),
                               {.shape = {30, 1}, .zero_point = 1});
    const auto scratch_after = [&](std::size_t rows) {
      Codes sums(rows);
      matmul(context, std::vector<std::int8_t>(rows * 30), {{rows, 30}}, packed, sums);
      return context.scratch_bytes();
    };
    const std::size_t settled = scratch_after(3840);
    CHECK_EQ(scratch_after(38400), settled);
  });
}

}  // namespace
}  // namespace zeropoint::test
