#include <cmath>

#include "support/helpers.hpp"

// Seeded properties: every kernel gives the bits of the scalar reference, and stays in its buffers.

namespace zeropoint::test {
namespace {

struct Layout {
  Shape shape;
  std::optional<int> axis = {};
  std::size_t block_size = 0;
};

/// Lengths around every vector width, and runs around the length at which the driver changes
/// method.
std::vector<Layout> layouts() {
  std::vector<Layout> all;
  for (const std::size_t length :
       {0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 131}) {
    all.push_back({{length}});
    all.push_back({{3, length}, 0});
    all.push_back({{3, length}, 1});
  }
  all.insert(all.end(), {{{40, 5, 3}, 1},
                         {{2, 3, 40}, 1},
                         {{2, 600}, 1},
                         {{3, 37}, 1, 16},
                         {{2, 7, 19}, 1, 3},
                         {{5, 2}, 0, 2}});
  return all;
}

/// Worked out apart from the library, from the element's index.
std::size_t group_at(const Layout& layout, std::size_t flat) {
  if (!layout.axis) {
    return 0;
  }
  Shape index = unflatten_index(layout.shape, flat);
  if (layout.block_size == 0) {
    return index[*layout.axis];
  }
  Shape grid = layout.shape;
  grid[*layout.axis] = (grid[*layout.axis] + layout.block_size - 1) / layout.block_size;
  index[*layout.axis] /= layout.block_size;
  return flat_index(grid, index);
}

std::size_t group_count(const Layout& layout) {
  if (!layout.axis) {
    return 1;
  }
  return layout.block_size == 0 ? layout.shape[*layout.axis]
                                : group_at(layout, element_count(layout.shape) - 1) + 1;
}

ParamsOptions random_params(Random& random, const Layout& layout) {
  const auto dtype = static_cast<DType>(random.below(9));
  const bool has_float_zero_point = dtype != DType::int32 && random.below(4) == 0;
  std::vector<double> scales;
  std::vector<double> zero_points;
  for (const std::int32_t code : random.codes(dtype, group_count(layout))) {
    scales.push_back(random.below(3) == 0 ? 0.25 : std::exp(double{random.uniform(-8, 3)}));
    zero_points.push_back(code + (has_float_zero_point ? double{random.uniform(-1, 1)} : 0.0));
  }
  return {.dtype = dtype,
          .scale = scales,
          .zero_point = zero_points,
          .axis = layout.axis,
          .block_size = layout.block_size,
          .float_zero_point = has_float_zero_point};
}

Rule random_rule(Random& random) {
  return {.fused = random.below(4) != 0,
          .quantize = {static_cast<Scaling>(random.below(4)), static_cast<Ties>(random.below(3)),
                       static_cast<ZeroPointOrder>(random.below(3))},
          .dequantize = {static_cast<Dequantizing>(random.below(4)),
                         static_cast<Dequantizing>(random.below(4))}};
}

/// Mostly within two ulps of a tie; otherwise any bit pattern.
float hard_value(Random& random, const Params& params, std::size_t group) {
  if (random.below(5) == 0) {
    return random.any_float();
  }
  const double code =
      random.below(4) == 0 ? params.zero_points()[group] : random.codes(params.dtype(), 1)[0];
  auto value =
      static_cast<float>((code + 0.5 - params.zero_points()[group]) * params.scales()[group]);
  const float toward = random.below(2) == 0 ? INFINITY : -INFINITY;
  for (std::size_t steps = random.below(3); steps > 0; --steps) {
    value = std::nextafter(value, toward);
  }
  return value;
}

TEST_CASE("quantize and dequantize match the reference under any rule") {
  Random random(1);
  Context scalar({.kernel = "scalar"});
  for (int round = 0; round < 12; ++round) {
    for (const Layout& layout : layouts()) {
      CAPTURE(round);
      CAPTURE(layout.shape);
      const Params params(random_params(random, layout));
      const Rule rule = random_rule(random);
      Tensor<float> data{layout.shape, Floats(element_count(layout.shape))};
      for (std::size_t i = 0; i < data.values.size(); ++i) {
        data.values[i] = hard_value(random, params, group_at(layout, i));
      }
      const QuantizedTensor expected = quantize(scalar, data, params, rule);
      const Floats restored = dequantize(scalar, expected, rule).values;

      const bool guard_front = round % 3 == 0;
      const Guarded<float> values(data.values, guard_front);
      for_each_kernel([&](Context& context) {
        const GuardedCodes codes(params.dtype(), Codes(expected.size(), 1), guard_front);
        quantize(context, values.span(), layout.shape, params, codes.span(), rule);
        REQUIRE_EQ(codes_of(codes.span()), expected.to_vector());
        const Guarded<float> back(Floats(expected.size()), guard_front);
        dequantize(context, codes.span(), layout.shape, params, back.span(), rule);
        REQUIRE_EQ(bits_of(back.span()), bits_of(restored));
      });

      // The steps take one value and its own parameters, so they also check the driver's indexing.
      for (int sample = 0; sample < 2 && expected.size() > 0; ++sample) {
        const std::size_t i = random.below(expected.size());
        const Steps steps = explain_quantize(data.values[i], params, rule, group_at(layout, i));
        REQUIRE_EQ(step_of(steps, "clamp").result.value, expected.code(i));
        REQUIRE_EQ(step_of(steps, "dequantize").result.value, restored[i]);
      }
    }
  }
}

TEST_CASE("tensors large enough to stream past the caches get the same bits") {
  // Rows of an odd length start everywhere within a cache line.
  const Shape shape = {2, (std::size_t{1} << 21) + 77};
  Tensor<float> data{shape, Floats(element_count(shape))};
  float* const values = data.values.data();
  for (std::size_t i = 0, count = data.values.size(); i < count; ++i) {
    values[i] = static_cast<float>(i % 1021) * 0.125F - 40;
  }
  const Params params({.scale = {0.25, 0.5}, .zero_point = 101, .axis = 0});
  const Rule& rule = like("onnxruntime");
  Context scalar({.kernel = "scalar"});
  const QuantizedTensor expected = quantize(scalar, data, params, rule);
  const Floats restored = dequantize(scalar, expected, rule).values;
  for_each_kernel([&](Context& context) {
    const GuardedBytes codes(expected.size(), false);
    const GuardedBytes back(expected.size() * sizeof(float), false);
    const CodeSpan span(codes.data(), expected.size(), DType::uint8);
    quantize(context, data.values, shape, params, span, rule);
    CHECK_EQ(std::memcmp(codes.data(), expected.codes().data(), expected.size()), 0);
    dequantize(context, span, shape, params, {static_cast<float*>(back.data()), expected.size()},
               rule);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point
    CHECK_EQ(std::memcmp(back.data(), restored.data(), expected.size() * sizeof(float)), 0);
  });
}

TEST_CASE("min and max are found in every lane and tail") {
  Random random(2);
  for (const Layout& layout : layouts()) {
    CAPTURE(layout.shape);
    Floats data(element_count(layout.shape));
    Floats magnitudes(group_count(layout));
    for (std::size_t i = 0; i < data.size(); ++i) {
      data[i] = random.gaussian();
      magnitudes[group_at(layout, i)] =
          std::max(magnitudes[group_at(layout, i)], std::fabs(data[i]));
    }
    std::vector<double> expected;
    for (const float magnitude : magnitudes) {
      expected.push_back(data.empty() ? 1.0F : magnitude / 127.5F);
    }
    for_each_kernel([&](Context& context) {
      const Guarded<float> values(data);
      Observer observer({.dtype = DType::int8,
                         .axis = layout.axis,
                         .block_size = layout.block_size,
                         .symmetric = true});
      observer.observe(context, values.span(), layout.shape);
      REQUIRE_EQ(observer.params().options().scale.values, expected);
      if (!data.empty()) {
        values.span()[random.below(data.size())] = random.below(2) == 0 ? NAN : -INFINITY;
        REQUIRE_THROWS_AS(observer.observe(context, values.span(), layout.shape), Error);
        REQUIRE_EQ(observer.params().options().scale.values, expected);
      }
    });
  }
}

TEST_CASE("requantization matches the reference under every rule") {
  Random random(3);
  Context scalar({.kernel = "scalar"});
  for (int round = 0; round < 400; ++round) {
    CAPTURE(round);
    Rule rule = rules()[round % rules().size()];
    if (rule.layer.rescaling == Rescaling::none) {
      continue;
    }
    rule.fused = random.below(3) != 0;
    const std::size_t columns = 1 + random.below(70);
    const auto dtype = static_cast<DType>(random.below(8));
    // Powers of two make ties. The rest reach from no shift at all to the longest, both ways.
    const auto scale = [&] {
      return std::ldexp(round % 2 == 0 ? 1 : double{random.uniform(1, 2)}, random.between(-34, 8));
    };
    std::vector<double> scales(random.below(2) == 0 ? 1 : columns);
    std::generate(scales.begin(), scales.end(), scale);
    RequantizeOptions options{
        .weight_scale = scales,
        .output = Params({.dtype = dtype, .zero_point = random.codes(dtype, 1)[0]}),
        .relu = random.below(4) == 0,
        .rule = rule};
    Tensor<std::int32_t> sums{{19, columns}};
    for (std::size_t i = 0; i < 19 * columns; ++i) {
      const double near_tie =
          (random.between(-200, 200) + 0.5) / scales[i % columns % scales.size()];
      const bool is_any = std::fabs(near_tie) > 2e9 || random.below(4) == 0;
      sums.values.push_back(is_any ? random.codes(DType::int32, 1)[0] >> random.below(31)
                                   : static_cast<std::int32_t>(near_tie) + random.between(-1, 1));
    }
    if (random.below(2) == 0) {
      for (std::size_t column = 0; column < columns; ++column) {
        options.bias.push_back(random.uniform(-50, 50) *
                               static_cast<float>(scales[column % scales.size()]));
      }
      std::transform(
          sums.values.begin(), sums.values.end(), sums.values.begin(),
          [](std::int32_t sum) { return std::clamp(sum, INT32_MIN + 100, INT32_MAX - 100); });
    }
    const Codes expected = requantize(scalar, sums, options).to_vector();
    for_each_kernel([&](Context& context) {
      REQUIRE_EQ(requantize(context, sums, options).to_vector(), expected);
    });
  }
}

TEST_CASE("a fused multiply-add rounds once, even without the instruction") {
  // 2^-24 (1 + 2^-23)(1 − 2^-23) lies 2^-70 under half an ulp of z. A double drops that, and the
  // false tie would round z up to 1.5, and so to the code 2.
  const float zero_point = std::nextafter(1.5F, 0.0F);
  const Params params(
      {.scale = 1 / (1 - 0x1p-23), .zero_point = zero_point, .float_zero_point = true});
  Rule rule{.quantize = {.scaling = Scaling::double_reciprocal, .order = ZeroPointOrder::fused}};
  const Tensor<float> data = row(Floats(5, 0x1.000002p-24F));
  for_each_kernel([&](Context& context) {
    rule.fused = true;
    CHECK_EQ(quantize(context, data, params, rule).to_vector(), Codes(5, 1));
    rule.fused = false;
    CHECK_EQ(quantize(context, data, params, rule).to_vector(), Codes(5, 2));
  });
}

}  // namespace
}  // namespace zeropoint::test
