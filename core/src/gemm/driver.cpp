#include "gemm/driver.hpp"

#include <algorithm>

#include "base/context_state.hpp"
#include "base/message.hpp"
#include "base/sizes.hpp"
#include "gemm/packing.hpp"

namespace zeropoint::gemm {
namespace {

/// A block of input stays in the second-level cache while every panel passes by it.
constexpr std::size_t kBlockBytes = std::size_t{128} << 10;
constexpr std::size_t kMostBlockRows = 384;
/// Less than this many products is not worth handing to another thread.
constexpr double kLeastProductsPerThread = 1 << 19;

/// How the work is cut into tasks: blocks of rows by slices of columns.
struct Plan {
  const kernels::GemmPath* path;
  std::size_t packed_stride;
  std::size_t block_rows;
  std::size_t blocks;
  std::size_t slice_columns;
  std::size_t slices;
};

Plan make_plan(std::size_t rows, const PackedWeights::State& weights, std::size_t workers) {
  const kernels::GemmMethod& method = *weights.method;
  Plan plan{};
  const bool has_many_rows = method.many_rows_path != nullptr && rows >= method.many_rows;
  plan.path = has_many_rows ? method.many_rows_path : &method.path;
  plan.packed_stride = weights.groups * method.group * plan.path->input_bytes;

  const double products = static_cast<double>(rows) * static_cast<double>(weights.depth) *
                          static_cast<double>(weights.columns);
  const auto threads = static_cast<std::size_t>(
      std::clamp(products / kLeastProductsPerThread, 1.0, static_cast<double>(workers)));

  const std::size_t tile_rows = plan.path->tile_rows;
  const std::size_t fitting_rows =
      std::min(kBlockBytes / std::max<std::size_t>(plan.packed_stride, 1), kMostBlockRows);
  const std::size_t tiles = divide_up(rows, tile_rows);
  std::size_t blocks =
      divide_up(tiles, divide_up(std::max<std::size_t>(fitting_rows, 1), tile_rows));
  const std::size_t panels = divide_up(weights.columns, method.panel_columns);
  // Threads share columns only where rows are too few, since each then packs the same input.
  const bool shares_columns = blocks < threads && panels >= threads;
  if (!shares_columns) {
    blocks = round_up(blocks, threads);
  }
  plan.block_rows = divide_up(tiles, blocks) * tile_rows;
  plan.blocks = divide_up(rows, plan.block_rows);
  plan.slice_columns = divide_up(panels, shares_columns ? threads : 1) * method.panel_columns;
  plan.slices = divide_up(weights.columns, plan.slice_columns);
  return plan;
}

/// Σ a for each row, with a as the kernel sees it: the stored code plus `moved_by`.
template <class Code>
void sum_rows(const Code* codes, std::size_t rows, std::size_t depth, std::int32_t moved_by,
              std::int32_t* sums) {
  for (std::size_t row = 0; row < rows; ++row) {
    auto sum = static_cast<std::uint32_t>(moved_by) * static_cast<std::uint32_t>(depth);
    for (std::size_t k = 0; k < depth; ++k) {
      sum += static_cast<std::uint32_t>(codes[row * depth + k]);
    }
    sums[row] = static_cast<std::int32_t>(sum);
  }
}

void check_call(const Context& context, const GemmInput& input,
                const PackedWeights::State& weights) {
  if (weights.kernel != &state_of(context).kernel) {
    fail("the weights were packed for the kernel ", weights.kernel->name, ", but the context runs ",
         context.kernel(), ": pack them again");
  }
  const std::int64_t reach =
      weights.greatest_magnitude * input_reach(input.codes.storage(), input.zero_point);
  if (reach > INT32_MAX) {
    fail("K = ", weights.depth, " could overflow int32: a sum over these weights can reach ", reach,
         " in size, and the limit is ", INT32_MAX, ". Split K, and add the parts in 64 bits");
  }
}

}  // namespace

const kernels::Rescale& keep_accumulators() {
  static constexpr kernels::Rescale kKeep = [] {
    kernels::Rescale rescale{};
    rescale.kind = kernels::RescaleKind::accumulators;
    rescale.output_bytes = sizeof(std::int32_t);
    return rescale;
  }();
  return kKeep;
}

std::int64_t input_reach(DType storage, std::int32_t zero_point) {
  const Range range = range_of(storage);
  return std::max(range.max - zero_point, zero_point - range.min);
}

void run_gemm(Context& context, const GemmInput& input, const PackedWeights& packed_weights,
              const kernels::Rescale& rescale, std::size_t first_column, void* output) {
  const PackedWeights::State& weights = state_of(packed_weights);
  check_call(context, input, weights);
  if (input.rows == 0 || weights.columns == 0) {
    return;
  }
  Context::State& state = state_of(context);
  const kernels::GemmMethod& method = *weights.method;
  const Plan plan = make_plan(input.rows, weights, state.pool.workers());

  // Flipping the top bit turns int8 into uint8 or back, and moves the zero point by 128.
  const bool is_signed = input.codes.storage() == DType::int8;
  const std::int32_t moved_by = is_signed == method.signed_input ? 0 : (is_signed ? 128 : -128);
  const bool in_place =
      plan.path->reads_in_place && moved_by == 0 && weights.depth % method.group == 0;
  const bool needs_row_sums = !weights.zero_points.empty();
  const std::size_t output_stride = weights.columns * rescale.output_bytes;

  state.pool.run(plan.blocks * plan.slices, [&](std::size_t task, std::size_t worker) {
    Scratch& scratch = state.scratch[worker];
    const std::size_t first_row = task / plan.slices * plan.block_rows;
    const auto* codes =
        static_cast<const std::uint8_t*>(input.codes.data()) + first_row * weights.depth;
    kernels::Rows rows{codes, weights.depth, std::min(plan.block_rows, input.rows - first_row)};

    std::int32_t* row_sums = nullptr;
    if (needs_row_sums) {
      row_sums = scratch.row_sums.reserve<std::int32_t>(plan.block_rows);
      if (is_signed) {
        sum_rows(reinterpret_cast<const std::int8_t*>(codes), rows.count, weights.depth, moved_by,
                 row_sums);
      } else {
        sum_rows(codes, rows.count, weights.depth, moved_by, row_sums);
      }
    }
    if (!in_place) {
      auto* packed =
          scratch.packed_input.reserve<std::uint8_t>(plan.block_rows * plan.packed_stride);
      plan.path->pack(rows, weights.depth, moved_by != 0 ? 0x80 : 0, plan.packed_stride, packed);
      rows = {packed, plan.packed_stride, rows.count};
    }

    const std::size_t begin = task % plan.slices * plan.slice_columns;
    const std::size_t end = std::min(weights.columns, begin + plan.slice_columns);
    for (std::size_t column = begin; column < end; column += method.panel_columns) {
      const kernels::Destination destination{
          .terms = {.input_zero_point = input.zero_point + moved_by,
                    .column_sums = weights.column_sums.data() + column,
                    .weight_zero_points = needs_row_sums ? &weights.zero_points[column] : nullptr,
                    .row_sums = row_sums},
          .rescale = &rescale,
          .first_column = first_column + column,
          .columns = std::min(method.panel_columns, end - column),
          .data = static_cast<std::uint8_t*>(output) + first_row * output_stride +
                  column * rescale.output_bytes,
          .stride = output_stride};
      kernels::Panel panel = weights.panel(column);
      if (panel.upcoming_bytes == 0) {
        const std::size_t rows_left = input.rows - first_row - rows.count;
        panel.upcoming = codes + rows.count * weights.depth;
        panel.upcoming_bytes = std::min(plan.block_rows, rows_left) * weights.depth;
      }
      plan.path->multiply(rows, panel, destination);
    }
  });
}

}  // namespace zeropoint::gemm
