#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "gemm/reference_sum.hpp"
#include "model/audit/findings.hpp"
#include "model/run/layer_parts.hpp"
#include "ops/layer_weights.hpp"

namespace zeropoint::model::audit {
namespace {

/// 255 × 128 is the last multiple of 255 that 16 bits hold.
constexpr std::int32_t kSafePairSum = 128;
/// A channel is narrow if its codes span less than this share of the dtype.
constexpr std::int32_t kNarrowShare = 8;

/// Counts within runs of this length, each of which starts a new pair.
std::size_t count_unsafe(const std::vector<std::int32_t>& weights, std::size_t run,
                         std::int32_t to_signed) {
  std::size_t unsafe = 0;
  for (std::size_t start = 0; start < weights.size(); start += run) {
    for (std::size_t i = start; i + 1 < start + run; i += 2) {
      unsafe += std::abs(weights[i] + weights[i + 1] + 2 * to_signed) > kSafePairSum ? 1 : 0;
    }
  }
  return unsafe;
}

struct SumRange {
  std::int64_t least;
  std::int64_t greatest;
};

/// Over all inputs; and over all zero points too, if the input's is unknown.
SumRange sum_range(const gemm::SumOperands& channel, const ActivationRecord& input, DType dtype) {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  for (const std::int32_t code : channel.weights) {
    const std::int32_t weight = code - channel.weight_zero_point;
    (weight > 0 ? positive : negative) += std::abs(weight);
  }
  const Range range = range_of(dtype);
  if (!input.zero_point || !(*input.zero_point >= range.min && *input.zero_point <= range.max)) {
    const std::int64_t reach = (std::int64_t{range.max} - range.min) * std::max(positive, negative);
    return {-reach, reach};
  }
  const std::int64_t above = range.max - static_cast<std::int64_t>(*input.zero_point);
  const std::int64_t below = static_cast<std::int64_t>(*input.zero_point) - range.min;
  return {-(above * negative + below * positive), above * positive + below * negative};
}

/// Each channel's bias in units of the sum. Unset if that takes a scale that nobody knows.
std::optional<std::vector<double>> bias_codes(const run::Bias& bias, const Params& weight,
                                              std::optional<double> input_scale) {
  if (bias.real.empty()) {
    return std::vector<double>(bias.integer.begin(), bias.integer.end());
  }
  if (!input_scale) {
    return std::nullopt;
  }
  std::vector<double> codes;
  for (const float value : bias.real) {
    const double scale = weight.scales()[std::min(codes.size(), weight.scales().size() - 1)];
    codes.push_back(std::nearbyint(value / (*input_scale * scale)));
  }
  return codes;
}

bool can_be_examined(const Model& model, const ModelLayer& layer) {
  if (!run::is_runnable(layer)) {
    return false;
  }
  const ModelTensor& weight = model.description().tensors[layer.weight.value_or(0)];
  if (!weight.params) {
    return weight.dtype == "int8" || weight.dtype == "uint8";
  }
  return bits_of(weight.params->dtype()) <= 8 && weight.params->block_size() == 0;
}

}  // namespace

std::optional<LayerFacts> examine_layer(const Model& model, const ModelLayer& layer,
                                        std::optional<double> least_scale) {
  if (!can_be_examined(model, layer)) {
    return std::nullopt;
  }
  const QuantizedTensor weight = run::weight_of(model, layer);
  const Shape& shape = weight.shape();
  if (weight.size() == 0 || weight.params().axis().value_or(0) != 0) {
    return std::nullopt;
  }
  const Range whole = range_of(weight.params().dtype());
  LayerFacts facts{.record = &layer,
                   .weight_dtype = weight.params().dtype(),
                   .weight_codes = {whole.max, whole.min},
                   .is_per_channel = !weight.params().is_per_tensor(),
                   .is_depthwise = run::is_convolution(layer) && shape[1] == 1 &&
                                   layer.window.groups.value_or(shape[0]) == shape[0]};
  LayerAudit& audit = facts.audit;
  audit.name = layer.name;

  // Only a layer that requantizes ever turns its bias into an integer.
  const run::Bias bias =
      layer.form == LayerForm::requantized ? run::bias_of(model, layer) : run::Bias{};
  const auto biases =
      bias_codes(bias, weight.params(), layer.input.scale ? layer.input.scale : least_scale);
  audit.assumes_input_scale = biases && !bias.real.empty() && !layer.input.scale;
  std::vector<std::size_t> bias_overflows;

  // fbgemm takes int8 weights, so unsigned ones are counted as they would be once ported.
  const std::int32_t to_signed = facts.weight_dtype == DType::uint8 ? INT8_MIN : 0;
  gemm::SumOperands channel;
  for (std::size_t index = 0; index < shape[0]; ++index) {
    ops::gather_weights(weight, index, channel);
    audit.pairs += channel.weights.size() / 2;
    audit.unsafe_pairs += count_unsafe(channel.weights, channel.weights.size(), to_signed);
    audit.unsafe_pairs_onednn += count_unsafe(channel.weights, shape[1], to_signed);

    const auto [least, greatest] =
        std::minmax_element(channel.weights.begin(), channel.weights.end());
    facts.weight_codes = {std::min(facts.weight_codes.min, *least),
                          std::max(facts.weight_codes.max, *greatest)};
    const std::int32_t span = std::max(*greatest, channel.weight_zero_point) -
                              std::min(*least, channel.weight_zero_point);
    if (span * kNarrowShare < whole.max - whole.min) {
      audit.narrow_channels.push_back(index);
    }

    const SumRange sums = sum_range(channel, layer.input, run::input_dtype_of(model, layer, {}));
    audit.greatest_sum = std::max({audit.greatest_sum, sums.greatest, -sums.least});
    if (sums.least < INT32_MIN || sums.greatest > INT32_MAX) {
      audit.sum_overflows.push_back(index);
    }
    const double code = biases && index < biases->size() ? (*biases)[index] : 0;
    if (code != 0 && !(code + static_cast<double>(sums.least) >= INT32_MIN &&
                       code + static_cast<double>(sums.greatest) <= INT32_MAX)) {
      bias_overflows.push_back(index);
    }
  }
  if (biases) {
    audit.bias_overflows = std::move(bias_overflows);
  }
  return facts;
}

}  // namespace zeropoint::model::audit
