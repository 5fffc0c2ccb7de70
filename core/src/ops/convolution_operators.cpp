// conv2d and conv_transpose2d, on images or on lines. Under the layout nhwc their weights have
// TFLite's axes, and under nchw those of PyTorch and ONNX.

#include <algorithm>

#include "base/message.hpp"
#include "ops/direct_sum.hpp"
#include "ops/float_product.hpp"
#include "ops/image_window.hpp"
#include "ops/memory_layout.hpp"
#include "ops/packed_layers.hpp"
#include "ops/port_parts.hpp"
#include "ops/refusals.hpp"
#include "ops/shapes.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

/// The weight as [outputs, inputs, height, width], by way of `order`.
Strides filters_of(const Setup& setup, const Image& input, const AxisOrder& order) {
  Shape shape = setup.input(1).shape;
  if (input.is_line && shape.size() == 3) {
    shape.insert(shape.begin() + 2, 1);
  }
  if (shape.size() != 4 || element_count(shape) == 0 || (input.is_line && shape[2] != 1)) {
    fail("its weight has the shape ", setup.input(1).shape, ", which does not fit an input of ",
         setup.input().shape);
  }
  const Strides stored(shape);
  Strides filters = stored;
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    filters.shape[axis] = shape[order[axis]];
    filters.steps[axis] = stored.steps[order[axis]];
  }
  return filters;
}

std::size_t position_in(const Strides& filters, const Index& index) {
  std::size_t position = 0;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    position += index[axis] * static_cast<std::size_t>(filters.steps[axis]);
  }
  return position;
}

/// Appends one tap's products, for `count` input channels from that of `pixel` on.
void add_tap(const Image& input, Pixel pixel, const Strides& filters, std::size_t weight,
             std::size_t count, std::vector<Factors>& products) {
  const std::size_t first = input.flat(pixel);
  const std::size_t step = input.is_channels_last ? 1 : input.area();
  for (std::size_t channel = 0; channel < count; ++channel) {
    products.push_back(
        {first + channel * step, weight + channel * static_cast<std::size_t>(filters.steps[1])});
  }
}

void add_window(Port& port, const Setup& setup, const Strides& filters,
                const ConvGeometry& geometry, std::size_t groups) {
  add_images(port, Image(setup), Image(setup, setup.output.shape));
  port.add("groups", groups);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const char* const side = axis == 0 ? "_height" : "_width";
    port.add(concat("kernel", side), filters.shape[2 + axis]);
    port.add(concat("stride", side), geometry.stride[axis]);
    port.add(concat("dilation", side), geometry.dilation[axis]);
    port.add(axis == 0 ? "padding_top" : "padding_left", geometry.padding[axis]);
  }
  constexpr std::array kAxisNames = {"output", "input", "row", "column"};
  for (std::size_t axis = 0; axis < kAxisNames.size(); ++axis) {
    port.add(concat("weight_", kAxisNames[axis], "_step"), filters.steps[axis]);
  }
}

/// A convolution in the terms of Layer and Window.
struct Convolution {
  explicit Convolution(const Setup& setup)
      : input(setup),
        weight_order(!input.is_channels_last   ? AxisOrder{}
                     : setup.flag("depthwise") ? AxisOrder{3, 0, 1, 2}
                                               : to_channels_first()),
        filters(filters_of(setup, input, weight_order)),
        geometry(geometry_over(setup, input, {filters.shape[2], filters.shape[3]})),
        window(with_groups(setup)) {}

  /// Unless they are stated, the groups follow from the shapes.
  Window with_groups(const Setup& setup) {
    const auto implied = static_cast<std::int64_t>(input.channels / filters.shape[1]);
    geometry.groups =
        static_cast<std::size_t>(std::max<std::int64_t>(setup.integer("groups", implied), 1));
    return convolution_window(input.planes(), filters.shape, geometry);
  }

  Image input;
  AxisOrder weight_order;
  Strides filters;
  ConvGeometry geometry;
  Window window;
};

Shape infer_conv2d(const Setup& setup) {
  const Convolution conv(setup);
  const Shape planes = conv.window.output_shape(conv.filters.shape[0]);
  return conv.input.shape_with(planes[1], {planes[2], planes[3]});
}

/// With channels last. Each group is a product whose rows are the windows, with zeros for padding.
Run convolve_floats(const Setup& setup, const Convolution& conv) {
  const Shape& shape = conv.filters.shape;
  const std::size_t inputs = shape[1];
  const std::size_t outputs = shape[0] / conv.geometry.groups;
  const auto step = static_cast<std::size_t>(conv.filters.steps[0]);
  std::vector<std::size_t> offsets(conv.window.taps() * inputs);
  for (std::size_t term = 0; term < offsets.size(); ++term) {
    offsets[term] = position_in(
        conv.filters, {0, term % inputs, term / inputs / shape[3], term / inputs % shape[3]});
  }
  const auto gather = [inputs, window = conv.window](const float* input, std::size_t group,
                                                     std::size_t row, double* terms) {
    const float* const image =
        input + row / window.output_area() * window.input_area() * window.channels() +
        group * inputs;
    window.for_each_tap(row % window.output_area(),
                        [&](std::size_t, std::optional<std::size_t> at) {
                          terms = at ? std::copy_n(image + *at * window.channels(), inputs, terms)
                                     : std::fill_n(terms, inputs, 0.0);
                        });
  };
  return float_product_run(setup, {.count = conv.geometry.groups,
                                   .place =
                                       [=](std::size_t group) {
                                         return FloatProducts::Place{group * outputs * step,
                                                                     group * outputs,
                                                                     group * outputs};
                                       },
                                   .rows = setup.output.size() / shape[0],
                                   .columns = outputs,
                                   .gather = gather,
                                   .weight_offsets = std::move(offsets),
                                   .column_step = step,
                                   .output_stride = shape[0]});
}

Computation convolve(const Setup& setup, const Convolution& conv) {
  if (fits_packed_layer(setup)) {
    Operand input = setup.input();
    input.shape = conv.input.is_line ? conv.input.planes() : input.shape;
    return by_packed_layer(setup, {input, conv.input.is_channels_last}, conv.weight_order,
                           conv.geometry);
  }
  const Shape& shape = conv.filters.shape;
  const auto list_products = [conv](std::size_t place, std::size_t group,
                                    std::vector<Factors>& products) {
    const Shape& weight = conv.filters.shape;
    const std::size_t area = conv.window.output_area();
    const std::size_t width = conv.input.sides[1];
    conv.window.for_each_tap(place % area, [&](std::size_t tap, std::optional<std::size_t> at) {
      if (at) {
        add_tap(conv.input, {place / area, group * weight[1], *at / width, *at % width},
                conv.filters,
                position_in(conv.filters, {group * (weight[0] / conv.geometry.groups), 0,
                                           tap / weight[3], tap % weight[3]}),
                weight[1], products);
      }
    });
  };
  Computation computation =
      by_direct_sum(setup, {.list_products = list_products,
                            .depth = conv.window.taps() * shape[1],
                            .channels = shape[0],
                            .channel_step = static_cast<std::size_t>(conv.filters.steps[0]),
                            .weight_axis = conv.weight_order.empty() ? 0 : conv.weight_order[0],
                            .groups = conv.geometry.groups,
                            .inner = conv.input.is_channels_last ? 1 : conv.window.output_area()});
  if (multiplies_floats(setup)) {
    run_on_pixels(setup, conv.input.is_channels_last, convolve_floats(setup, conv), computation);
  }
  return computation;
}

Computation prepare_conv2d(const Setup& setup) {
  if (setup.qdq() == QdqFate::unfused && setup.output.params) {
    return through_reals(setup, prepare_conv2d);
  }
  const Convolution conv(setup);
  Computation computation = convolve(setup, conv);
  extend_port(computation, [](const Setup& own, Port& port) {
    const Convolution again(own);
    port.kind = "conv2d";
    add_window(port, own, again.filters, again.geometry, again.geometry.groups);
  });
  const Sides kernel = {conv.filters.shape[2], conv.filters.shape[3]};
  if (const std::string_view doubt = padding_doubt(setup, conv.input, kernel, conv.geometry);
      !doubt.empty()) {
    computation.doubt = doubt;
  }
  if (setup.rules.misplaces_sparse_windows && setup.text("padding", "valid") == "same" &&
      conv.window.taps() > 1 &&
      unreached_by_same_padding(conv.geometry, kernel, conv.input.planes()) > 0) {
    computation.doubt =
        "the last window ends before the input does, and XNNPACK then gives wrong results";
  }
  return computation;
}

/// Each input is spread over the window from which a convolution of the output would make it.
struct TransposedConvolution {
  explicit TransposedConvolution(const Setup& setup)
      : input(setup),
        filters(filters_of(setup, input,
                           input.is_channels_last ? to_channels_first() : AxisOrder{1, 0, 2, 3})),
        groups(static_cast<std::size_t>(std::max<std::int64_t>(setup.integer("groups", 1), 1))),
        kernel{filters.shape[2], filters.shape[3]} {
    if (input.channels != filters.shape[1] || input.channels % groups != 0 || input.area() == 0) {
      fail("an input of ", setup.input().shape, " does not fit a weight of ", setup.input(1).shape);
    }
    output = stated_shape(setup);
    geometry = geometry_over(setup, Image(setup, output), kernel);
  }

  /// TFLite states the output's shape, and the others the padding that it follows from.
  Shape stated_shape(const Setup& setup) const {
    const std::size_t channels = filters.shape[0] * groups;
    if (const std::optional<Integers> given = setup.find_integers("output_shape", 3)) {
      Shape shape(given->begin(), given->end());
      if (std::any_of(given->begin(), given->end(),
                      [](std::int64_t length) { return length < 1; }) ||
          shape != input.shape_with(channels, Image(setup, shape).sides)) {
        fail("its output_shape does not fit an input of ", setup.input().shape, " and a weight of ",
             setup.input(1).shape);
      }
      return shape;
    }
    if (setup.text("padding", "valid") != "valid") {
      fail("with such padding it needs the attribute output_shape");
    }
    const ConvGeometry own = geometry_over(setup, input, kernel);
    const Integers extra = setup.find_integers("output_padding").value_or(Integers{});
    Sides sides = {1, 1};
    for (std::size_t axis = input.is_line ? 1 : 0; axis < 2; ++axis) {
      const auto wide = [](std::size_t length) { return static_cast<double>(length); };
      const double length = (wide(input.sides[axis]) - 1) * wide(own.stride[axis]) +
                            (wide(kernel[axis]) - 1) * wide(own.dilation[axis]) + 1 -
                            wide(own.padding[axis] + own.padding[2 + axis]) +
                            static_cast<double>(extra.empty() ? 0
                                                : axis == 0   ? extra.front()
                                                              : extra.back());
      if (length < 1 || length > INT32_MAX) {
        fail("its output would be ", length, " long");
      }
      sides[axis] = static_cast<std::size_t>(length);
    }
    return input.shape_with(channels, sides);
  }

  /// The input's row or column that a tap carries to a position of the output, if there is one.
  std::optional<std::size_t> source_of(std::size_t axis, std::size_t position,
                                       std::size_t tap) const {
    const std::size_t padded = position + geometry.padding[axis];
    const std::size_t reach = tap * geometry.dilation[axis];
    const std::size_t source = (padded - reach) / geometry.stride[axis];
    return reach <= padded && (padded - reach) % geometry.stride[axis] == 0 &&
                   source < input.sides[axis]
               ? std::optional(source)
               : std::nullopt;
  }

  Image input;
  Strides filters;
  std::size_t groups;
  Sides kernel;
  Shape output;
  ConvGeometry geometry;
};

Shape infer_conv_transpose2d(const Setup& setup) { return TransposedConvolution(setup).output; }

Computation prepare_conv_transpose2d(const Setup& setup) {
  if (setup.qdq() == QdqFate::unfused && setup.output.params) {
    return through_reals(setup, prepare_conv_transpose2d);
  }
  const TransposedConvolution conv(setup);
  const Image output(setup, conv.output);
  const std::size_t inputs = conv.input.channels / conv.groups;
  const auto list_products = [=](std::size_t place, std::size_t group,
                                 std::vector<Factors>& products) {
    const std::size_t position = place % output.area();
    for (std::size_t row = 0; row < conv.kernel[0]; ++row) {
      const std::optional<std::size_t> y = conv.source_of(0, position / output.sides[1], row);
      for (std::size_t column = 0; y && column < conv.kernel[1]; ++column) {
        if (const auto x = conv.source_of(1, position % output.sides[1], column)) {
          add_tap(conv.input, {place / output.area(), group * inputs, *y, *x}, conv.filters,
                  position_in(conv.filters, {0, group * inputs, row, column}), inputs, products);
        }
      }
    }
  };
  Computation computation =
      by_direct_sum(setup, {.list_products = list_products,
                            .depth = conv.kernel[0] * conv.kernel[1] * inputs,
                            .channels = output.channels,
                            .channel_step = static_cast<std::size_t>(conv.filters.steps[0]),
                            .weight_axis = output.is_channels_last ? 0U : 1U,
                            .groups = conv.groups,
                            .inner = output.is_channels_last ? 1 : output.area()});
  extend_port(computation, [](const Setup& own, Port& port) {
    const TransposedConvolution again(own);
    port.kind = "conv_transpose2d";
    add_window(port, own, again.filters, again.geometry, again.groups);
  });
  if (const std::optional<Params>& weight = setup.input(1).params;
      weight && convolution_rule(setup.rules.rule, *weight, conv.groups).rescaling ==
                    Rescaling::through_real) {
    computation.doubt = "oneDNN's kernel is far from the right sum on a CPU with AVX-512";
  }
  return computation;
}

/// PyTorch's quantized convolutions always give their channels last.
Integers lay_out_convolution(const Setup& setup) {
  return Image(setup).is_channels_last ? Integers{}
         : setup.output.params         ? lay_out_channels_last(setup)
                                       : lay_out_like_input(setup);
}

constexpr AttributeInfo kGroups = {"groups", AttributeKind::number,
                                   "The groups that a convolution's channels fall into"};
constexpr AttributeInfo kConv2dAttributes[] = {
    kActivation,
    kLayout,
    kStride,
    kPadding,
    kExplicitPadding,
    kDilation,
    kGroups,
    {"depthwise", AttributeKind::flag, "Under nhwc, the weight is [1, height, width, out]"}};
constexpr AttributeInfo kConvTranspose2dAttributes[] = {
    kActivation,
    kLayout,
    kStride,
    kPadding,
    kExplicitPadding,
    kDilation,
    kGroups,
    {"output_shape", AttributeKind::integers, "That of a transposed convolution"},
    {"output_padding", AttributeKind::integers, "In its place, the rows and columns to add"}};

}  // namespace

const Operator kConv2d = {.name = "conv2d",
                          .operands = "input, weight, bias",
                          .attributes = kConv2dAttributes,
                          .infer = infer_conv2d,
                          .prepare = prepare_conv2d,
                          .lay_out = lay_out_convolution};
const Operator kConvTranspose2d = {.name = "conv_transpose2d",
                                   .operands = "input, weight, bias, indices",
                                   .attributes = kConvTranspose2dAttributes,
                                   .infer = infer_conv_transpose2d,
                                   .prepare = prepare_conv_transpose2d,
                                   .lay_out = lay_out_convolution};

}  // namespace zeropoint::ops
