#include <algorithm>
#include <zeropoint/requantize.hpp>

#include "base/context_state.hpp"
#include "base/message.hpp"
#include "ops/rescale_plan.hpp"

namespace zeropoint {
using namespace ops;

void ops::rescale_sums(Context& context, std::span<const std::int32_t> sums, std::size_t columns,
                       const kernels::Rescale& rescale, void* output) {
  // Kernels read whole vectors of a tile, so the sums pass through one.
  constexpr std::size_t kTileRows = 16;
  constexpr std::size_t kTileColumns = 4 * kernels::kWidestVector;
  alignas(64) std::int32_t tile[kTileRows * kTileColumns] = {};
  const std::size_t rows = sums.empty() ? 0 : sums.size() / columns;
  for (std::size_t row = 0; row < rows; row += kTileRows) {
    const std::size_t height = std::min(kTileRows, rows - row);
    for (std::size_t column = 0; column < columns; column += kTileColumns) {
      const std::size_t width = std::min(kTileColumns, columns - column);
      for (std::size_t i = 0; i < height; ++i) {
        std::copy_n(&sums[(row + i) * columns + column], width, tile + i * kTileColumns);
      }
      const kernels::Destination destination{
          .terms = {},
          .rescale = &rescale,
          .first_column = column,
          .columns = width,
          .data = static_cast<std::uint8_t*>(output) + column * rescale.output_bytes,
          .stride = columns * rescale.output_bytes};
      state_of(context).kernel.elementwise->store_tile({tile, kTileColumns, row, height},
                                                       destination);
    }
  }
}

LayerConstants ops::constants_of(const RequantizeOptions& options, std::size_t columns) {
  const std::vector<double>& scales = options.weight_scale.values;
  return {options.input_scale,
          scales,
          options.per_channel || scales.size() != 1,
          {options.bias, options.integer_bias},
          columns,
          LayerOp::linear,
          options.fixed_point};
}

RescalePlan ops::plan_requantize(const Tensor<std::int32_t>& accumulators,
                                 const RequantizeOptions& options) {
  check_size(accumulators.values.size(), accumulators.shape, "the data");
  const std::size_t columns = last_length(accumulators.shape);
  RescalePlan plan(constants_of(options, columns), options.output, options.relu, options.rule);
  for (std::size_t i = 0; i < accumulators.values.size(); ++i) {
    plan.check_headroom(i % columns, accumulators.values[i], accumulators.values[i]);
  }
  return plan;
}

QuantizedTensor requantize(Context& context, const Tensor<std::int32_t>& accumulators,
                           const RequantizeOptions& options) {
  const RescalePlan plan = plan_requantize(accumulators, options);
  QuantizedTensor result(options.output, accumulators.shape);
  rescale_sums(context, accumulators.values, last_length(accumulators.shape), plan.view(),
               result.codes().data());
  return result;
}

}  // namespace zeropoint
