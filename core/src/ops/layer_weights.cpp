#include "ops/layer_weights.hpp"

namespace zeropoint::ops {
namespace {

/// Copies one output channel from (channel, row, column) order to (row, column, channel).
template <class Code, class Target>
void copy_channel(const Code* codes, const Shape& shape, std::size_t channel, Target* target) {
  const std::size_t inputs = shape[1];
  const std::size_t taps = shape.size() == 4 ? shape[2] * shape[3] : 1;
  const Code* source = codes + channel * inputs * taps;
  for (std::size_t tap = 0; tap < taps; ++tap) {
    for (std::size_t input = 0; input < inputs; ++input) {
      target[tap * inputs + input] = source[input * taps + tap];
    }
  }
}

std::size_t depth_of(const Shape& shape) {
  return shape.size() == 4 ? shape[1] * shape[2] * shape[3] : shape[1];
}

}  // namespace

LayerWeights::LayerWeights(const Context& context, const QuantizedTensor& weight,
                           std::size_t groups) {
  const Params& params = weight.params();
  const std::size_t depth = depth_of(weight.shape());
  const std::size_t columns = weight.shape()[0] / groups;
  const auto* bytes = static_cast<const std::uint8_t*>(weight.codes().data());
  std::vector<std::uint8_t> matrix(columns * depth);
  for (std::size_t group = 0; group < groups; ++group) {
    for (std::size_t column = 0; column < columns; ++column) {
      copy_channel(bytes, weight.shape(), group * columns + column, matrix.data() + column * depth);
    }
    const std::span<const double> zero_points =
        params.is_per_tensor() ? params.zero_points()
                               : params.zero_points().subspan(group * columns, columns);
    packed_.emplace_back(context, ConstCodeSpan(matrix.data(), matrix.size(), params.dtype()),
                         PackOptions{{columns, depth}, WeightLayout::n_by_k, zero_points});
  }
}

void gather_weights(const QuantizedTensor& weight, std::size_t channel,
                    gemm::SumOperands& operands) {
  operands.weights.resize(depth_of(weight.shape()));
  weight.codes().visit([&](const auto* codes) {
    copy_channel(codes, weight.shape(), channel, operands.weights.data());
  });
  const Params& params = weight.params();
  operands.weight_zero_point =
      static_cast<std::int32_t>(params.zero_points()[params.is_per_tensor() ? 0 : channel]);
}

void gather_row(ConstCodeSpan input, std::size_t depth, std::size_t row, bool saturates,
                gemm::SumOperands& operands) {
  input.visit([&](const auto* codes) {
    operands.inputs.assign(codes + row * depth, codes + (row + 1) * depth);
  });
  operands.paired_runs.assign(saturates ? 1 : 0, {0, depth});
}

}  // namespace zeropoint::ops
