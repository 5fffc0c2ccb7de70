#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "conformance/suite.hpp"

namespace zeropoint::conformance {

using Json = nlohmann::json;

Tensor<float> floats_of(const Json& tensor);
std::vector<Tensor<float>> batches_of(const Json& list);
Params params_of(const Json& params);
QuantizedTensor quantized_of(const Json& tensor);
Rule rule_of(const Json& test);
ConvGeometry geometry_of(const Json& layer);

/// Counts results against expected ones, exactly: floats by their bits.
class Check {
 public:
  Check(Context& context, Tally& tally) : context_(context), tally_(tally) {}

  Context& context() { return context_; }

  void codes(const std::vector<std::int32_t>& actual, const Json& expected);
  void floats(const std::vector<float>& actual, const Json& expected);
  void params(const Params& actual, const Json& expected);
  void tensor(const QuantizedTensor& actual, const Json& expected);
  void number(double actual, double expected);
  void error_ratio(double ratio, double limit);
  void mismatch(const std::string& description);

 private:
  template <class T>
  void all(const std::vector<T>& actual, const std::vector<T>& expected);

  Context& context_;
  Tally& tally_;
};

// Each returns false for an operation that is not its own.
bool check_tensor_case(const std::string& op, const Json& test, Check& check);
bool check_layer_case(const std::string& op, const Json& test, Check& check);

}  // namespace zeropoint::conformance
