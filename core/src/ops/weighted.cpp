// linear, conv2d and conv_transpose2d, with their weights' axes as TFLite has them.

#include <algorithm>
#include <cmath>

#include "ops/axes.hpp"
#include "ops/direct_sum.hpp"
#include "ops/formula.hpp"
#include "ops/image_window.hpp"

namespace zeropoint::ops {
namespace {

const Shape& weight_shape(const Setup& setup, std::size_t rank) {
  const Shape& shape = setup.input(1).shape;
  if (shape.size() != rank || element_count(shape) == 0) {
    fail("its weight has the shape ", shape, ", but it needs ", rank, " axes, and none empty");
  }
  return shape;
}

Computation by_packed_layer(const Layer& layer, const Operand& input, bool is_convolution) {
  const PackedLayer packed{layer, input, is_convolution};
  const auto run = [layer, packed](Context& context, Inputs inputs, Buffer output) {
    const QuantizedTensor result =
        permuted(layer.run(context, packed.codes_of(inputs[0])),
                 packed.is_convolution ? to_channels_last() : AxisOrder{});
    std::copy_n(static_cast<const char*>(result.codes().data()), result.codes().size_bytes(),
                static_cast<char*>(output.data));
  };
  const QuantizedTensor& weight = layer.options().weight;
  const std::size_t depth = weight.size() / weight.shape()[0];
  return {.run = run, .packed = packed, .cost = static_cast<double>(depth)};
}

Shape infer_linear(const Setup& setup) {
  const Shape& weight = weight_shape(setup, 2);
  const Operand& input = setup.input();
  if (setup.flag("keep_dims") || input.size() % weight[1] != 0) {
    return linear_output_shape(input.shape, weight);
  }
  // Any input is cut into rows as long as the weight's.
  return {input.size() / weight[1], weight[0]};
}

Computation by_dynamic_linear(const Setup& setup, const Operand& rows) {
  DynamicLinearOptions options{.weight = constant_codes(setup.input(1)),
                               .relu = setup.text("activation", "none") == "relu",
                               .rule = setup.rules.linear};
  if (setup.has(2)) {
    options.bias = std::get<std::vector<float>>(setup.input(2).constant->elements);
  }
  const DynamicLinear layer(setup.context, std::move(options));
  const auto run = [layer, rows](Context& context, Inputs inputs, Buffer output) {
    const auto* const first = static_cast<const float*>(inputs[0].data);
    const Tensor<float> result = layer.run(context, {rows.shape, {first, first + rows.size()}});
    std::copy(result.values.begin(), result.values.end(), static_cast<float*>(output.data));
  };
  return {
      .run = run, .packed = PackedLayer{layer, rows}, .cost = static_cast<double>(rows.shape[1])};
}

bool fits_dynamic_linear(const Setup& setup) {
  const auto is_constant = [&](std::size_t operand, ValueType type) {
    return setup.input(operand).constant != nullptr && setup.input(operand).type == type;
  };
  return setup.rules.has_dynamic_linear && setup.flag("asymmetric_inputs") &&
         setup.input().type == ValueType::float32 && setup.output.type == ValueType::float32 &&
         is_constant(1, ValueType::int8) && (!setup.has(2) || is_constant(2, ValueType::float32)) &&
         std::isinf(bounds_of(setup)[1]);
}

Computation prepare_linear(const Setup& setup) {
  const std::size_t columns = setup.input(1).shape[0];
  const std::size_t depth = setup.input(1).shape[1];
  const Operand rows{
      setup.input().type, {setup.input().size() / depth, depth}, setup.input().params};
  if (fits_packed_layer(setup)) {
    LayerOptions options = layer_options_of(setup, setup.rules.linear);
    options.weight = constant_codes(setup.input(1));
    return by_packed_layer(linear(setup.context, std::move(options)), rows, false);
  }
  if (fits_dynamic_linear(setup)) {
    return by_dynamic_linear(setup, rows);
  }
  const auto list_products = [=](std::size_t flat, std::vector<Factors>& products) {
    for (std::size_t k = 0; k < depth; ++k) {
      products.push_back({flat / columns * depth + k, flat % columns * depth + k});
    }
  };
  return by_direct_sum(setup, {list_products, depth, 0, LayerOp::linear});
}

/// A convolution in the terms of Layer and Window.
struct Convolution {
  explicit Convolution(const Setup& setup)
      : is_depthwise(setup.flag("depthwise")),
        weight_order(is_depthwise ? AxisOrder{3, 0, 1, 2} : to_channels_first()),
        weight(permuted(weight_shape(setup, 4), weight_order)),
        geometry(geometry_over(setup, setup.input().shape, {weight[2], weight[3]})),
        window(with_groups(setup.input().shape)) {}

  /// As in LiteRT, the groups follow from the shapes.
  Window with_groups(const Shape& image) {
    const Shape input = channels_first(image);
    geometry.groups = std::max<std::size_t>(input[1] / weight[1], 1);
    return convolution_window(input, weight, geometry);
  }

  bool is_depthwise;
  AxisOrder weight_order;
  Shape weight;
  ConvGeometry geometry;
  Window window;
};

Shape infer_conv2d(const Setup& setup) {
  const Convolution conv(setup);
  return permuted(conv.window.output_shape(conv.weight[0]), to_channels_last());
}

Computation convolve(const Setup& setup, const Convolution& conv) {
  if (fits_packed_layer(setup)) {
    LayerOptions options = layer_options_of(setup, setup.rules.rule);
    options.weight = permuted(constant_codes(setup.input(1)), conv.weight_order);
    return by_packed_layer(conv2d(setup.context, std::move(options), conv.geometry), setup.input(),
                           true);
  }
  const auto list_products = [conv, shape = setup.output.shape](std::size_t flat,
                                                                std::vector<Factors>& products) {
    const Pixel output(flat, shape);
    const Window& window = conv.window;
    const std::size_t filters = conv.weight[0];
    const std::size_t inputs = conv.weight[1];
    const std::size_t first_channel = output.channel / (filters / conv.geometry.groups) * inputs;
    window.for_each_tap(output.position, [&](std::size_t tap, std::optional<std::size_t> at) {
      for (std::size_t channel = 0; at && channel < inputs; ++channel) {
        const std::size_t pixel = output.batch * window.input_area() + *at;
        products.push_back({pixel * window.channels() + first_channel + channel,
                            conv.is_depthwise
                                ? (channel * window.taps() + tap) * filters + output.channel
                                : (output.channel * window.taps() + tap) * inputs + channel});
      }
    });
  };
  return by_direct_sum(setup, {list_products, conv.window.taps() * conv.weight[1],
                               conv.is_depthwise ? 3U : 0U, LayerOp::convolution});
}

Computation prepare_conv2d(const Setup& setup) {
  const Convolution conv(setup);
  Computation computation = convolve(setup, conv);
  const auto stops_short = [&](std::size_t side) {
    const std::size_t reach = (conv.weight[2 + side] - 1) * conv.geometry.dilation[side] + 1;
    return (setup.output.shape[1 + side] - 1) * conv.geometry.stride[side] + reach <
           setup.input().shape[1 + side];
  };
  if (setup.rules.misplaces_sparse_windows && setup.text("padding", "valid") == "same" &&
      conv.window.taps() > 1 && (stops_short(0) || stops_short(1))) {
    computation.doubt =
        "the last window ends before the input does, and XNNPACK then gives wrong results";
  }
  return computation;
}

Shape infer_conv_transpose2d(const Setup& setup) {
  const Shape input = channels_first(setup.input().shape);
  const Shape& weight = weight_shape(setup, 4);
  const Integers given = setup.integers("output_shape", 3);
  if (given.size() != 4 || given[1] < 1 || given[2] < 1 ||
      static_cast<std::size_t>(given[0]) != input[0] ||
      static_cast<std::size_t>(given[3]) != weight[0] || input[1] != weight[3]) {
    fail("its output_shape does not fit an input of ", setup.input().shape, " and a weight of ",
         weight);
  }
  return {input[0], static_cast<std::size_t>(given[1]), static_cast<std::size_t>(given[2]),
          weight[0]};
}

/// Each input is spread over the window from which a convolution of the output would make it.
Computation prepare_conv_transpose2d(const Setup& setup) {
  const Shape& weight = setup.input(1).shape;
  const ConvGeometry geometry = geometry_over(setup, setup.output.shape, {weight[1], weight[2]});
  const auto list_products = [=, input = setup.input().shape, shape = setup.output.shape](
                                 std::size_t flat, std::vector<Factors>& products) {
    const Pixel output(flat, shape);
    const Sides padded = {output.position / shape[2] + geometry.padding[0],
                          output.position % shape[2] + geometry.padding[1]};
    const auto [down, across] = geometry.stride;
    for (std::size_t row = padded[0] % down; row < weight[1] && row <= padded[0]; row += down) {
      for (std::size_t column = padded[1] % across; column < weight[2] && column <= padded[1];
           column += across) {
        const std::size_t y = (padded[0] - row) / down;
        const std::size_t x = (padded[1] - column) / across;
        const std::size_t pixel = (output.batch * input[1] + y) * input[2] + x;
        const std::size_t tap = (output.channel * weight[1] + row) * weight[2] + column;
        for (std::size_t channel = 0; y < input[1] && x < input[2] && channel < input[3];
             ++channel) {
          products.push_back({pixel * input[3] + channel, tap * input[3] + channel});
        }
      }
    }
  };
  return by_direct_sum(setup,
                       {list_products, element_count(weight) / weight[0], 0, LayerOp::convolution});
}

constexpr AttributeInfo kLinearAttributes[] = {
    kActivation,
    {"keep_dims", AttributeKind::flag, "Keep the input's number of axes"},
    {"asymmetric_inputs", AttributeKind::flag,
     "Give a real input a zero point as it is quantized"}};
constexpr AttributeInfo kConv2dAttributes[] = {
    kActivation,
    kStride,
    kPadding,
    {"dilation", AttributeKind::integers, "One number, or height,width"},
    {"depthwise", AttributeKind::flag, "The weight is [1, height, width, out]"}};
constexpr AttributeInfo kConvTranspose2dAttributes[] = {
    kActivation,
    kStride,
    kPadding,
    {"output_shape", AttributeKind::integers, "That of a transposed convolution"}};

}  // namespace

const Operator kLinear = {.name = "linear",
                          .operands = "input, weight, bias",
                          .attributes = kLinearAttributes,
                          .infer = infer_linear,
                          .prepare = prepare_linear};
const Operator kConv2d = {.name = "conv2d",
                          .operands = "input, weight, bias",
                          .attributes = kConv2dAttributes,
                          .infer = infer_conv2d,
                          .prepare = prepare_conv2d};
const Operator kConvTranspose2d = {.name = "conv_transpose2d",
                                   .operands = "input, weight, bias, indices",
                                   .attributes = kConvTranspose2dAttributes,
                                   .infer = infer_conv_transpose2d,
                                   .prepare = prepare_conv_transpose2d};

}  // namespace zeropoint::ops
