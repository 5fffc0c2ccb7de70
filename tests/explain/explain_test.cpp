#include <cmath>

#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

using Names = std::vector<std::string>;

Names worked_of(const Steps& steps) {
  Names lines;
  for (const Step& step : steps) {
    lines.push_back(step.worked + " = " + step.result.text);
  }
  return lines;
}

Names matches_of(const Diagnosis& diagnosis) {
  Names names;
  for (const Variant& match : diagnosis.matches) {
    names.push_back(match.like + (match.saturate_pairs ? "+saturate" : "") +
                    (match.unfused ? "+unfused" : ""));
  }
  return names;
}

Names slips_of(const Diagnosis& diagnosis) {
  Names ids;
  for (const Slip& slip : diagnosis.slips) {
    ids.push_back(slip.id);
  }
  return ids;
}

std::string parting_of(const Diagnosis& diagnosis) {
  return diagnosis.closest ? diagnosis.closest->steps.at(diagnosis.closest->parting_step).id
                           : "none";
}

bool contains(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

TEST_CASE("each term says where its input is") {
  using Positions = std::vector<std::optional<std::size_t>>;
  Context context;
  const auto ones = [](DType dtype, const Shape& shape) {
    return tensor_of({.dtype = dtype}, shape, Codes(element_count(shape), 1));
  };
  const QuantizedTensor rows = ones(DType::uint8, {2, 3});
  const QuantizedTensor weight = ones(DType::int8, {2, 3});
  const Positions second_row = {3, 4, 5};
  CHECK(explain_matmul(rows, ones(DType::int8, {3, 2}), 1, 0).input_positions == second_row);
  CHECK(explain_layer(linear(context, {.weight = weight}), rows, 2).input_positions == second_row);
  const DynamicLinear per_row(context, {.weight = weight, .rule = like("tflite")});
  CHECK(explain_layer(context, per_row, {{2, 3}, {1, 2, 3, 4, 5, 6}}, 3).input_positions ==
        second_row);

  // Two images of four channels of 2 × 3, in two groups. The output at [1, 1, 1, 0] reads channels
  // 2 and 3 of the second image, which start at 36 and 42: in row 1, the padding and then column 1.
  const Layer layer = conv2d(context, {.weight = ones(DType::int8, {2, 2, 1, 2})},
                             {.padding = {0, 1, 0, 0}, .dilation = {1, 2}, .groups = 2});
  const QuantizedTensor images = ones(DType::uint8, {2, 4, 2, 3});
  const std::size_t flat = flat_index(layer.output_shape(images.shape()), {1, 1, 1, 0});
  CHECK(explain_layer(layer, images, flat).input_positions == Positions{{}, {}, 40, 46});
}

TEST_CASE("a value's steps have its numbers filled in") {
  CHECK_EQ(
      worked_of(explain_quantize(4, Params({.dtype = DType::int8, .scale = 0.5, .zero_point = 1}))),
      Names{"4 × (1 / 0.5) = 8", "round(8) = 8", "8 + 1 = 9", "clamp(9, -128, 127) = 9",
            "bits(9) = 00001001", "(9 − 1) × 0.5 = 4", "4 − 4 = 0"});
  CHECK_EQ(worked_of(explain_dequantize(
               -3, Params({.dtype = DType::int4, .scale = 0.5, .zero_point = -1}))),
           Names{"bits(-3) = 1101", "-3 − (-1) = -2", "(-3 − (-1)) × 0.5 = -1"});
  CHECK_EQ(ids_of(explain_quantize(1, Params({.zero_point = 0.5}))),
           Names{"scale", "shift", "round", "clamp", "bits", "dequantize", "error"});
}

TEST_CASE("steps call out ties, clamping and NaN") {
  const Params params({.scale = 0.3});
  CHECK_EQ(step_of(explain_quantize(2.25F, params), "round").event, "tie");
  CHECK_EQ(step_of(explain_quantize(2.25F, params, like("onnxruntime")), "round").event,
           "near-tie");
  CHECK_EQ(step_of(explain_quantize(2, params), "round").event, "");
  CHECK_EQ(step_of(explain_quantize(-1, params), "clamp").event, "clamped");
  const Step nan = step_of(explain_quantize(NAN, params), "scale");
  CHECK_EQ(nan.event, "nan");
  CHECK(nan.note.starts_with("Frameworks differ"));
}

TEST_CASE("a product's steps take the zero points out afterwards") {
  const QuantizedTensor a = tensor_of({.zero_point = 1}, {1, 3}, {2, 3, 4});
  const QuantizedTensor b = tensor_of({.dtype = DType::int8, .zero_point = 2}, {3, 1}, {5, -6, 7});
  const Trace trace = explain_matmul(a, b, 0, 0);
  // By the definition: 1 × 3 + 2 × −8 + 3 × 5 = 2.
  CHECK_EQ(worked_of(trace.steps), Names{"2 × 5 + 3 × (-6) + 4 × 7 = 20", "1 × 6 = 6", "2 × 9 = 18",
                                         "3 × 1 × 2 = 6", "20 − 6 − 18 + 6 = 2"});
  CHECK_EQ(trace.terms.at(1).running_sum, -8);
}

TEST_CASE("saturation names the pairs that clipped") {
  const QuantizedTensor a = tensor_of({}, {1, 5}, {1, 1, 255, 255, 255});
  const QuantizedTensor b = tensor_of({.dtype = DType::int8}, {5, 1}, Codes(5, 127));
  const Trace trace = explain_matmul(a, b, 0, 0, {.saturate_pairs = true});
  CHECK_EQ(trace.pairs.size(), 2);
  CHECK_EQ(step_of(trace.steps, "saturation").note,
           "Terms 2 and 3 sum to 64770, kept as 32767: 32003 lost.");
  CHECK_EQ(trace.steps.back().result.value, 254 + 32767 + 32385);
}

TEST_CASE("rescaling shows each rule's own constants") {
  const auto steps = [](const char* rule) {
    const RequantizeOptions options{.input_scale = 0.5,
                                    .bias = {1},
                                    .output = Params({.scale = 2, .zero_point = 1}),
                                    .rule = like(rule)};
    Names lines = worked_of(explain_requantize({{1}, {3}}, options, 0));
    lines.resize(lines.size() - 2);
    return lines;
  };
  CHECK_EQ(steps("fbgemm"), Names{"(0.5 × 1) / 2 = 0.25", "3 + 1 × (1 / (0.5 × 1)) = 5",
                                  "5 × 0.25 = 1.25", "round(1.25) = 1", "1 + 1 = 2"});
  CHECK_EQ(steps("onednn"), Names{"0.5 × 1 = 0.5", "3 × 0.5 = 1.5", "1.5 + 1 = 2.5",
                                  "2.5 × 0.5 = 1.25", "1.25 + 1 = 2.25", "round(2.25) = 2"});
  CHECK_EQ(steps("tflite"),
           Names{"(0.5 × 1) / 2 = 0.25", "floor(log2(0.25)) + 1 = -1",
                 "round(0.25 × 2^(31 − (-1))) = 1073741824", "round(1 × (1 / (0.5 × 1))) = 2",
                 "3 + 2 = 5", "round(5 × 1073741824 / 2^31) = 3", "3 / 2^1 = 1.5", "round(1.5) = 2",
                 "2 + 1 = 3"});
}

TEST_CASE("a fixed-point step shows where a limit takes over") {
  const auto steps = [](std::int32_t sum, double scale) {
    return explain_requantize({{1}, {sum}}, {.weight_scale = scale, .rule = like("tflite")}, 0);
  };
  CHECK_EQ(step_of(steps(1000, 1e-12), "fixed_point").worked, "0");
  CHECK_EQ(step_of(steps(INT32_MAX, 3), "limit").result.value, 1 << 28);
  CHECK_EQ(step_of(steps(INT32_MAX, 3), "high_product").result.value, 3 << 28);
}

TEST_CASE("the rules that give a number are listed") {
  Context context;
  const auto matches = [&](float value, double scale, double code) {
    return matches_of(
        diagnose_quantize(context, row({value}), Params({.scale = scale}), seen({code})));
  };
  CHECK(contains(matches(2.25F, 0.3, 8), "pytorch"));
  CHECK_FALSE(contains(matches(2.25F, 0.3, 8), "onnxruntime"));
  CHECK(contains(matches(2.25F, 0.3, 7), "onnxruntime"));
  CHECK_FALSE(contains(matches(2.25F, 0.3, 7), "pytorch"));
  CHECK_EQ(matches(0.075F, 0.03, 2), Names{"pytorch-decomposed"});
}

TEST_CASE("both switches are tried, and refusing rules are skipped") {
  Context context;
  const QuantizedTensor input = tensor_of({.zero_point = 144}, {1, 2}, {255, 255});
  const LayerOptions options{.weight = tensor_of({.dtype = DType::int8}, {1, 2}, {114, 113}),
                             .input = input.params()};
  const Diagnosis saturated = diagnose_layer(context, options, {}, input, seen({79}));
  CHECK(contains(matches_of(saturated), "fbgemm+saturate"));
  CHECK_FALSE(contains(matches_of(saturated), "qnnpack+saturate"));
  CHECK_EQ(saturated.refusals.at(0).like, "tflite");

  // A tie that fusing decides; both codes were derived in exact fractions.
  const RequantizeOptions tenths{.input_scale = 0.1F,
                                 .weight_scale = 0.1F,
                                 .bias = {0.03F},
                                 .output = Params({.scale = 0.1F})};
  CHECK(
      contains(matches_of(diagnose_requantize(context, {{1}, {2}}, tenths, seen({0}))), "fbgemm"));
  CHECK(contains(matches_of(diagnose_requantize(context, {{1}, {2}}, tenths, seen({1}))),
                 "fbgemm+unfused"));
}

TEST_CASE("the usual slips are recognised") {
  Context context;
  const Params params({.dtype = DType::int8, .scale = 0.5, .zero_point = 1});
  const auto slips = [&](Floats values, std::vector<double> codes) {
    return slips_of(
        diagnose_quantize(context, row(std::move(values)), params, seen(std::move(codes))));
  };
  CHECK_EQ(slips({4, 6, 8}, {3, 4, 5}), Names{"multiply-by-scale"});
  CHECK_EQ(slips({4, 6, 8}, {7, 11, 15}), Names{"subtract-zero-point"});
  CHECK_EQ(slips({4, 6, 8}, {8, 12, 16}), Names{"no-zero-point"});
  CHECK_EQ(slips({4.4F, -4.4F}, {9, -7}), Names{"truncate"});
  CHECK_EQ(slips({100}, {-55}), Names{"wrap"});
  const Params lowest({.dtype = DType::int8, .scale = 1 / 66.933334, .zero_point = -128});
  CHECK_EQ(slips_of(diagnose_quantize(context, row({3.4501F}), lowest, seen({-1}))),
           Names{"clamp-first"});
  const QuantizedTensor nine(params, {1}, Codes{9});
  CHECK_EQ(slips_of(diagnose_dequantize(context, nine, seen({4.5}))), Names{"zero-point-left-in"});
  CHECK_EQ(slips_of(diagnose_dequantize(context, nine, seen({5.5}))),
           Names{"zero-point-after-scale"});
  CHECK_EQ(slips({4, 6, 8}, {9, 13, 17}), Names{});
  CHECK_EQ(slips_of(diagnose_requantize(context, {{1}, {10000}}, {.output = Params({.scale = 0.2})},
                                        seen({80}))),
           Names{"wrap"});

  const QuantizedTensor input = tensor_of({.zero_point = 10}, {1, 2}, {11, 12});
  const LayerOptions layer{.weight = tensor_of({.dtype = DType::int8}, {1, 2}, {1, 2}),
                           .input = input.params()};
  CHECK_EQ(slips_of(diagnose_layer(context, layer, {}, input, seen({35}))),
           Names{"no-input-zero-point"});
  const QuantizedTensor column = tensor_of({.dtype = DType::int8}, {2, 1}, {1, 2});
  CHECK_EQ(slips_of(diagnose_matmul(context, input, column, seen({35}))),
           Names{"no-input-zero-point"});
}

TEST_CASE("without a match, the closest rule and the step where it parts are named") {
  Context context;
  const auto diagnose = [&](std::vector<double> codes) {
    return diagnose_quantize(context, row({2.25F, 3.1F}), Params({.scale = 0.3}),
                             seen(std::move(codes)));
  };
  const Diagnosis rounded_up = diagnose({7, 11});
  CHECK(rounded_up.summary.starts_with(
      "No rule reproduces this. The closest is onnxruntime, which differs in 1 of 2"));
  CHECK_EQ(parting_of(rounded_up), "round");
  CHECK_EQ(parting_of(diagnose({13, 15})), "shift");
  CHECK_EQ(parting_of(diagnose({8, 300})), "clamp");
  CHECK_EQ(parting_of(diagnose({8, 40})), "scale");
  CHECK_REFUSED("the expected result has shape [1], but the result has shape [2]", diagnose({8}));
}

}  // namespace
}  // namespace zeropoint::test
