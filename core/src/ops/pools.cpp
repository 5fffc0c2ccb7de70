// The pools, which reduce a window of each channel to its average or its maximum.

#include <algorithm>
#include <limits>
#include <map>

#include "base/message.hpp"
#include "ops/averages.hpp"
#include "ops/memory_layout.hpp"
#include "ops/pool_runs.hpp"
#include "ops/port_parts.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

/// One output's window over the input.
struct Pool {
  /// Row by row.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t row = 0; row < rows.count; ++row) {
      for (std::size_t column = 0; column < columns.count; ++column) {
        visit(elements[image.flat({output.batch, output.channel, rows.first + row * rows.step,
                                   columns.first + column * columns.step})]);
      }
    }
  }

  std::int64_t count(bool with_padding) const {
    return static_cast<std::int64_t>(with_padding ? rows.padded_count * columns.padded_count
                                                  : rows.count * columns.count);
  }

  const Image& image;
  Buffer elements;
  Pixel output;
  Reach rows;
  Reach columns;
};

void add_windows(Port& port, const Setup& setup, const PoolWindows& windows) {
  add_images(port, windows.input, Image(setup, setup.output.shape));
  for (std::size_t axis = 0; axis < 2; ++axis) {
    std::vector<std::int32_t> firsts;
    std::vector<std::int32_t> counts;
    for (std::size_t position = 0; position < windows.sides[axis]; ++position) {
      firsts.push_back(static_cast<std::int32_t>(windows.reach(axis, position).first));
      counts.push_back(static_cast<std::int32_t>(windows.reach(axis, position).count));
    }
    const char* const name = axis == 0 ? "row" : "column";
    port.add(concat("first_", name), std::move(firsts));
    port.add(concat(name, "_count"), std::move(counts));
    port.add(concat(name, "_step"), windows.reach(axis, 0).step);
  }
}

void add_clamp(Port& port, const OutputGrid& output) {
  port.add("output_min", output.range.min);
  port.add("output_max", output.range.max);
}

/// Windows at the edges have fewer elements, and so thresholds of their own.
void add_thresholds(Port& port, const Setup& setup, const PoolWindows& windows,
                    const AverageOf& average, bool counts_padding) {
  std::map<std::array<std::int64_t, 3>, std::int32_t> kinds;
  std::vector<std::int32_t> kind_of_window;
  std::vector<std::int32_t> thresholds;
  for (std::size_t at = 0; at < windows.sides[0] * windows.sides[1]; ++at) {
    const Pool pool{windows.input,
                    {},
                    {},
                    windows.reach(0, at / windows.sides[1]),
                    windows.reach(1, at % windows.sides[1])};
    const Summed summed{0, pool.count(false), pool.count(counts_padding),
                        static_cast<std::int64_t>(pool.rows.count)};
    const auto [kind, is_new] = kinds.try_emplace({summed.count, summed.divisor, summed.rows},
                                                  static_cast<std::int32_t>(kinds.size()));
    if (is_new) {
      const std::vector<std::int32_t> own = thresholds_of(setup, average, summed);
      thresholds.insert(thresholds.end(), own.begin(), own.end());
    }
    kind_of_window.push_back(kind->second);
  }
  port.switch_on("by_thresholds");
  port.add("lowest", -flip_of(setup.output.type));
  port.add("window_kind", std::move(kind_of_window));
  port.add("thresholds", std::move(thresholds));
}

/// For `double formula(const Pool&, Steps*)`.
template <class Formula>
Computation by_pooling(const Setup& setup, const PoolWindows& windows, const Formula& formula) {
  setup.check_same_type();
  Computation computation =
      by_element(setup,
                 [=, image = Image(setup, setup.output.shape)](Inputs inputs, std::size_t flat,
                                                               Steps* steps) -> double {
                   const Pixel output = image.pixel(flat);
                   return formula(Pool{windows.input, inputs[0], output, windows.reach(0, output.y),
                                       windows.reach(1, output.x)},
                                  steps);
                 });
  computation.cost = windows.cost();
  if (!windows.is_adaptive) {
    computation.doubt = padding_doubt(setup, windows.input, windows.kernel, windows.geometry);
  }
  return computation;
}

Computation by_average(const Setup& setup, const PoolWindows& windows, const AverageOf& average,
                       bool counts_padding, bool divides_codes = false) {
  Computation computation = by_pooling(setup, windows, [=](const Pool& pool, Steps* steps) {
    Summed summed{0, pool.count(false), pool.count(counts_padding),
                  static_cast<std::int64_t>(pool.rows.count)};
    pool.for_each([&](double value) { summed.sum += value; });
    return average(summed, steps);
  });
  if (pools_in_vectors(setup, windows.cost())) {
    run_on_pixels(setup, windows.input.is_channels_last,
                  average_pool_run(setup, windows, average, counts_padding), computation);
  }
  computation.describe_port = [=](const Setup& own, Port& port) {
    port.kind = "average_pool";
    add_windows(port, own, windows);
    divides_codes && !counts_padding ? add_clamp(port, OutputGrid(own))
                                     : add_thresholds(port, own, windows, average, counts_padding);
  };
  return computation;
}

/// ONNX Runtime's QLinearAveragePool.
Computation average_dequantized(const Setup& setup, const PoolWindows& windows) {
  const auto taps = static_cast<std::int64_t>(
      setup.flag("counts_padding") ? windows.kernel[0] * windows.kernel[1] : 0);
  Computation computation =
      by_pooling(setup, windows,
                 [=, input = RealInput(setup.input()), output = OutputGrid(setup),
                  raised = raise_of(setup)](const Pool& pool, Steps* steps) {
                   float sum = 0;
                   pool.for_each([&](double code) { sum += input(code, false, nullptr); });
                   return quantize_average(
                       output, {Scaling::divide, Ties::to_even, ZeroPointOrder::before_rounding},
                       sum, taps > 0 ? taps : pool.count(false), steps, raised);
                 });
  if (pools_in_vectors(setup, windows.cost())) {
    run_on_pixels(setup, windows.input.is_channels_last,
                  real_average_pool_run(setup, windows, taps), computation);
  }
  return computation;
}

/// Whether PyTorch hands the pool to QNNPACK, which takes only windows of one size.
bool suits_qnnpack(const Setup& setup, const PoolWindows& windows) {
  const Sides from = windows.input.sides;
  const Sides to = windows.sides;
  return setup.rules.average == AverageFormula::one_multiplier &&
         (windows.is_adaptive ? from != to && from[0] % to[0] == 0 && from[1] % to[1] == 0
                              : !setup.flag("ceil_mode"));
}

template <bool Adapts>
Computation prepare_average_pool(const Setup& setup) {
  const PoolWindows windows(setup, Adapts);
  const bool counts_padding = setup.flag("counts_padding");
  if (is_float(setup.output.type)) {
    Computation computation = by_average(setup, windows, average_of_reals(setup), counts_padding);
    computation.doubt = kFloatDoubt;
    return computation;
  }
  const AverageFormula formula = setup.rules.average;
  if (formula == AverageFormula::reals && setup.qdq() != QdqFate::unfused) {
    return windows.is_global() ? by_average(setup, windows, average_with_multiplier(setup), false)
                               : average_dequantized(setup, windows);
  }
  if (formula == AverageFormula::reals || setup.input().params != setup.output.params) {
    return through_reals(setup, prepare_average_pool<Adapts>);
  }
  if (formula == AverageFormula::fixed_point || formula == AverageFormula::float_mean) {
    return by_average(setup, windows, average_rounded_away(setup), counts_padding, true);
  }
  if (suits_qnnpack(setup, windows)) {
    return by_average(setup, windows, average_with_multiplier(setup), true);
  }
  Operand image = setup.input();
  if (windows.input.is_line) {
    image.memory_steps = memory_of(image).steps;
    image.memory_steps.insert(image.memory_steps.begin() + 2, 1);
    image.shape = windows.input.planes();
  }
  const AtenAverage kernel = windows.input.is_channels_last || is_channels_last(image)
                                 ? AtenAverage::channels_last
                             : Adapts ? AtenAverage::adaptive
                                      : AtenAverage::window;
  return by_average(setup, windows, average_as_aten(setup, kernel), counts_padding);
}

template <bool Adapts>
Computation prepare_max_pool(const Setup& setup) {
  const ValueType type = setup.output.type;
  if (size_of(type) > 2 && !is_float(type)) {
    fail("it takes floats or codes, not ", type_name(type));
  }
  Operand plain = setup.output;
  if (!is_float(type) && !plain.params) {
    plain.params = Params({.dtype = dtype_of(type)});
  }
  const auto bounds = bounds_of(setup);
  const auto grid = plain.params ? std::optional(OutputGrid(plain, bounds)) : std::nullopt;
  const PoolWindows windows(setup, Adapts);
  Computation computation = by_pooling(setup, windows, [=](const Pool& pool, Steps* steps) {
    double greatest = -std::numeric_limits<double>::infinity();
    pool.for_each([&](double value) { greatest = std::max(greatest, value); });
    if (steps != nullptr) {
      steps->push_back(make_step(
          "max", "Take the greatest", "max x", {}, (grid ? steps::integer : float32)("m", greatest),
          concat("The window has ", pool.count(false), " elements, besides any padding.")));
    }
    return grid ? grid->clamp(greatest, steps)
                : clamp_real(static_cast<float>(greatest), bounds, steps);
  });
  if (grid) {
    computation.describe_port = [windows, output = *grid](const Setup& own, Port& port) {
      port.kind = "max_pool";
      add_windows(port, own, windows);
      add_clamp(port, output);
    };
  }
  if (grid && pools_in_vectors(setup, windows.cost())) {
    run_on_pixels(setup, windows.input.is_channels_last, max_pool_run(setup, windows, grid->range),
                  computation);
  }
  return computation;
}

template <bool Adapts>
Shape infer_pool(const Setup& setup) {
  const PoolWindows windows(setup, Adapts);
  if (windows.input.area() == 0) {
    fail("it cannot pool an empty image");
  }
  return windows.input.shape_with(windows.input.channels, windows.sides);
}

/// QNNPACK's results have their channels last, and ATen's if its input has.
template <bool Adapts, bool Averages>
Integers lay_out_pool(const Setup& setup) {
  const PoolWindows windows(setup, Adapts);
  const Strides memory = memory_of(setup.input());
  const bool is_last =
      windows.input.is_line ? memory.steps[1] == 1 : is_channels_last(setup.input());
  return is_last || (setup.output.params && (Averages || !Adapts) && suits_qnnpack(setup, windows))
             ? lay_out_channels_last(setup)
             : Integers{};
}

constexpr AttributeInfo kKernelSize = {"kernel_size", AttributeKind::integers,
                                       "A pool's window, and its stride by default (default 2)"};
constexpr AttributeInfo kCeilMode = {"ceil_mode", AttributeKind::flag,
                                     "Let a pool's last window hang over the end"};
constexpr AttributeInfo kAveragePoolAttributes[] = {
    kActivation, kLayout,
    kKernelSize, kStride,
    kPadding,    kExplicitPadding,
    kCeilMode,   {"counts_padding", AttributeKind::flag, "Divide an average by its padding too"}};
constexpr AttributeInfo kMaxPoolAttributes[] = {
    kActivation, kLayout, kKernelSize, kStride, kPadding, kExplicitPadding, kCeilMode, kDilation};
constexpr AttributeInfo kAdaptivePoolAttributes[] = {kLayout, kSize};

template <bool Adapts, bool Averages>
constexpr Operator pool(std::string_view name, std::span<const AttributeInfo> attributes) noexcept {
  return {.name = name,
          .attributes = attributes,
          .infer = infer_pool<Adapts>,
          .prepare = Averages ? prepare_average_pool<Adapts> : prepare_max_pool<Adapts>,
          .lay_out = lay_out_pool<Adapts, Averages>};
}

}  // namespace

const Operator kAveragePool = pool<false, true>("average_pool", kAveragePoolAttributes);
const Operator kMaxPool = pool<false, false>("max_pool", kMaxPoolAttributes);
const Operator kAdaptiveAveragePool =
    pool<true, true>("adaptive_average_pool", kAdaptivePoolAttributes);
const Operator kAdaptiveMaxPool = pool<true, false>("adaptive_max_pool", kAdaptivePoolAttributes);

}  // namespace zeropoint::ops
