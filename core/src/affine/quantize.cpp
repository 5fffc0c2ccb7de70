#include <algorithm>
#include <utility>
#include <zeropoint/quantize.hpp>

#include "affine/checks.hpp"
#include "affine/modes.hpp"
#include "affine/runs.hpp"

namespace zeropoint {
using namespace affine;

namespace {

Groups checked_groups(std::size_t values, ConstCodeSpan codes, const Shape& shape,
                      const Params& params) {
  params.check_fits(shape);
  check_size(values, shape, "the buffer of values");
  check_size(codes.size(), shape, "the buffer of codes");
  check_storage(codes, params.dtype());
  return {shape, params.axis(), params.block_size()};
}

}  // namespace

kernels::QuantizeMode affine::quantize_mode(const Params& params, const Rule& rule) {
  check_float_zero_point(params.has_float_zero_point(), rule);
  if (params.dtype() == DType::int32 && !rule.quantizes_to_int32) {
    fail("quantizing to int32 does not exist in ", rule.title, ": its codes have at most 16 bits");
  }
  const QuantizeRule& own = quantize_rule(params, rule);
  ZeroPointOrder order = own.order;
  if (order == ZeroPointOrder::after_rounding && params.has_float_zero_point()) {
    order = ZeroPointOrder::before_rounding;
  }
  const bool divide = own.scaling == Scaling::divide;
  if (order == ZeroPointOrder::fused && (divide || !rule.fused)) {
    order = ZeroPointOrder::before_rounding;
  }
  return {.divide = divide,
          .ties = own.ties,
          .order = order,
          .min = params.clamp_range().min,
          .max = params.clamp_range().max,
          .storage = storage_of(params.dtype())};
}

Dequantizing affine::dequantize_kind(const Params& params, const Rule& rule) {
  check_float_zero_point(params.has_float_zero_point(), rule);
  if (params.has_float_zero_point()) {
    return rule.dequantize.float_zero_point;
  }
  const bool per_channel = !params.is_per_tensor() && params.block_size() == 0;
  return per_channel ? rule.dequantize.per_channel : rule.dequantize.per_tensor;
}

void quantize(Context& context, std::span<const float> values, const Shape& shape,
              const Params& params, CodeSpan codes, const Rule& rule) {
  const kernels::QuantizeMode mode = quantize_mode(params, rule);
  const kernels::ElementwiseKernels& kernels = *state_of(context).kernel.elementwise;
  const Scaling scaling = quantize_rule(params, rule).scaling;
  const auto params_of = [&](std::size_t group) {
    return std::pair(quantize_factor(params.scales()[group], scaling),
                     static_cast<float>(params.zero_points()[group]));
  };
  for_each_run<float>(
      state_of(context), checked_groups(values.size(), codes, shape, params), params_of,
      [&](std::size_t offset, std::size_t count, const kernels::RunParams<float>& run) {
        kernels.quantize(values.data() + offset, count, run, mode,
                         codes.visit([=](auto* p) -> void* { return p + offset; }));
      });
}

QuantizedTensor quantize(Context& context, const Tensor<float>& tensor, const Params& params,
                         const Rule& rule) {
  check_size(tensor.values.size(), tensor.shape, "the data");
  QuantizedTensor result(params, tensor.shape);
  quantize(context, tensor.values, tensor.shape, params, result.codes(), rule);
  return result;
}

void dequantize(Context& context, ConstCodeSpan codes, const Shape& shape, const Params& params,
                std::span<float> values, const Rule& rule) {
  const Dequantizing kind = dequantize_kind(params, rule);
  const Groups groups = checked_groups(values.size(), codes, shape, params);
  const kernels::ElementwiseKernels& kernels = *state_of(context).kernel.elementwise;
  const auto codes_from = [&](std::size_t offset) {
    return codes.visit([=](const auto* first) -> const void* { return first + offset; });
  };
  const auto wide_params_of = [&](std::size_t group) {
    return std::pair(dequantize_scale(params.scales()[group], kind),
                     dequantize_zero_point(params, group));
  };

  // For small whole numbers the difference is exact in float32, and the product rounds once anyway.
  const bool is_small = params.dtype() != DType::int32 && !params.has_float_zero_point();
  if (kind == Dequantizing::float32 || (is_small && kind != Dequantizing::double_product)) {
    const auto params_of = [&](std::size_t group) {
      return std::pair<float, float>(wide_params_of(group));
    };
    for_each_run<float>(
        state_of(context), groups, params_of,
        [&](std::size_t offset, std::size_t count, const kernels::RunParams<float>& run) {
          kernels.dequantize(codes_from(offset), codes.storage(), count, run,
                             values.data() + offset);
        });
    return;
  }
  for_each_run<double>(
      state_of(context), groups, wide_params_of,
      [&](std::size_t offset, std::size_t count, const kernels::RunParams<double>& run) {
        kernels.dequantize_wide(codes_from(offset), codes.storage(), count, run, kind,
                                values.data() + offset);
      });
}

Tensor<float> dequantize(Context& context, const QuantizedTensor& tensor, const Rule& rule) {
  Tensor<float> result{tensor.shape(), std::vector<float>(tensor.size())};
  dequantize(context, tensor.codes(), tensor.shape(), tensor.params(), result.values, rule);
  return result;
}

Rule affine::fake_quantization_rule(const Params& params, Rule rule) {
  rule.dequantize.per_channel = rule.dequantize.per_tensor;
  if (params.has_float_zero_point()) {
    rule.quantize.order = ZeroPointOrder::fused;
    rule.dequantize.float_zero_point = Dequantizing::float64;
  }
  return rule;
}

Tensor<float> fake_quantize(Context& context, const Tensor<float>& tensor, const Params& params,
                            const Rule& rule) {
  const Rule own = fake_quantization_rule(params, rule);
  return dequantize(context, quantize(context, tensor, params, own), own);
}

}  // namespace zeropoint
