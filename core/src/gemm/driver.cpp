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

/// Σ a for each row, with a as the kernel sees it: the flipped byte, less 128 where it is signed.
void sum_rows(const kernels::Pieces& pieces, bool is_signed, bool is_seen_signed,
              std::int32_t* sums) {
  const std::uint8_t flip = is_signed ? 0x80 : 0;
  const auto depth = static_cast<std::uint32_t>(pieces.per_row * pieces.length);
  for (std::size_t row = 0; row < pieces.rows; ++row) {
    std::uint32_t sum = is_seen_signed ? -128U * depth : 0;
    for (std::size_t piece = 0; piece < pieces.per_row; ++piece) {
      const std::uint8_t* const codes = pieces.starts[row * pieces.per_row + piece];
      for (std::size_t k = 0; k < pieces.length; ++k) {
        sum += static_cast<std::uint8_t>(codes[k] ^ flip);
      }
    }
    sums[row] = static_cast<std::int32_t>(sum);
  }
}

kernels::Pieces pieces_of(const kernels::Rows& rows, Scratch& scratch) {
  auto* const starts = scratch.places.reserve<const std::uint8_t*>(rows.count);
  for (std::size_t row = 0; row < rows.count; ++row) {
    starts[row] = rows.data + row * rows.stride;
  }
  return {starts, rows.count, 1, rows.stride};
}

void check_call(const Context& context, const GemmInput& input,
                const PackedWeights::State& weights) {
  check_packed_for(*weights.kernel, context);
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

const kernels::GemmMethod* saturating_method(const Context& context, std::size_t depth,
                                             std::int64_t spare) {
  // A term is at most 255 × 255, and a pair loses less than 2^15.
  constexpr double kMostPerTerm = 255 * 255 + (1 << 14);
  const kernels::LayerKernels* const layers = state_of(context).kernel.layers;
  const bool fits =
      static_cast<double>(depth) * kMostPerTerm + static_cast<double>(spare) <= INT32_MAX;
  return layers != nullptr && fits ? layers->saturating_gemm : nullptr;
}

void run_gemm(Context& context, const GemmInput& input, const PackedWeights::State& weights,
              const GemmOutput& output) {
  const kernels::Rescale& rescale = output.rescale;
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
  const bool in_place = input.scattered == nullptr && plan.path->reads_in_place && moved_by == 0 &&
                        weights.depth % method.group == 0;
  const bool needs_row_sums = !weights.zero_points.empty();
  const std::size_t output_stride = output.columns * rescale.output_bytes;

  state.pool.run(plan.blocks * plan.slices, [&](std::size_t task, std::size_t worker) {
    Scratch& scratch = state.scratch[worker];
    const std::size_t first_row = task / plan.slices * plan.block_rows;
    const std::uint8_t* const codes =
        input.scattered != nullptr
            ? nullptr
            : static_cast<const std::uint8_t*>(input.codes.data()) + first_row * weights.depth;
    kernels::Rows rows{codes, weights.depth, std::min(plan.block_rows, input.rows - first_row)};
    const kernels::Pieces pieces = input.scattered != nullptr
                                       ? input.scattered->locate(first_row, rows.count, scratch)
                                   : needs_row_sums || !in_place ? pieces_of(rows, scratch)
                                                                 : kernels::Pieces{};

    std::int32_t* row_sums = nullptr;
    if (needs_row_sums) {
      row_sums = scratch.sums.reserve<std::int32_t>(plan.block_rows);
      sum_rows(pieces, is_signed, method.signed_input, row_sums);
    }
    if (!in_place) {
      auto* packed =
          scratch.packed_input.reserve<std::uint8_t>(plan.block_rows * plan.packed_stride);
      plan.path->pack(pieces, moved_by != 0 ? 0x80 : 0, plan.packed_stride, packed);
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
          .first_column = output.first_column + column,
          .columns = std::min(method.panel_columns, end - column),
          .data = static_cast<std::uint8_t*>(output.data) + first_row * output_stride +
                  (output.first_column + column) * rescale.output_bytes,
          .stride = output_stride};
      kernels::Panel panel = weights.panel(column);
      if (panel.upcoming_bytes == 0 && codes != nullptr) {
        const std::size_t rows_left = input.rows - first_row - rows.count;
        panel.upcoming = codes + rows.count * weights.depth;
        panel.upcoming_bytes = std::min(plan.block_rows, rows_left) * weights.depth;
      }
      plan.path->multiply(rows, panel, destination);
    }
  });
}

}  // namespace zeropoint::gemm
