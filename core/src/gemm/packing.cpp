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

/// The caller's weights, a column at a time and as int8, whatever their type and layout.
class Source {
 public:
  Source(const kernels::Kernel& kernel, ConstCodeSpan codes, std::size_t depth, std::size_t columns,
         WeightLayout layout)
      : kernel_(kernel),
        bytes_(static_cast<const std::uint8_t*>(codes.data())),
        flip_(codes.storage() == DType::uint8 ? 0x80 : 0),
        depth_(depth),
        columns_(columns),
        strip_(layout == WeightLayout::k_by_n ? std::min(kStrip, columns) * depth : 0),
        column_(depth + kWidestGroup) {}

  /// Zeros follow it to the end of a group. Columns must be taken in order.
  std::int8_t* column(std::size_t position) {
    const std::uint8_t* codes = bytes_ + position * depth_;
    if (!strip_.empty()) {
      if (position % kStrip == 0) {
        kernel_.elementwise->transpose({bytes_ + position, columns_, depth_,
                                        std::min(kStrip, columns_ - position), 1, strip_.data(),
                                        depth_});
      }
      codes = strip_.data() + position % kStrip * depth_;
    }
    std::transform(codes, codes + depth_, column_.data(), [flip = flip_](std::uint8_t code) {
      return static_cast<std::int8_t>(code ^ flip);
    });
    return column_.data();
  }

  std::int32_t lowered_by() const { return flip_; }

 private:
  static constexpr std::size_t kStrip = 64;
  static constexpr std::size_t kWidestGroup = 4;

  const kernels::Kernel& kernel_;
  const std::uint8_t* bytes_;
  std::uint8_t flip_;
  std::size_t depth_;
  std::size_t columns_;
  std::vector<std::uint8_t> strip_;
  std::vector<std::int8_t> column_;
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

template <std::size_t Group>
void deal_groups(const std::int8_t* column, std::size_t groups, std::size_t width,
                 std::int8_t* target) {
  for (std::size_t group = 0; group < groups; ++group) {
    std::memcpy(target + group * width * Group, column + group * Group, Group);
  }
}

/// Returns false if so many pairs must be split that widening is faster or smaller.
bool lay_out(PackedWeights::State& state, Source& source) {
  const kernels::GemmMethod& method = *state.method;
  state.groups = divide_up(state.depth, method.group);
  const std::size_t padded_columns = round_up(state.columns, method.lanes);
  const std::size_t column_bytes = state.groups * method.group;
  const std::size_t most_splits =
      std::min<std::size_t>(state.groups * state.columns / 4, UINT32_MAX);
  state.weights = {};
  auto* const weights =
      state.weights.reserve<std::int8_t>(element_count({padded_columns, column_bytes}));
  std::memset(weights, 0, padded_columns * column_bytes);
  state.splits.clear();
  state.split_starts.assign(method.unsplit != nullptr ? 1 : 0, 0);
  for (std::size_t position = 0; position < state.columns; ++position) {
    std::int8_t* const column = source.column(position);
    const gemm::ColumnSums sums =
        gemm::sum_column({column, state.depth}, state.zero_points[position]);
    state.column_sums[position] = static_cast<std::int32_t>(sums.sum);
    state.greatest_magnitude = std::max(state.greatest_magnitude, sums.magnitude);
    if (method.unsplit != nullptr) {
      split_unsafe_pairs(column, state.groups, state.splits);
      state.split_starts.push_back(static_cast<std::uint32_t>(state.splits.size()));
      if (state.splits.size() > most_splits) {
        return false;
      }
    }
    const std::size_t first = position / method.panel_columns * method.panel_columns;
    const auto deal = method.group == 4   ? deal_groups<4>
                      : method.group == 2 ? deal_groups<2>
                                          : deal_groups<1>;
    deal(column, state.groups, std::min(method.panel_columns, padded_columns - first),
         weights + first * column_bytes + (position - first) * method.group);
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
    zero_points[column] = static_cast<std::int32_t>(zero_point) - source.lowered_by();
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

gemm::ColumnSums gemm::sum_column(std::span<const std::int8_t> weights, std::int32_t zero_point) {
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

PackedWeights::State gemm::pack_weights(const kernels::Kernel& kernel,
                                        const kernels::GemmMethod& method, ConstCodeSpan codes,
                                        const PackOptions& options) {
  if (options.shape.size() != 2) {
    fail("the weights have shape ", options.shape, ", but a matrix has two axes");
  }
  check_size(codes.size(), options.shape, "the buffer of weights");
  check_byte_codes(codes.storage(), "the weight matrix");

  PackedWeights::State state;
  const bool k_first = options.layout == WeightLayout::k_by_n;
  state.kernel = &kernel;
  state.method = &method;
  state.depth = options.shape[k_first ? 0 : 1];
  state.columns = options.shape[k_first ? 1 : 0];

  Source source(kernel, codes, state.depth, state.columns, options.layout);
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
