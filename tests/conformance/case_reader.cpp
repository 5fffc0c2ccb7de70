#include "conformance/case_reader.hpp"

#include <algorithm>
#include <cmath>

namespace zeropoint::conformance {

Tensor<float> floats_of(const Json& tensor) {
  Tensor<float> result{tensor.at("shape").get<Shape>()};
  if (!tensor.contains("seed")) {
    result.values = tensor.at("values").get<std::vector<float>>();
    return result;
  }
  // Large tensors are recorded as the seed of this generator, which the recorder shares.
  auto state = tensor.at("seed").get<std::uint32_t>();
  const auto amplitude = tensor.at("amplitude").get<float>();
  result.values.resize(element_count(result.shape));
  for (float& value : result.values) {
    state = state * 1664525U + 1013904223U;
    value = (static_cast<float>(state >> 8) - 0x1p23F) * amplitude / 0x1p23F;
  }
  return result;
}

std::vector<Tensor<float>> batches_of(const Json& list) {
  std::vector<Tensor<float>> batches;
  for (const Json& batch : list) {
    batches.push_back(floats_of(batch));
  }
  return batches;
}

Params params_of(const Json& params) {
  ParamsOptions options{.dtype = parse_dtype(params.at("dtype").get<std::string>()),
                        .scale = params.at("scale").get<std::vector<double>>(),
                        .zero_point = params.at("zero_point").get<std::vector<double>>(),
                        .block_size = params.value("block_size", std::size_t{0}),
                        .float_zero_point = params.value("float_zero_point", false)};
  if (params.contains("axis")) {
    options.axis = params.at("axis").get<int>();
  }
  if (params.contains("quant_min")) {
    options.quant_min = params.at("quant_min").get<std::int64_t>();
    options.quant_max = params.at("quant_max").get<std::int64_t>();
  }
  return Params(std::move(options));
}

QuantizedTensor quantized_of(const Json& tensor) {
  return {params_of(tensor.at("params")), tensor.at("shape").get<Shape>(),
          tensor.at("values").get<std::vector<std::int32_t>>()};
}

Rule rule_of(const Json& test) {
  // The recorder notes where the x86 engine handed a convolution to oneDNN.
  return like(test.contains("conv_like") ? "x86-vnni" : test.at("like").get<std::string>());
}

ConvGeometry geometry_of(const Json& layer) {
  ConvGeometry geometry;
  geometry.stride = layer.value("stride", geometry.stride);
  geometry.padding = layer.value("padding", geometry.padding);
  geometry.dilation = layer.value("dilation", geometry.dilation);
  geometry.groups = layer.value("groups", geometry.groups);
  return geometry;
}

void Check::mismatch(const std::string& description) {
  if (tally_.mismatches++ == 0) {
    tally_.first_mismatch = "case " + std::to_string(tally_.cases) + " on " +
                            std::string(context_.kernel()) + ": " + description;
  }
}

void Check::number(double actual, double expected) {
  ++tally_.compared;
  if (actual != expected || std::signbit(actual) != std::signbit(expected)) {
    mismatch("got " + format_number(actual) + ", expected " + format_number(expected));
  }
}

void Check::error_ratio(double ratio, double limit) {
  ++tally_.compared;
  tally_.worst_error_ratio = std::max(tally_.worst_error_ratio, ratio);
  if (!(ratio <= limit)) {
    mismatch("the squared error is " + format_number(ratio) + " times the framework's");
  }
}

template <class T>
void Check::all(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) {
    mismatch("got " + std::to_string(actual.size()) + " values, expected " +
             std::to_string(expected.size()));
    return;
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    number(actual[i], expected[i]);
  }
}

void Check::codes(const std::vector<std::int32_t>& actual, const Json& expected) {
  all(actual, expected.get<std::vector<std::int32_t>>());
}

void Check::floats(const std::vector<float>& actual, const Json& expected) {
  all(actual, expected.get<std::vector<float>>());
}

void Check::params(const Params& actual, const Json& expected) {
  const ParamsOptions options = actual.options();
  all(options.scale.values, expected.at("scale").get<std::vector<double>>());
  auto zero_points = expected.at("zero_point").get<std::vector<double>>();
  for (double& zero_point : zero_points) {
    // A float zero point is a float32, recorded in its shortest digits; and Params has no −0.
    zero_point =
        (actual.has_float_zero_point() ? static_cast<float>(zero_point) : zero_point) + 0.0;
  }
  all(options.zero_point.values, zero_points);
}

void Check::tensor(const QuantizedTensor& actual, const Json& expected) {
  codes(actual.to_vector(), expected.at("values"));
  params(actual.params(), expected.at("params"));
}

}  // namespace zeropoint::conformance
