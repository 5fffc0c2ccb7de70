#include <zeropoint/quantize.hpp>

#include "affine/checks.hpp"
#include "affine/choose_params.hpp"
#include "base/context_state.hpp"

namespace zeropoint {
using namespace affine;

DynamicChoice affine::choose_dynamic_params(Context& context, std::span<const float> values,
                                            const Shape& shape, const DynamicOptions& options) {
  check_size(values.size(), shape, "the data");
  if (bits_of(options.dtype) != 8) {
    fail("dynamic quantization to ", options.dtype, " does not exist: it gives uint8 or int8");
  }
  kernels::Extremes extremes =
      state_of(context).kernel.elementwise->extremes(values.data(), values.size());
  if (!extremes.all_finite) {
    check_finite(values, shape, "dynamic quantization");
  }
  if (values.empty()) {
    extremes = {0, 0, true};
  }
  const bool reduces = options.reduce_range && options.rule.dynamic.heeds_reduce_range;
  ParamsOptions chosen{.dtype = options.dtype, .reduce_range = reduces};
  const ParamsFormula formula = options.rule.dynamic.formula;
  const Target target{.range = Params(chosen).quant_range(),
                      .formula = formula,
                      .eps = formula == ParamsFormula::observer ? options.rule.calibration.eps : 0,
                      .symmetric = false,
                      .symmetric_zero_point = 0,
                      .float_zero_point = false};
  const Choice choice = choose_params(extremes.min, extremes.max, target);
  chosen.scale = choice.scale;
  chosen.zero_point = choice.zero_point;
  return {extremes.min, extremes.max, target, choice, Params(std::move(chosen))};
}

QuantizedTensor affine::quantize_dynamic_input(Context& context, std::span<const float> values,
                                               const Shape& shape, const Params& params,
                                               Rule rule) {
  QuantizedTensor codes(params, shape);
  rule.quantize = rule.dynamic.input;
  quantize(context, values, shape, params, codes.codes(), rule);
  if (rule.dynamic.block_ties) {
    rule.quantize.ties = *rule.dynamic.block_ties;
    const Shape blocks = {shape[1] / 8 * 8};
    for (std::size_t start = 0; start < values.size(); start += shape[1]) {
      quantize(context, values.subspan(start, blocks[0]), blocks, params,
               codes.codes().subspan(start, blocks[0]), rule);
    }
  }
  return codes;
}

QuantizedTensor dynamic_quantize(Context& context, const Tensor<float>& tensor,
                                 const DynamicOptions& options) {
  const DynamicChoice chosen = choose_dynamic_params(context, tensor.values, tensor.shape, options);
  return quantize(context, tensor, chosen.params, options.rule);
}

}  // namespace zeropoint
