#include <zeropoint/explain.hpp>

#include "explain/search.hpp"

namespace zeropoint {
using namespace explain;

namespace {

template <class ParamsFor>
Diagnosis diagnose_codes(Context& context, const Tensor<float>& tensor,
                         const Tensor<double>& expected, const ParamsFor& params_for) {
  const auto attempt = [&](const Rule& rule, bool /*saturate_pairs*/, std::vector<double>& values) {
    const Params params = params_for(rule);
    widen(quantize(context, tensor, params, rule).codes(), values);
    return Outcome{.shape = tensor.shape,
                   .explain =
                       [&tensor, params, rule](std::size_t flat) {
                         return explain_quantize(tensor.values[flat], params, rule,
                                                 params.group_of(tensor.shape, flat));
                       },
                   .slip =
                       [&tensor, params, rule](SlipKind kind, std::size_t flat) {
                         return apply_slip(kind, tensor.values[flat], params, rule,
                                           params.group_of(tensor.shape, flat));
                       }};
  };
  return search_rules({attempt}, expected);
}

}  // namespace

Diagnosis diagnose_quantize(Context& context, const Tensor<float>& tensor, const Params& params,
                            const Tensor<double>& expected) {
  return diagnose_codes(context, tensor, expected, [&](const Rule&) { return params; });
}

Diagnosis diagnose_quantize(Context& context, const Tensor<float>& tensor,
                            const CalibrationOptions& options, const Tensor<double>& expected) {
  return diagnose_codes(context, tensor, expected, [&](const Rule& rule) {
    CalibrationOptions own = options;
    own.rule = rule;
    return calibrate(context, tensor, own);
  });
}

Diagnosis diagnose_quantize(Context& context, const Tensor<float>& tensor,
                            const DynamicOptions& options, const Tensor<double>& expected) {
  return diagnose_codes(context, tensor, expected, [&](const Rule& rule) {
    return dynamic_quantize(context, tensor, {options.dtype, options.reduce_range, rule}).params();
  });
}

Diagnosis diagnose_dequantize(Context& context, const QuantizedTensor& tensor,
                              const Tensor<double>& expected) {
  const Params& params = tensor.params();
  const auto slip = [&](SlipKind kind, std::size_t flat) -> std::optional<Slipped> {
    if (kind != SlipKind::zero_point_left_in && kind != SlipKind::zero_point_after_scale) {
      return std::nullopt;
    }
    const std::size_t group = params.group_of(tensor.shape(), flat);
    const double added = kind == SlipKind::zero_point_after_scale ? params.zero_points()[group] : 0;
    // By hand it is done in double precision; in a framework, in float32.
    const auto by_hand = static_cast<float>(tensor.code(flat) * params.scales()[group] + added);
    const float in_float32 =
        static_cast<float>(tensor.code(flat)) * static_cast<float>(params.scales()[group]) +
        static_cast<float>(added);
    return Slipped{by_hand, in_float32};
  };
  std::vector<float> reals(tensor.size());
  const auto attempt = [&](const Rule& rule, bool /*saturate_pairs*/, std::vector<double>& values) {
    dequantize(context, tensor.codes(), tensor.shape(), params, reals, rule);
    values.assign(reals.begin(), reals.end());
    const auto explain = [&, rule](std::size_t flat) {
      return explain_dequantize(tensor.code(flat), params, rule,
                                params.group_of(tensor.shape(), flat));
    };
    return Outcome{tensor.shape(), explain, slip};
  };
  return search_rules({.attempt = attempt, .is_real = true}, expected);
}

}  // namespace zeropoint
