#include <array>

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

Codes with_channels_last(const Codes& codes, const Shape& shape) {
  const std::size_t area = shape[2] * shape[3];
  Codes moved(codes.size());
  for (std::size_t flat = 0; flat < codes.size(); ++flat) {
    moved[(flat / area / shape[1] * area + flat % area) * shape[1] + flat / area % shape[1]] =
        codes[flat];
  }
  return moved;
}

struct ConvolutionCase {
  Shape input;
  Shape weight;
  ConvGeometry geometry = {};
};

constexpr std::array<std::size_t, 4> kOneAround = {1, 1, 1, 1};

/// Those that each method and each of its edges take, and then small ones of any geometry.
std::vector<ConvolutionCase> convolution_cases(Random& random) {
  std::vector<ConvolutionCase> cases = {
      // A first layer, and a tall image.
      {{1, 3, 21, 23}, {17, 3, 7, 7}, {.stride = {2, 2}, .padding = {3, 3, 3, 3}}},
      {{1, 1, 1300, 3}, {2, 1, 2, 3}, {.padding = kOneAround}},
      // 1 × 1, straight and strided.
      {{2, 196, 5, 4}, {35, 196, 1, 1}},
      {{1, 132, 7, 6}, {9, 132, 1, 1}, {.stride = {2, 2}}},
      // Deep enough for split pairs, with pieces shorter than a vector and longer.
      {{1, 28, 9, 9}, {18, 28, 3, 3}, {.stride = {2, 2}, .padding = kOneAround}},
      {{1, 48, 6, 5}, {6, 24, 3, 3}, {.padding = kOneAround, .groups = 2}},
      // Winograd: odd sides, several blocks down and across, and an image too small for it.
      {{2, 18, 7, 9}, {21, 18, 3, 3}, {.padding = kOneAround}},
      {{1, 16, 19, 18}, {3, 16, 3, 3}, {.padding = {0, 2, 3, 1}}},
      {{1, 16, 5, 141}, {2, 16, 3, 3}},
      {{1, 16, 2, 2}, {33, 16, 3, 3}, {.padding = kOneAround}},
      // Depthwise: a ragged block, a multiplier, several blocks, and taps that are far apart.
      {{2, 37, 9, 10}, {37, 1, 3, 3}, {.padding = kOneAround, .groups = 37}},
      {{1, 7, 11, 8}, {21, 1, 5, 4}, {.stride = {2, 1}, .padding = {2, 2, 2, 2}, .groups = 7}},
      {{1, 300, 1, 230}, {300, 1, 1, 2}, {.groups = 300}},
      {{1, 5, 40, 41},
       {5, 1, 2, 2},
       {.stride = {30, 19}, .padding = {9, 0, 30, 5}, .dilation = {25, 22}, .groups = 5}},
  };
  while (cases.size() < 36) {
    const auto small = [&] { return 1 + random.below(3); };
    const ConvGeometry geometry{.stride = {small(), small()},
                                .padding = {small() - 1, small() - 1, small() - 1, small() - 1},
                                .dilation = {small(), small()},
                                .groups = small()};
    const Shape weight = {geometry.groups * (cases.size() % 6 == 1 ? 18 : small()), small(),
                          small(), small()};
    cases.push_back({{1 + random.below(2), geometry.groups * weight[1], 8, 7}, weight, geometry});
  }
  return cases;
}

/// Runs it in both orders of axes, between pages that cannot be touched.
void check_both_orders(Context& context, const Layer& layer, const QuantizedTensor& input,
                       const QuantizedTensor& expected) {
  REQUIRE_EQ(layer.run(context, input).to_vector(), expected.to_vector());
  const Shape& shape = input.shape();
  for (const bool guards_front : {false, true}) {
    const GuardedCodes pixels(input.params().dtype(), with_channels_last(input.to_vector(), shape),
                              guards_front);
    const GuardedCodes output(expected.params().dtype(), Codes(expected.size()), guards_front);
    layer.run_channels_last(context, pixels.span(), {shape[0], shape[2], shape[3], shape[1]},
                            output.span());
    REQUIRE_EQ(codes_of(output.span()), with_channels_last(expected.to_vector(), expected.shape()));
  }
}

TEST_CASE("convolutions equal the direct sum, and fuse the same rescaling") {
  Random random(9);
  Context scalar({.kernel = "scalar"});
  int round = 0;
  for (const ConvolutionCase& which : convolution_cases(random)) {
    CAPTURE(++round);
    const Shape& kernel = which.weight;
    const DType dtype = random.below(2) == 0 ? DType::uint8 : DType::int8;
    const QuantizedTensor input =
        tensor_of({.dtype = dtype, .zero_point = random.codes(dtype, 1)[0]}, which.input,
                  random.codes(dtype, element_count(which.input)));
    // Smaller weights have few enough unsafe pairs to be split.
    const bool is_split = round == 3 || round == 5 || round == 6;
    Codes weights = random.codes(DType::int8, element_count(kernel));
    for (std::int32_t& weight : weights) {
      weight = is_split ? weight * 5 / 9 : weight;
    }
    const Codes zero_points =
        round % 4 == 0 ? Codes(kernel[0]) : random.codes(DType::int8, kernel[0]);
    std::vector<double> scales(kernel[0]);
    std::generate(scales.begin(), scales.end(), [&] { return random.uniform(0.0002F, 0.004F); });
    const LayerOptions options{
        .weight =
            tensor_of({.dtype = DType::int8,
                       .scale = scales,
                       .zero_point = std::vector<double>(zero_points.begin(), zero_points.end()),
                       .axis = 0},
                      kernel, weights),
        .integer_bias = random.codes(DType::int16, kernel[0]),
        .input = input.params(),
        .output = Params({.dtype = round % 5 == 0 ? DType::int16 : dtype, .zero_point = 99}),
        .relu = random.below(3) == 0,
        .rule = {.layer = {.rescaling = static_cast<Rescaling>(1 + round % 6)}}};

    const Layer reference = conv2d(scalar, options, which.geometry);
    const QuantizedTensor expected = reference.run(scalar, input);
    const Codes sums = convolve(input, options.weight, which.geometry, expected.shape());
    for_each_kernel([&](Context& context) {
      const Layer layer = conv2d(context, options, which.geometry);
      REQUIRE_EQ(layer.accumulate(context, input).values, sums);
      check_both_orders(context, layer, input, expected);
    });
    const std::size_t flat = random.below(sums.size());
    const Steps steps = explain_layer(reference, input, flat).steps;
    REQUIRE_EQ(step_of(steps, "accumulator").result.value, sums[flat]);
    REQUIRE_EQ(step_of(steps, "clamp").result.value, expected.code(flat));
  }
}

TEST_CASE("Winograd is exact up to where four times a sum fits, and left out beyond") {
  // 255 × 255 × 9 × 916 is just under 2^29.
  for (const std::size_t channels : {916, 918, 3000}) {
    const QuantizedTensor input = tensor_of({}, {1, channels, 6, 6}, Codes(channels * 36, 255));
    const QuantizedTensor weight = tensor_of({.dtype = DType::int8, .zero_point = 127},
                                             {1, channels, 3, 3}, Codes(channels * 9, -128));
    for_each_kernel([&](Context& context) {
      CHECK_EQ(conv2d(context, {.weight = weight, .rule = {}}).accumulate(context, input).values,
               Codes(16, -255 * 255 * 9 * static_cast<std::int32_t>(channels)));
    });
  }
}

TEST_CASE("pairs saturate in every kernel as they do in the reference sum") {
  Random random(11);
  Context scalar({.kernel = "scalar"});
  int round = 0;
  int saturated = 0;
  for (const ConvolutionCase& which : convolution_cases(random)) {
    CAPTURE(++round);
    for (const char* rule : {"fbgemm", "onednn"}) {
      CAPTURE(rule);
      // Above 128, the padding itself could saturate.
      const QuantizedTensor input =
          tensor_of({.zero_point = round % 2 == 0 ? 100 : 250}, which.input,
                    random.codes(DType::uint8, element_count(which.input)));
      LayerOptions options{
          .weight = tensor_of({.dtype = DType::int8,
                               .scale = 0.001,
                               .zero_point = round % 5 == 0 && rule[0] == 'f' ? 3 : 0},
                              which.weight, random.codes(DType::int8, element_count(which.weight))),
          .input = input.params(),
          .output = Params({.zero_point = 128}),
          .rule = like(rule)};
      const QuantizedTensor exact = conv2d(scalar, options, which.geometry).run(scalar, input);
      options.saturate_pairs = true;
      const Layer reference = conv2d(scalar, options, which.geometry);
      const QuantizedTensor expected = reference.run(scalar, input);
      const Codes sums = reference.accumulate(scalar, input).values;
      saturated += expected.to_vector() != exact.to_vector() ? 1 : 0;
      for_each_kernel([&](Context& context) {
        const Layer layer = conv2d(context, options, which.geometry);
        REQUIRE_EQ(layer.accumulate(context, input).values, sums);
        check_both_orders(context, layer, input, expected);
      });
    }
  }
  CHECK_GT(saturated, 36);
}

}  // namespace
}  // namespace zeropoint::test
