#include "ops/refusals.hpp"

#include <algorithm>
#include <array>

#include "affine/checks.hpp"
#include "gemm/packing.hpp"
#include "gemm/reference_sum.hpp"

namespace zeropoint::ops {
namespace {

struct TypePair {
  bool OperandTypes::* is_taken;
  DType input;
  DType weights;
};

constexpr std::array<TypePair, 4> kTypePairs = {{
    {&OperandTypes::uint8_by_int8, DType::uint8, DType::int8},
    {&OperandTypes::uint8_by_uint8, DType::uint8, DType::uint8},
    {&OperandTypes::int8_by_int8, DType::int8, DType::int8},
    {&OperandTypes::int8_by_uint8, DType::int8, DType::uint8},
}};

void check_types(DType input, DType weights, const Rule& rule) {
  if (takes_types(rule.layer, input, weights)) {
    return;
  }
  std::string taken;
  for (const TypePair& pair : kTypePairs) {
    if (rule.layer.types.*pair.is_taken) {
      taken += concat(taken.empty() ? "" : " or ", pair.input, " × ", pair.weights);
    }
  }
  fail(input, " input × ", weights, " weights is outside the rule ", rule.name,
       ", whose layers take ", taken);
}

void check_zero_points(const QuantizedTensor& weight, const Rule& rule) {
  const Params& params = weight.params();
  const bool is_convolution = weight.shape().size() == 4;
  const WeightZeroPoints allowed = rule.layer.weight_zero_points;
  const bool must_be_zero =
      allowed == WeightZeroPoints::zero ||
      (allowed == WeightZeroPoints::per_tensor_only &&
       (!params.is_per_tensor() || (is_convolution && storage_of(params.dtype()) == DType::int8)));
  const bool must_be_equal = allowed == WeightZeroPoints::equal_in_convolutions && is_convolution;
  for (const double zero_point : params.zero_points()) {
    if (must_be_zero && zero_point != 0) {
      fail("the weight zero point ", zero_point, " is refused by ", rule.title,
           ": here it must be 0");
    }
    if (must_be_equal && zero_point != params.zero_points().front()) {
      fail("the weight zero points ", params.zero_points().front(), " and ", zero_point,
           " are refused by ", rule.title, ": in a convolution all must be equal");
    }
  }
}

}  // namespace

void check_has_layers(const Rule& rule) {
  if (rule.layer.rescaling == Rescaling::none) {
    fail("integer layers do not exist in ", rule.title, ": name the engine that runs them");
  }
}

void check_operands(DType input, const QuantizedTensor& weight, const Rule& rule) {
  const Params& params = weight.params();
  gemm::check_byte_codes(input, "the input");
  gemm::check_byte_codes(params.dtype(), "the weight");
  affine::check_integer_zero_point(params, "the weight");
  if (params.axis().value_or(0) != 0 || params.block_size() > 0) {
    fail(
        "the weight has parameters that change within an output channel: it may have one set, or "
        "one per output channel (axis 0)");
  }
  check_types(input, params.dtype(), rule);
  check_zero_points(weight, rule);
}

void check_output(DType input, DType output, const Rule& rule) {
  if (storage_of(input) != storage_of(output) && !rule.layer.types.other_output) {
    fail(output, " output from ", input, " input is outside the rule ", rule.name,
         ", whose layers keep the type");
  }
}

void check_saturation(DType input, DType weights, const Rule& rule) {
  if (rule.layer.pairing == Pairing::none) {
    fail("pair saturation does not arise in ", rule.title, ": its sums are always exact");
  }
  gemm::check_saturating_types(input, weights);
}

bool takes_types(const LayerRule& rule, DType input, DType weights) {
  return std::any_of(kTypePairs.begin(), kTypePairs.end(), [&](const TypePair& pair) {
    return rule.types.*pair.is_taken && pair.input == storage_of(input) &&
           pair.weights == storage_of(weights);
  });
}

bool is_symmetric_convolution(const Rule& rule, const Params& weight, std::size_t groups) {
  return rule.symmetric_convolution && groups <= 100 && has_zero_zero_points(weight);
}

LayerRule convolution_rule(const Rule& rule, const Params& weight, std::size_t groups) {
  LayerRule layer = is_symmetric_convolution(rule, weight, groups)
                        ? rule.symmetric_convolution.value_or(rule.layer)
                        : rule.layer;
  if (storage_of(weight.dtype()) == DType::uint8) {
    layer.multiplier = layer.unsigned_convolution_multiplier.value_or(layer.multiplier);
  }
  return layer;
}

bool has_zero_zero_points(const Params& params) {
  const std::span<const double> zero_points = params.zero_points();
  return std::all_of(zero_points.begin(), zero_points.end(), [](double each) { return each == 0; });
}

}  // namespace zeropoint::ops
