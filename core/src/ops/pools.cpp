// The pools, which reduce a window of each channel to its average or its maximum. An *adaptive*
// pool is given the output's size, and its windows follow from that.

#include <algorithm>
#include <limits>

#include "base/message.hpp"
#include "ops/averages.hpp"
#include "ops/image_window.hpp"
#include "ops/memory_layout.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

/// The part of one axis that a window covers.
struct Reach {
  std::size_t first;
  std::size_t count;
  std::size_t step;
  /// With the padding.
  std::size_t padded_count;
};

class PoolWindows {
 public:
  PoolWindows(const Setup& setup, bool adapts) : input(setup), is_adaptive(adapts) {
    if (adapts) {
      sides = sides_of(setup, "size", Sides{1, 1}, 1);
      return;
    }
    kernel = sides_of(setup, "kernel_size", Sides{input.is_line ? 1U : 2U, 2});
    geometry = geometry_over(setup, input, kernel, kernel);
    ConvGeometry extended = geometry;
    for (std::size_t axis = 0; axis < 2 && setup.flag("ceil_mode"); ++axis) {
      // One more window may hang over the end, but it must start before the padding does.
      const std::size_t span = (kernel[axis] - 1) * geometry.dilation[axis] + 1;
      const std::size_t stride = geometry.stride[axis];
      extended.padding[2 + axis] = std::min(geometry.padding[2 + axis] + stride - 1,
                                            std::max(span - 1, geometry.padding[2 + axis]));
    }
    const Shape planes = Window(input.planes(), kernel, extended).output_shape(1);
    sides = {planes[2], planes[3]};
  }

  Reach reach(std::size_t axis, std::size_t position) const {
    const std::uint64_t length = input.sides[axis];
    if (is_adaptive) {
      const auto first = static_cast<std::size_t>(position * length / sides[axis]);
      const auto end =
          static_cast<std::size_t>(((position + 1) * length + sides[axis] - 1) / sides[axis]);
      return {first, end - first, 1, end - first};
    }
    // Positions count from the start of the padding here.
    const std::size_t start = position * geometry.stride[axis];
    const std::size_t step = geometry.dilation[axis];
    const std::size_t before = geometry.padding[axis];
    const auto taps_before = [&](std::uint64_t end) {
      return static_cast<std::size_t>(
          std::min<std::uint64_t>(end > start ? (end - start + step - 1) / step : 0, kernel[axis]));
    };
    const std::size_t skipped = taps_before(before);
    return {start + skipped * step - before, taps_before(before + length) - skipped, step,
            taps_before(before + length + geometry.padding[2 + axis])};
  }

  /// Whether one window is the whole image, and no more.
  bool is_global() const {
    return is_adaptive ? sides == Sides{1, 1}
                       : kernel == input.sides && geometry.padding == ConvGeometry().padding;
  }

  /// The most elements in a window.
  double cost() const {
    const auto along = [&](std::size_t axis) {
      return static_cast<double>(is_adaptive ? input.sides[axis] / sides[axis] + 2 : kernel[axis]);
    };
    return along(0) * along(1);
  }

  Image input;
  bool is_adaptive;
  Sides sides{};
  Sides kernel{};
  ConvGeometry geometry;
};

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
                       bool counts_padding) {
  return by_pooling(setup, windows, [=](const Pool& pool, Steps* steps) {
    Summed summed{0, pool.count(false), pool.count(counts_padding),
                  static_cast<std::int64_t>(pool.rows.count)};
    pool.for_each([&](double value) { summed.sum += value; });
    return average(summed, steps);
  });
}

/// ONNX Runtime's QLinearAveragePool.
Computation average_dequantized(const Setup& setup, const PoolWindows& windows) {
  const bool counts_padding = setup.flag("counts_padding");
  return by_pooling(
      setup, windows,
      [=, input = RealInput(setup.input()), output = OutputGrid(setup), raised = raise_of(setup),
       taps = static_cast<std::int64_t>(windows.kernel[0] * windows.kernel[1])](const Pool& pool,
                                                                                Steps* steps) {
        float sum = 0;
        pool.for_each([&](double code) { sum += input(code, false, nullptr); });
        return quantize_average(
            output, {Scaling::divide, Ties::to_even, ZeroPointOrder::before_rounding}, sum,
            counts_padding && taps > 0 ? taps : pool.count(false), steps, raised);
      });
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
    return by_average(setup, windows, average_rounded_away(setup), counts_padding);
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
    plain.params = Params({.dtype = parse_dtype(type_name(type))});
  }
  const auto bounds = bounds_of(setup);
  const auto grid = plain.params ? std::optional(OutputGrid(plain, bounds)) : std::nullopt;
  return by_pooling(setup, PoolWindows(setup, Adapts), [=](const Pool& pool, Steps* steps) {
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
