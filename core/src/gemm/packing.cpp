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
class Source {
 public:
  Source(ConstCodeSpan codes, std::size_t depth, std::size_t columns, WeightLayout layout)
      : bytes_(static_cast<const std::uint8_t*>(codes.data())),
        flip_(codes.storage() == DType::uint8 ? 0x80 : 0),
        depth_step_(layout == WeightLayout::k_by_n ? columns : 1),
        column_step_(layout == WeightLayout::k_by_n ? 1 : depth) {}

  std::int8_t at(std::size_t k, std::size_t column) const {
    return static_cast<std::int8_t>(bytes_[k * depth_step_ + column * column_step_] ^ flip_);
  }

  std::int32_t lowered_by() const { return flip_; }

 private:
  const std::uint8_t* bytes_;
  std::uint8_t flip_;
  std::size_t depth_step_;
  std::size_t column_step_;
};

/// 255 × (first + second) fits 16 bits exactly when the sum is within ±128.
bool is_unsafe(std::int8_t first, std::int8_t second) { return std::abs(first + second) > 128; }

/// Calls visit(first_column, width, weights) for each panel, with its padded width.
template <class Visit>
void for_each_panel(const PackedWeights::State& state, std::int8_t* weights, Visit visit) {
  const kernels::GemmMethod& method = *state.method;
  for (std::size_t first = 0; first < state.columns; first += method.panel_columns) {
    const std::size_t width =
        std::min(method.panel_columns, round_up(state.columns - first, method.lanes));
    visit(first, width, weights + first * state.groups * method.group);
  }
}

std::int8_t* lay_out(PackedWeights::State& state, const Source& source) {
  const std::size_t group = state.method->group;
  state.groups = divide_up(state.depth, group);
  const std::size_t bytes =
      element_count({round_up(state.columns, state.method->lanes), state.groups, group});
  state.weights = {};
  auto* weights = state.weights.reserve<std::int8_t>(bytes);
  std::memset(weights, 0, bytes);
  for_each_panel(state, weights, [&](std::size_t first, std::size_t width, std::int8_t* panel) {
    const std::size_t columns = std::min(width, state.columns - first);
    for (std::size_t k = 0; k < state.depth; ++k) {
      std::int8_t* target = panel + k / group * width * group + k % group;
      for (std::size_t column = 0; column < columns; ++column) {
        target[column * group] = source.at(k, first + column);
      }
    }
  });
  return weights;
}

/// Moves the second weight of each unsafe pair to its column's list. Returns false if there are so
/// many that widening is faster or smaller.
bool split_unsafe_pairs(PackedWeights::State& state, std::int8_t* weights) {
  const std::size_t most_splits = state.groups * state.columns / 4;
  state.split_starts.push_back(0);
  for_each_panel(state, weights, [&](std::size_t, std::size_t width, std::int8_t* panel) {
    for (std::size_t column = 0; column < width && state.splits.size() <= most_splits; ++column) {
      for (std::size_t group = 0; group < state.groups; ++group) {
        std::int8_t* four = panel + (group * width + column) * 4;
        kernels::SplitGroup split{static_cast<std::uint32_t>(group), {}};
        for (const std::size_t second : {1, 3}) {
          if (is_unsafe(four[second - 1], four[second])) {
            std::swap(split.weights[second], four[second]);
          }
        }
        if (split.weights[1] != 0 || split.weights[3] != 0) {
          state.splits.push_back(split);
        }
      }
      state.split_starts.push_back(static_cast<std::uint32_t>(state.splits.size()));
    }
  });
  state.splits.shrink_to_fit();
  return state.splits.size() <= std::min<std::size_t>(most_splits, UINT32_MAX);
}

void sum_columns(PackedWeights::State& state, const Source& source) {
  // A strip of columns at a time stays in the cache in either layout.
  constexpr std::size_t kStrip = 64;
  state.column_sums.resize(state.columns + kernels::kWidestVector);
  for (std::size_t first = 0; first < state.columns; first += kStrip) {
    const std::size_t width = std::min(kStrip, state.columns - first);
    std::int64_t sums[kStrip] = {};
    std::int64_t magnitudes[kStrip] = {};
    for (std::size_t k = 0; k < state.depth; ++k) {
      for (std::size_t i = 0; i < width; ++i) {
        const std::int32_t weight = source.at(k, first + i) - state.zero_points[first + i];
        sums[i] += weight;
        magnitudes[i] += std::abs(weight);
      }
    }
    for (std::size_t i = 0; i < width; ++i) {
      state.column_sums[first + i] = static_cast<std::int32_t>(sums[i]);
      state.greatest_magnitude = std::max(state.greatest_magnitude, magnitudes[i]);
    }
  }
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

PackedWeights::PackedWeights(const Context& context, ConstCodeSpan codes,
                             const PackOptions& options) {
  if (options.shape.size() != 2) {
    fail("the weights have shape ", options.shape, ", but a matrix has two axes");
  }
  check_size(codes.size(), options.shape, "the buffer of weights");
  gemm::check_byte_codes(codes.storage(), "the weight matrix");

  auto state = std::make_shared<State>();
  const bool k_first = options.layout == WeightLayout::k_by_n;
  state->kernel = &state_of(context).kernel;
  state->method = state->kernel->gemm;
  state->depth = options.shape[k_first ? 0 : 1];
  state->columns = options.shape[k_first ? 1 : 0];

  const Source source(codes, state->depth, state->columns, options.layout);
  state->zero_points =
      checked_zero_points(options.zero_point.values, codes.storage(), state->columns, source);
  sum_columns(*state, source);
  if (std::all_of(state->zero_points.begin(), state->zero_points.end(), std::logical_not())) {
    state->zero_points = std::vector<std::int32_t>();
  }

  std::int8_t* weights = lay_out(*state, source);
  if (state->method->unsplit != nullptr && !split_unsafe_pairs(*state, weights)) {
    state->splits = std::vector<kernels::SplitGroup>();
    state->split_starts = std::vector<std::uint32_t>();
    state->method = state->method->unsplit;
    lay_out(*state, source);
  }
  state_ = std::move(state);
}

std::size_t PackedWeights::depth() const { return state_->depth; }

std::size_t PackedWeights::columns() const { return state_->columns; }

std::size_t PackedWeights::size_bytes() const {
  return state_->weights.size_bytes() + bytes_of(state_->column_sums) +
         bytes_of(state_->zero_points) + bytes_of(state_->splits) + bytes_of(state_->split_starts);
}

std::string_view PackedWeights::kernel() const { return state_->kernel->name; }

}  // namespace zeropoint
