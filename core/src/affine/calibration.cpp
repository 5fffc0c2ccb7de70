#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <zeropoint/calibration.hpp>

#include "affine/checks.hpp"
#include "affine/groups.hpp"
#include "affine/observer_state.hpp"
#include "base/context_state.hpp"

namespace zeropoint {
using namespace affine;

namespace {

struct MethodName {
  std::string_view name;
  Method method;
};

// In the order of the enum.
constexpr std::array<MethodName, 4> kMethods = {{
    {"min-max", Method::min_max},
    {"moving-average", Method::moving_average},
    {"percentile", Method::percentile},
    {"histogram", Method::histogram},
}};

void check_options(const CalibrationOptions& options) {
  if (!(options.averaging_constant > 0 && options.averaging_constant <= 1)) {
    fail("the averaging constant ", options.averaging_constant,
         " is not valid: it must be above 0 and at most 1");
  }
  if (!(options.percentile > 50 && options.percentile <= 100)) {
    fail("the percentile ", options.percentile,
         " is not valid: it must be above 50 and at most 100");
  }
  if (options.eps && *options.eps != 0) {
    check_scale(*options.eps, "eps");
  }
  check_float_zero_point(options.float_zero_point, options.rule);
}

/// Widens each group's extremes to take in its values. Returns whether all were finite.
bool find_extremes(const kernels::ElementwiseKernels& kernels, const float* values,
                   const Groups& groups, std::vector<float>& mins, std::vector<float>& maxs) {
  // In these layouts, neighbouring values belong to neighbouring groups.
  const std::size_t row =
      groups.block == 0 ? (groups.inner == 1 ? groups.length : 1) : groups.inner;
  bool all_finite = true;
  for (std::size_t begin = 0, end = 0; begin < groups.size(); begin = end) {
    const std::size_t group = groups.group_of(begin);
    if (row > 1) {
      end = begin + row;
      all_finite &= kernels.extremes_each(values + begin, row, &mins[group], &maxs[group]);
    } else {
      end = groups.run_end(begin);
      const kernels::Extremes run = kernels.extremes(values + begin, end - begin);
      mins[group] = std::min(mins[group], run.min);
      maxs[group] = std::max(maxs[group], run.max);
      all_finite &= run.all_finite;
    }
  }
  return all_finite;
}

void merge_batch(Observer::State& state) {
  if (state.batches == 0) {
    state.mins = state.batch_mins;
    state.maxs = state.batch_maxs;
    return;
  }
  state.earlier_mins = state.mins;
  state.earlier_maxs = state.maxs;
  const auto weight = static_cast<float>(state.options.averaging_constant);
  for (std::size_t group = 0; group < state.mins.size(); ++group) {
    float& min = state.mins[group];
    float& max = state.maxs[group];
    if (state.options.method == Method::moving_average) {
      min += weight * (state.batch_mins[group] - min);
      max += weight * (state.batch_maxs[group] - max);
    } else {
      min = std::min(min, state.batch_mins[group]);
      max = std::max(max, state.batch_maxs[group]);
    }
  }
}

void fill_histograms(Observer::State& state, const float* values, const Groups& groups) {
  state.histograms.resize(groups.count());
  for (std::size_t i = 0; i < groups.size();) {
    StreamingHistogram& histogram = state.histograms[groups.group_of(i)];
    for (const std::size_t end = groups.run_end(i); i < end; ++i) {
      histogram.add(values[i]);
    }
  }
}

}  // namespace

Method parse_method(std::string_view name) {
  std::string dashed(name);
  std::replace(dashed.begin(), dashed.end(), '_', '-');
  return find_named(kMethods, dashed, "calibration method").method;
}

std::string_view name_of(Method method) {
  return kMethods.at(static_cast<std::size_t>(method)).name;
}

Fit Observer::State::chosen_range(std::size_t group) const {
  if (histograms.empty()) {
    return {mins[group], maxs[group], 0};
  }
  const std::vector<Cluster> clusters = histograms[group].clusters();
  if (options.method == Method::histogram) {
    return best_fit(clusters, mins[group], maxs[group], target);
  }
  if (options.percentile == 100) {
    return {mins[group], maxs[group], 0};
  }
  const double share = options.percentile / 100;
  return {quantile(clusters, 1 - share), quantile(clusters, share), 0};
}

Observer::Observer(const CalibrationOptions& options) {
  check_options(options);
  state_ = std::make_unique<State>(State{options, target_of(options)});
  state_->options.axis = axis_or_default(options.axis, options.block_size);
  state_->mins.resize(1);
  state_->maxs.resize(1);
}

Observer::Observer(Observer&&) noexcept = default;
Observer& Observer::operator=(Observer&&) noexcept = default;
Observer::~Observer() = default;

void Observer::observe(Context& context, std::span<const float> values, const Shape& shape) {
  State& state = *state_;
  check_size(values.size(), shape, "the data");
  const Groups groups(shape, state.options.axis, state.options.block_size);
  if (state.batches > 0 && groups.count() != state.mins.size()) {
    fail("a batch of shape ", shape, " needs ", count_of(groups.count(), "scale"),
         ", but the earlier batches needed ", state.mins.size());
  }
  if (values.empty()) {
    state.mins.resize(groups.count());
    state.maxs.resize(groups.count());
    return;
  }
  std::vector<float> mins(groups.count(), std::numeric_limits<float>::infinity());
  std::vector<float> maxs(groups.count(), -std::numeric_limits<float>::infinity());
  if (!find_extremes(*state_of(context).kernel.elementwise, values.data(), groups, mins, maxs)) {
    check_finite(values, shape, "calibration");
  }
  state.batch_mins = std::move(mins);
  state.batch_maxs = std::move(maxs);
  merge_batch(state);
  ++state.batches;
  if (state.options.method == Method::percentile || state.options.method == Method::histogram) {
    fill_histograms(state, values.data(), groups);
  }
}

void Observer::observe(Context& context, const Tensor<float>& batch) {
  observe(context, batch.values, batch.shape);
}

Params Observer::params() const {
  ParamsOptions chosen = blank_params(state_->options);
  const std::size_t count = state_->mins.size();
  chosen.scale.values.assign(count, 1.0);
  chosen.zero_point.values.assign(count, 0.0);
  for (std::size_t group = 0; group < count && state_->batches > 0; ++group) {
    const Fit range = state_->chosen_range(group);
    const Choice choice = choose_params(range.min, range.max, state_->target);
    chosen.scale.values[group] = choice.scale;
    chosen.zero_point.values[group] = choice.zero_point;
  }
  return Params(std::move(chosen));
}

Params calibrate(Context& context, const Tensor<float>& tensor, const CalibrationOptions& options) {
  Observer observer(options);
  observer.observe(context, tensor);
  return observer.params();
}

}  // namespace zeropoint
