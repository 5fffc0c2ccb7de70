#include <array>
#include <cmath>
#include <zeropoint/interruption.hpp>
#include <zeropoint/network.hpp>

#include "base/message.hpp"
#include "ops/max_pool.hpp"

namespace zeropoint {
using namespace ops;

namespace {

constexpr std::size_t kOutputsPerPoll = 1024;

struct KindName {
  std::string_view name;
  LayerKind kind;
};

// In the order of the enum.
constexpr std::array<KindName, 6> kKinds = {{
    {"linear", LayerKind::linear},
    {"conv2d", LayerKind::conv2d},
    {"relu", LayerKind::relu},
    {"sigmoid", LayerKind::sigmoid},
    {"max_pool", LayerKind::max_pool},
    {"flatten", LayerKind::flatten},
}};

Tensor<float> zeros(Shape shape) {
  const std::size_t count = element_count(shape);
  return {std::move(shape), std::vector<float>(count)};
}

void check_weights(const FloatLayer& layer) {
  check_size(layer.weight.values.size(), layer.weight.shape, "the weight");
  check_bias_count(layer.bias.size(), layer.weight.shape[0]);
}

Tensor<float> linear(const FloatLayer& layer, const Tensor<float>& input) {
  Tensor<float> output = zeros(linear_output_shape(input.shape, layer.weight.shape));
  check_weights(layer);
  const std::size_t columns = layer.weight.shape[0];
  const std::size_t depth = layer.weight.shape[1];
  for (std::size_t i = 0; i < output.values.size(); ++i) {
    if (i % kOutputsPerPoll == 0) {
      Interruption::poll();
    }
    const float* row = input.values.data() + i / columns * depth;
    const float* weights = layer.weight.values.data() + i % columns * depth;
    double sum = layer.bias.empty() ? 0 : layer.bias[i % columns];
    for (std::size_t k = 0; k < depth; ++k) {
      sum += static_cast<double>(row[k]) * weights[k];
    }
    output.values[i] = static_cast<float>(sum);
  }
  return output;
}

Tensor<float> convolution(const FloatLayer& layer, const Tensor<float>& input) {
  const Shape& shape = layer.weight.shape;
  const Window window = convolution_window(input.shape, shape, layer.geometry);
  check_weights(layer);
  Tensor<float> output = zeros(window.output_shape(shape[0]));
  const std::size_t inputs = shape[1];
  const std::size_t outputs_per_group = shape[0] / layer.geometry.groups;
  for (std::size_t i = 0; i < output.values.size(); ++i) {
    if (i % kOutputsPerPoll == 0) {
      Interruption::poll();
    }
    const std::size_t plane = i / window.output_area();
    const std::size_t channel = plane % shape[0];
    const float* planes =
        input.values.data() + plane / outputs_per_group * inputs * window.input_area();
    const float* weights = layer.weight.values.data() + channel * inputs * window.taps();
    double sum = layer.bias.empty() ? 0 : layer.bias[channel];
    window.for_each_tap(i % window.output_area(),
                        [&](std::size_t tap, std::optional<std::size_t> at) {
                          for (std::size_t k = 0; at && k < inputs; ++k) {
                            sum += static_cast<double>(planes[k * window.input_area() + *at]) *
                                   weights[k * window.taps() + tap];
                          }
                        });
    output.values[i] = static_cast<float>(sum);
  }
  return output;
}

template <class Function>
Tensor<float> map_values(Tensor<float> tensor, Function function) {
  std::transform(tensor.values.begin(), tensor.values.end(), tensor.values.begin(), function);
  return tensor;
}

}  // namespace

LayerKind parse_layer_kind(std::string_view name) {
  return find_named(kKinds, name, "layer kind").kind;
}

std::string_view name_of(LayerKind kind) { return kKinds.at(static_cast<std::size_t>(kind)).name; }

Window ops::pooling_window(const FloatLayer& layer, const Shape& input) {
  for (std::size_t side = 0; side < layer.geometry.padding.size(); ++side) {
    if (layer.geometry.padding[side] > layer.kernel_size[side % 2] / 2) {
      fail("a padding of ", layer.geometry.padding[side], " is too much for pooling over ",
           layer.kernel_size[side % 2], ": it may be half the window at most");
    }
  }
  return {input, layer.kernel_size, layer.geometry};
}

Shape ops::flattened(const Shape& shape) {
  if (shape.empty()) {
    fail("cannot flatten a single value: the first axis is the batch, and is kept");
  }
  return {shape[0], element_count(Shape(shape.begin() + 1, shape.end()))};
}

Tensor<float> run_float(const FloatLayer& layer, const Tensor<float>& input) {
  check_size(input.values.size(), input.shape, "the input");
  switch (layer.kind) {
    case LayerKind::linear: return linear(layer, input);
    case LayerKind::conv2d: return convolution(layer, input);
    case LayerKind::relu: return map_values(input, [](float x) { return std::max(x, 0.0F); });
    case LayerKind::sigmoid:
      return map_values(input, [](double x) { return static_cast<float>(1 / (1 + std::exp(-x))); });
    case LayerKind::max_pool: {
      const Window window = pooling_window(layer, input.shape);
      Tensor<float> output = zeros(window.output_shape(window.channels()));
      max_pool(window, input.values.data(), output.values.data());
      return output;
    }
    default: return {flattened(input.shape), input.values};
  }
}

}  // namespace zeropoint
