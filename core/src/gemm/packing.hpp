#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>
#include <zeropoint/matmul.hpp>

#include "base/aligned_buffer.hpp"
#include "kernels/kernel.hpp"

namespace zeropoint {

/// Kernels multiply by int8 alone: uint8 weights and their zero points are both lowered by 128.
struct PackedWeights::State {
  static const State& of(const PackedWeights& weights) { return *weights.state_; }

  /// The panel that starts at this column, with the next one as what is upcoming.
  kernels::Panel panel(std::size_t first_column) const {
    const std::size_t column_bytes = groups * method->group;
    const std::size_t next = std::min(first_column + method->panel_columns, columns);
    return {.weights = weights.data<std::int8_t>() + first_column * column_bytes,
            .groups = groups,
            .splits = splits.data(),
            .split_starts = split_starts.empty() ? nullptr : split_starts.data() + first_column,
            .upcoming = weights.data<std::int8_t>() + next * column_bytes,
            .upcoming_bytes = std::min(method->panel_columns, columns - next) * column_bytes};
  }

  const kernels::Kernel* kernel = nullptr;
  const kernels::GemmMethod* method = nullptr;
  std::size_t depth = 0;
  std::size_t columns = 0;
  std::size_t groups = 0;
  AlignedBuffer weights;
  /// As in ZeroPointTerms. `zero_points` is empty where all are 0.
  std::vector<std::int32_t> column_sums;
  std::vector<std::int32_t> zero_points;
  std::vector<kernels::SplitGroup> splits;
  std::vector<std::uint32_t> split_starts;
  /// The greatest Σ |b − zb| of any column, which bounds every result.
  std::int64_t greatest_magnitude = 0;
};

inline const PackedWeights::State& state_of(const PackedWeights& weights) {
  return PackedWeights::State::of(weights);
}

namespace gemm {

/// Writes the codes of one column.
using ColumnReader = std::function<void(std::size_t column, std::uint8_t* codes)>;

/// With `method`, or else with its `unsplit` one. Given a reader, `codes` tells only their type.
PackedWeights::State pack_weights(const kernels::Kernel& kernel, const kernels::GemmMethod& method,
                                  ConstCodeSpan codes, const PackOptions& options,
                                  const ColumnReader& read_column = {});

/// Throws unless the context runs the kernel that some weights were packed for.
void check_packed_for(const kernels::Kernel& kernel, const Context& context);

/// Throws unless codes held this way are int8 or uint8.
void check_byte_codes(DType storage, std::string_view what);

/// Throws unless the zero point is a code of `dtype`.
void check_byte_zero_point(double zero_point, DType dtype);

}  // namespace gemm
}  // namespace zeropoint
