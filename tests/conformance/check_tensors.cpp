#include <algorithm>
#include <cmath>

#include "conformance/case_reader.hpp"

namespace zeropoint::conformance {
namespace {

CalibrationOptions calibration_of(const Json& test) {
  const Json& given = test.at("options");
  CalibrationOptions options{.dtype = parse_dtype(given.at("dtype").get<std::string>()),
                             .symmetric = given.at("symmetric"),
                             .reduce_range = given.at("reduce_range"),
                             .float_zero_point = given.value("float_zero_point", false),
                             .method = parse_method(given.at("method").get<std::string>()),
                             .averaging_constant = given.value("averaging_constant", 0.01),
                             .rule = rule_of(test)};
  if (given.contains("axis")) {
    options.axis = given.at("axis").get<int>();
  }
  if (given.contains("quant_min")) {
    options.quant_min = given.at("quant_min").get<std::int64_t>();
    options.quant_max = given.at("quant_max").get<std::int64_t>();
  }
  if (given.contains("eps")) {
    options.eps = given.at("eps").get<double>();
  }
  return options;
}

Params observed(Context& context, const std::vector<Tensor<float>>& batches, const Json& test) {
  Observer observer(calibration_of(test));
  for (const Tensor<float>& batch : batches) {
    observer.observe(context, batch);
  }
  return observer.params();
}

/// Written out here, so that the comparison does not lean on the code under test.
double squared_error(const std::vector<Tensor<float>>& batches, double scale, double zero_point,
                     Range range) {
  double sum = 0;
  for (const Tensor<float>& batch : batches) {
    for (const float value : batch.values) {
      const double code =
          std::clamp<double>(std::nearbyint(value / scale) + zero_point, range.min, range.max);
      sum += std::pow((code - zero_point) * scale - value, 2);
    }
  }
  return sum;
}

void check_histogram(const Json& test, Check& check) {
  const std::vector<Tensor<float>> batches = batches_of(test.at("batches"));
  const Params ours = observed(check.context(), batches, test);
  const Json& theirs = test.at("expected");
  const Range range = ours.quant_range();
  check.error_ratio(
      squared_error(batches, ours.scale(), ours.zero_point(), range) /
          squared_error(batches, theirs.at("scale").at(0), theirs.at("zero_point").at(0), range),
      1.01);
}

void check_quantize(const Json& test, Check& check) {
  const QuantizedTensor codes = quantize(check.context(), floats_of(test.at("input")),
                                         params_of(test.at("params")), rule_of(test));
  check.codes(codes.to_vector(), test.at("expected"));
  if (test.contains("packed")) {
    const std::vector<std::uint8_t> packed = pack_codes(codes);
    check.codes({packed.begin(), packed.end()}, test.at("packed"));
  }
}

}  // namespace

bool check_tensor_case(const std::string& op, const Json& test, Check& check) {
  Context& context = check.context();
  const Json& expected = test.at("expected");
  const Rule rule = rule_of(test);
  if (op == "quantize") {
    check_quantize(test, check);
  } else if (op == "dequantize") {
    check.floats(dequantize(context, quantized_of(test.at("input")), rule).values, expected);
  } else if (op == "fake_quantize") {
    const Params params = params_of(test.at("params"));
    check.floats(fake_quantize(context, floats_of(test.at("input")), params, rule).values,
                 expected);
  } else if (op == "multiply") {
    check.tensor(multiply(quantized_of(test.at("input")), test.at("constant")), expected);
  } else if (op == "dynamic_quantize") {
    const DynamicOptions options{parse_dtype(test.at("dtype").get<std::string>()),
                                 test.at("reduce_range"), rule};
    check.tensor(dynamic_quantize(context, floats_of(test.at("input")), options), expected);
  } else if (op == "calibrate") {
    check.params(observed(context, batches_of(test.at("batches")), test), expected);
  } else if (op == "histogram") {
    check_histogram(test, check);
  } else {
    return false;
  }
  return true;
}

}  // namespace zeropoint::conformance
