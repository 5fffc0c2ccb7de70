#include "gemm/packing.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "base/context_state.hpp"
#include "base/message.hpp"
#include "base/sizes.hpp"

namespace zeropoint {
namespace {

/// The caller's weights, read as int8 whatever their type and layout.
struct Source {
  /// Copies columns into rows that are `stride` apart.
  void read(const PackedWeights::State& state, std::size_t first, std::size_t count,
            std::int8_t* rows, std::size_t stride) const {
    const std::size_t depth = state.depth;
    auto* const target = reinterpret_cast<std::uint8_t*>(rows);
    if (is_k_first) {
      state.kernel->elementwise->transpose(
          {bytes + first, state.columns, depth, count, 1, target, stride});
    }
    for (std::size_t column = 0; column < count; ++column) {
      std::uint8_t* const row = target + column * stride;
      if (read_column != nullptr) {
        (*read_column)(first + column, row);
      }
      const std::uint8_t* const codes =
          is_k_first || read_column != nullptr ? row : bytes + (first + column) * depth;
      std::transform(codes, codes + depth, row,
                     [mask = flip](std::uint8_t code) { return code ^ mask; });
    }
  }

  const std::uint8_t* bytes;
  bool is_k_first;
  /// This lowers uint8 by as much.
  std::uint8_t flip;
  const gemm::ColumnReader* read_column;
};

/// 255 × (first + second) fits 16 bits exactly when the sum is within ±128.
bool is_unsafe(std::int8_t first, std::int8_t second) { return std::abs(first + second) > 128; }

/// Moves the second weight of each unsafe pair to the list.
void split_unsafe_pairs(std::int8_t* column, std::size_t groups,
                        std::vector<kernels::SplitGroup>& splits) {
  for (std::size_t group = 0; group < groups; ++group) {
    std::int8_t* const four = column + group * 4;
    if (is_unsafe(four[0], four[1]) || is_unsafe(four[2], four[3])) [[unlikely]] {
      kernels::SplitGroup& split = splits.emplace_back();
      split.group = static_cast<std::uint32_t>(group);
      for (const std::size_t second : {1, 3}) {
        if (is_unsafe(four[second - 1], four[second])) {
          std::swap(split.weights[second], four[second]);
        }
      }
    }
  }
}

/// Σ (b − zb) and Σ |b − zb|.
struct ColumnSums {
  std::int64_t sum = 0;
  std::int64_t magnitude = 0;
};

ColumnSums sum_column(std::span<const std::int8_t> weights, std::int32_t zero_point) {
  // Stretches of this length add up in 16 bits, which vectorizes best.
  constexpr std::size_t kStretch = 128;
  ColumnSums sums;
  for (std::size_t first = 0; first < weights.size(); first += kStretch) {
    std::int16_t sum = 0;
    std::int16_t magnitude = 0;
    for (const std::int8_t code :
         weights.subspan(first, std::min(kStretch, weights.size() - first))) {
      const auto weight = static_cast<std::int16_t>(code - zero_point);
      sum = static_cast<std::int16_t>(sum + weight);
      magnitude = static_cast<std::int16_t>(magnitude +
                                            std::max(weight, static_cast<std::int16_t>(-weight)));
    }
    sums.sum += sum;
    sums.magnitude += magnitude;
  }
  return sums;
}

/// Returns false if so many pairs must be split that widening is faster or smaller.
bool lay_out(PackedWeights::State& state, const Source& source) {
  const kernels::GemmMethod& method = *state.method;
  state.groups = divide_up(state.depth, method.group);
  const std::size_t padded_columns = round_up(state.columns, method.lanes);
  const std::size_t column_bytes = state.groups * method.group;
  const std::size_t most_splits =
      std::min<std::size_t>(state.groups * state.columns / 4, UINT32_MAX);
  state.weights = {};
  auto* const weights =
      state.weights.reserve<std::int8_t>(element_count({padded_columns, column_bytes}));
  state.splits.clear();
  state.split_starts.assign(method.unsplit != nullptr ? 1 : 0, 0);
  std::vector<std::int8_t> panel(std::min(method.panel_columns, padded_columns) * column_bytes);
  for (std::size_t first = 0; first < state.columns; first += method.panel_columns) {
    const std::size_t count = std::min(method.panel_columns, state.columns - first);
    const std::size_t width = round_up(count, method.lanes);
    source.read(state, first, count, panel.data(), column_bytes);
    std::fill(panel.data() + count * column_bytes, panel.data() + width * column_bytes, 0);
    for (std::size_t i = 0; i < count; ++i) {
      std::int8_t* const column = panel.data() + i * column_bytes;
      const ColumnSums sums = sum_column({column, state.depth}, state.zero_points[first + i]);
      state.column_sums[first + i] = static_cast<std::int32_t>(sums.sum);
      state.greatest_magnitude = std::max(state.greatest_magnitude, sums.magnitude);
      if (method.unsplit != nullptr) {
        split_unsafe_pairs(column, state.groups, state.splits);
        state.split_starts.push_back(static_cast<std::uint32_t>(state.splits.size()));
      }
    }
    if (state.splits.size() > most_splits) {
      return false;
    }
    state.kernel->elementwise->transpose(
        {reinterpret_cast<std::uint8_t*>(panel.data()), column_bytes, width, state.groups,
         method.group, reinterpret_cast<std::uint8_t*>(weights + first * column_bytes),
         width * method.group});
  }
  if (method.unsplit != nullptr) {
    state.split_starts.resize(padded_columns + 1, state.split_starts.back());
  }
  state.splits.shrink_to_fit();
  state.split_starts.shrink_to_fit();
  return true;
}

std::vector<std::int32_t> checked_zero_points(std::span<const double> given, DType dtype,
                                              std::size_t columns, const Source& source) {
  if (given.size() != 1 && given.size() != columns) {
    fail("got ", count_of(given.size(), "zero point"), " for weights with ",
         count_of(columns, "output"), ": give one for each, or one for all");
  }
  for (const double zero_point : given) {
    gemm::check_byte_zero_point(zero_point, dtype);
  }
  std::vector<std::int32_t> zero_points(columns + kernels::kWidestVector);
  for (std::size_t column = 0; column < columns; ++column) {
    const double zero_point = given[given.size() == 1 ? 0 : column];
    zero_points[column] = static_cast<std::int32_t>(zero_point) - source.flip;
  }
  return zero_points;
}

template <class T>
std::size_t bytes_of(const std::vector<T>& values) {
  return values.capacity() * sizeof(T);
}

}  // namespace

void gemm::check_byte_codes(DType storage, std::string_view what) {
  if (bits_of(storage) > 8) {
    fail(what, " has codes of ", storage, ", but matrix products take int8 or uint8");
  }
}

void gemm::check_byte_zero_point(double zero_point, DType dtype) {
  const Range range = range_of(dtype);
  if (!(zero_point >= range.min && zero_point <= range.max)) {
    fail("zero point ", zero_point, " is outside the range of ", dtype, ", ", range);
  }
  if (zero_point != static_cast<std::int32_t>(zero_point)) {
    fail("zero point ", zero_point, " is a float, but integer arithmetic needs a whole one");
  }
}

PackedWeights::State gemm::pack_weights(const kernels::Kernel& kernel,
                                        const kernels::GemmMethod& method, ConstCodeSpan codes,
                                        const PackOptions& options,
                                        const ColumnReader& read_column) {
  if (options.shape.size() != 2) {
    fail("the weights have shape ", options.shape, ", but a matrix has two axes");
  }
  if (!read_column) {
    check_size(codes.size(), options.shape, "the buffer of weights");
  }
  check_byte_codes(codes.storage(), "the weight matrix");

  PackedWeights::State state;
  const bool k_first = options.layout == WeightLayout::k_by_n;
  state.kernel = &kernel;
  state.method = &method;
  state.depth = options.shape[k_first ? 0 : 1];
  state.columns = options.shape[k_first ? 1 : 0];

  const Source source{static_cast<const std::uint8_t*>(codes.data()), k_first,
                      static_cast<std::uint8_t>(codes.storage() == DType::uint8 ? 0x80 : 0),
                      read_column ? &read_column : nullptr};
  state.zero_points =
      checked_zero_points(options.zero_point.values, codes.storage(), state.columns, source);
  state.column_sums.resize(state.columns + kernels::kWidestVector);
  if (!lay_out(state, source)) {
    state.method = method.unsplit;
    lay_out(state, source);
  }
  if (std::all_of(state.zero_points.begin(), state.zero_points.end(), std::logical_not())) {
    state.zero_points = std::vector<std::int32_t>();
  }
  return state;
}

void gemm::check_packed_for(const kernels::Kernel& kernel, const Context& context) {
  if (&kernel != &state_of(context).kernel) {
    fail("the weights were packed for the kernel ", kernel.name, ", but the context runs ",
         context.kernel(), ": pack them again");
  }
}

PackedWeights::PackedWeights(const Context& context, ConstCodeSpan codes,
                             const PackOptions& options) {
  const kernels::Kernel& kernel = state_of(context).kernel;
  state_ = std::make_shared<State>(gemm::pack_weights(kernel, *kernel.gemm, codes, options));
}

std::size_t PackedWeights::depth() const { return state_->depth; }

std::size_t PackedWeights::columns() const { return state_->columns; }

std::size_t PackedWeights::size_bytes() const {
  return state_->weights.size_bytes() + bytes_of(state_->column_sums) +
         bytes_of(state_->zero_points) + bytes_of(state_->splits) + bytes_of(state_->split_starts);
}

std::string_view PackedWeights::kernel() const { return state_->kernel->name; }

}  // namespace zeropoint
