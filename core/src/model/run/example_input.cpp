#include <algorithm>
#include <cmath>
#include <random>

#include "base/message.hpp"
#include "model/run/layer_parts.hpp"
#include "ops/axes.hpp"

namespace zeropoint {
using namespace model::run;

namespace {

/// A shape in a file may be any size, and an example is meant to be looked at.
constexpr std::size_t kMostExampleValues = std::size_t{1} << 24U;
/// Outputs along each axis of a convolution's example, before padding.
constexpr std::size_t kExampleOutputs = 4;

bool is_small(const Shape& shape) {
  std::size_t count = 1;
  for (const std::size_t length : shape) {
    if (length == 0 || length > kMostExampleValues / count) {
      return false;
    }
    count *= length;
  }
  return true;
}

}  // namespace

Shape example_input_shape(const Model& model, std::string_view name, const RunOptions& options) {
  const ModelLayer& layer = runnable_layer(model, name);
  const Shape weight =
      ops::permuted(stored_weight_shape(model, layer), order_of(layer.weight_axes));
  Shape recorded = layer.input.shape.value_or(Shape{0});
  if (!is_convolution(layer)) {
    const bool fits = is_small(recorded) && !recorded.empty() && recorded.back() == weight[1];
    return fits ? recorded : Shape{1, weight[1]};
  }
  const ConvGeometry usual;
  const auto stride = options.stride.value_or(layer.window.stride.value_or(usual.stride));
  const auto dilation = options.dilation.value_or(layer.window.dilation.value_or(usual.dilation));
  Shape shape = {1, weight[1] * layer.window.groups.value_or(1)};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::size_t reach = (weight[2 + axis] - 1) * dilation[axis] + 1;
    shape.push_back(reach + (kExampleOutputs - 1) * stride[axis]);
  }
  const bool channels_last = layer.window.channels_last;
  // Free lengths are recorded as 1, which a window may not fit.
  if (is_small(recorded) && recorded.size() == 4 && recorded[channels_last ? 3 : 1] == shape[1] &&
      recorded[channels_last ? 1 : 2] > 1 && recorded[channels_last ? 2 : 3] > 1) {
    return recorded;
  }
  return channels_last ? ops::permuted(shape, ops::to_channels_last()) : shape;
}

Tensor<double> example_input(const Model& model, std::string_view name, const Shape& shape,
                             std::uint32_t seed, const RunOptions& options) {
  const ModelLayer& layer = runnable_layer(model, name);
  if (!is_small(shape)) {
    fail("cannot draw an input of shape ", shape, ": an example has from 1 to ", kMostExampleValues,
         " values");
  }
  const Range range = range_of(input_dtype_of(model, layer, options));
  const double codes = static_cast<double>(range.max) - range.min + 1;
  // The standard fixes this engine's numbers, but not those of its distributions.
  std::mt19937 engine(seed);
  Tensor<double> input{shape, std::vector<double>(element_count(shape))};
  for (double& value : input.values) {
    const double fraction = static_cast<double>(engine() >> 16U) * 0x1p-16;
    value = layer.form == LayerForm::dynamic ? 2 * fraction - 1
                                             : range.min + std::floor(fraction * codes);
  }
  return input;
}

}  // namespace zeropoint
