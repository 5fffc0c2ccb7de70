// Each of our operators as ONNX's.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/message.hpp"
#include "model/export/probes.hpp"
#include "model/qdq/qdq_builder.hpp"
#include "ops/formula.hpp"
#include "ops/pool_windows.hpp"
#include "ops/strides.hpp"

namespace zeropoint::model::qdq {
namespace {

using ops::Integers;
using ops::Setup;

/// Adds the node that stands for the layer.
std::string add_main(Builder& builder, const std::string& op, std::vector<std::string> inputs,
                     Attributes attributes = {}) {
  std::string name = builder.add(op, std::move(inputs), std::move(attributes));
  builder.mark_main();
  return name;
}

const AnyTensor& constant_weight(const Setup& setup) {
  const ops::Operand& weight = setup.input(1);
  if (weight.constant == nullptr || !(is_float(weight.type) || weight.params) ||
      !(is_float(setup.output.type) || setup.output.params)) {
    fail("it needs a constant weight, and floats or codes with their scales");
  }
  return *weight.constant;
}

AnyTensor with_axes(const AnyTensor& tensor, const std::vector<std::size_t>& order) {
  const ops::Strides stored(tensor.shape);
  ops::Strides moved = stored;
  AnyTensor result = tensor;
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    result.shape[axis] = moved.shape[axis] = stored.shape[order[axis]];
    moved.steps[axis] = stored.steps[order[axis]];
    if (tensor.params && tensor.params->axis() == static_cast<int>(order[axis])) {
      ParamsOptions options = tensor.params->options();
      options.axis = static_cast<int>(axis);
      result.params = Params(options);
    }
  }
  for (std::size_t flat = 0, size = order.empty() ? 0 : tensor.size(); flat < size; ++flat) {
    buffer_of(result).set(flat, tensor[moved(flat)]);
  }
  return result;
}

/// A line has no entries for its height.
template <class Sides>
Integers sides_for(const ops::Image& image, const Sides& sides) {
  Integers list;
  for (std::size_t at = 0; at < sides.size(); ++at) {
    if (!image.is_line || at % 2 == 1) {
      list.push_back(static_cast<std::int64_t>(sides[at]));
    }
  }
  return list;
}

Attributes window_of(const ops::Image& image, ops::Sides kernel, const ConvGeometry& geometry) {
  return {{"kernel_shape", sides_for(image, kernel)},
          {"strides", sides_for(image, geometry.stride)},
          {"pads", sides_for(image, geometry.padding)}};
}

std::string add_convolution(Builder& builder, const Setup& setup, bool is_transposed) {
  const ops::Image input(setup);
  const ops::Image output(setup, setup.output.shape);
  using Order = std::vector<std::size_t>;
  const AnyTensor weight = with_axes(
      constant_weight(setup), !input.is_channels_last                    ? Order{}
                              : is_transposed || setup.flag("depthwise") ? Order{3, 0, 1, 2}
                                                                         : Order{0, 3, 1, 2});
  const ops::Sides kernel = {input.is_line ? 1 : weight.shape[2], weight.shape.back()};
  const ConvGeometry geometry = geometry_over(setup, is_transposed ? output : input, kernel);
  Attributes attributes = window_of(input, kernel, geometry);
  attributes.emplace_back("dilations", sides_for(input, geometry.dilation));
  attributes.emplace_back(
      "group",
      static_cast<std::int64_t>((is_transposed ? output : input).channels / weight.shape[1]));
  if (is_transposed) {
    std::array<std::int64_t, 2> extra{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      extra[axis] = static_cast<std::int64_t>(output.sides[axis] + geometry.padding[axis] +
                                              geometry.padding[2 + axis]) -
                    static_cast<std::int64_t>((input.sides[axis] - 1) * geometry.stride[axis] +
                                              (kernel[axis] - 1) * geometry.dilation[axis] + 1);
    }
    attributes.emplace_back("output_padding", sides_for(input, extra));
  }
  return add_main(builder, is_transposed ? "ConvTranspose" : "Conv",
                  {builder.layer_input(weight), builder.real(weight), builder.bias(weight)},
                  attributes);
}

std::string add_linear(Builder& builder, const Setup& setup, bool has_inputs_first) {
  const AnyTensor weight =
      has_inputs_first ? with_axes(constant_weight(setup), {1, 0}) : constant_weight(setup);
  const Shape rows = {setup.input().size() / weight.shape[1], weight.shape[1]};
  std::string input = builder.layer_input(weight);
  if (setup.input().shape != rows) {
    input = builder.keep_params(
        builder.add("Reshape", {input, builder.integers({-1, static_cast<std::int64_t>(rows[1])})}),
        setup.input());
  }
  std::string sums = add_main(builder, "Gemm", {input, builder.real(weight), builder.bias(weight)},
                              {{"transB", std::int64_t{1}}});
  if (setup.output.shape.size() == 2) {
    return sums;
  }
  Integers shape(setup.output.shape.begin(), setup.output.shape.end());
  shape[0] = -1;
  return builder.add("Reshape", {builder.keep_params(sums, setup.output), builder.integers(shape)});
}

/// With ceil_mode, a runtime drops a last window that would start in the padding, but ONNX's shape
/// inference counts it. Without the padding that no window reaches, the two agree.
void trim_padding(ops::PoolWindows& windows) {
  ConvGeometry& geometry = windows.geometry;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::size_t reached = (windows.sides[axis] - 1) * geometry.stride[axis] +
                                (windows.kernel[axis] - 1) * geometry.dilation[axis] + 1;
    const std::size_t unpadded = geometry.padding[axis] + windows.input.sides[axis];
    if (reached < unpadded) {
      fail("ONNX's ceil_mode would give it one more window");
    }
    geometry.padding[2 + axis] = std::min(geometry.padding[2 + axis], reached - unpadded);
  }
}

std::string add_pool(Builder& builder, const Setup& setup, bool adapts, bool averages) {
  ops::PoolWindows windows(setup, adapts);
  if (adapts && windows.is_global()) {
    return add_main(builder, averages ? "GlobalAveragePool" : "GlobalMaxPool", {builder.real(0)});
  }
  for (std::size_t axis = 0; adapts && axis < 2; ++axis) {
    if (windows.input.sides[axis] % windows.sides[axis] != 0) {
      fail("its windows differ in size, which no pool of ONNX's allows");
    }
    windows.kernel[axis] = windows.geometry.stride[axis] =
        windows.input.sides[axis] / windows.sides[axis];
  }
  if (setup.flag("ceil_mode")) {
    trim_padding(windows);
  }
  Attributes attributes = window_of(windows.input, windows.kernel, windows.geometry);
  attributes.emplace_back("ceil_mode", std::int64_t{setup.flag("ceil_mode") ? 1 : 0});
  if (averages) {
    attributes.emplace_back("count_include_pad",
                            std::int64_t{setup.flag("counts_padding") ? 1 : 0});
  } else {
    attributes.emplace_back("dilations", sides_for(windows.input, windows.geometry.dilation));
  }
  return add_main(builder, averages ? "AveragePool" : "MaxPool", {builder.real(0)}, attributes);
}

std::string add_bilinear(Builder& builder, const Setup& setup) {
  const Shape planes = ops::Image(setup, setup.output.shape).planes();
  const std::string mode = setup.flag("align_corners")         ? "align_corners"
                           : !setup.flag("half_pixel_centers") ? "asymmetric"
                           : setup.flag("pins_single_pixel")   ? "pytorch_half_pixel"
                                                               : "half_pixel";
  const auto height = static_cast<float>(setup.number("height_factor", 0));
  const auto width = static_cast<float>(setup.number("width_factor", 0));
  const bool has_factors = height > 0 && width > 0;
  return add_main(
      builder, "Resize",
      {builder.real(0), "",
       has_factors ? builder.constant({{4}, std::vector{1.0F, 1.0F, height, width}}) : "",
       has_factors ? "" : builder.integers({planes.begin(), planes.end()})},
      {{"mode", "linear"}, {"coordinate_transformation_mode", mode}});
}

std::string add_gelu(Builder& builder, const Setup& setup) {
  const std::string x = builder.real(0);
  const auto times = [&](const std::string& a, double factor) {
    return builder.add("Mul", {a, builder.number(static_cast<float>(factor))});
  };
  std::string curve;
  if (setup.flag("uses_tanh")) {
    const std::string cubic = times(builder.add("Pow", {x, builder.number(3)}), 0.044715);
    curve = builder.add("Tanh",
                        {times(builder.add("Add", {x, cubic}), std::sqrt(2 / std::numbers::pi))});
  } else {
    curve = builder.add("Erf", {times(x, 1 / std::numbers::sqrt2)});
  }
  return times(builder.add("Mul", {x, builder.add("Add", {curve, builder.number(1)})}), 0.5);
}

std::string add_softmax(Builder& builder, const Setup& setup) {
  const Shape& shape = setup.input().shape;
  const std::size_t axis = ops::axis_in(setup.integer("axis", -1), shape.size());
  if (setup.flag("spans_later_axes") && axis + 1 < shape.size()) {
    fail("it spans several axes, which ONNX's Softmax no longer does");
  }
  const auto beta = static_cast<float>(setup.number("beta", 1));
  return add_main(
      builder, setup.flag("takes_log") ? "LogSoftmax" : "Softmax",
      {beta == 1 ? builder.real(0) : builder.add("Mul", {builder.real(0), builder.number(beta)})},
      {{"axis", static_cast<std::int64_t>(axis)}});
}

std::string add_norm(Builder& builder, const Setup& setup, bool is_batch_norm) {
  const Shape& shape = setup.input().shape;
  const std::size_t axis =
      is_batch_norm ? 1 : ops::axis_in(setup.integer("axis", -1), shape.size());
  const Shape own = is_batch_norm
                        ? Shape{shape.at(1)}
                        : Shape(shape.begin() + static_cast<std::ptrdiff_t>(axis), shape.end());
  std::vector<std::string> inputs = {builder.real(0)};
  for (std::size_t operand = 1; operand < (is_batch_norm ? 5U : 3U); ++operand) {
    inputs.push_back(
        setup.has(operand)
            ? builder.real(operand)
            : builder.constant({own, std::vector(element_count(own), operand == 1 ? 1.0F : 0.0F)}));
  }
  Attributes attributes = {{"epsilon", static_cast<float>(setup.number("epsilon", 1e-5))}};
  if (!is_batch_norm) {
    attributes.emplace_back("axis", static_cast<std::int64_t>(axis));
  }
  return add_main(builder, is_batch_norm ? "BatchNormalization" : "LayerNormalization", inputs,
                  attributes);
}

std::string add_reduction(Builder& builder, const Setup& setup, std::string_view op) {
  Attributes attributes = {{"keepdims", std::int64_t{setup.flag("keep_dims") ? 1 : 0}}};
  if (op == "argmax") {
    attributes.emplace_back("axis", ops::axis_of(setup, -1, 1));
    const std::string found = add_main(builder, "ArgMax", {builder.real(0)}, attributes);
    return setup.output.type == ValueType::int64
               ? found
               : builder.add("Cast", {found}, {{"to", io::onnx::type_number("int32")}});
  }
  Integers all(setup.input().shape.size());
  std::iota(all.begin(), all.end(), 0);
  const Integers axes = setup.find_integers("axes", 1).value_or(all);
  if (axes.empty()) {
    return builder.real(0);
  }
  if (op == "sum") {
    return add_main(builder, "ReduceSum", {builder.real(0), builder.integers(axes)}, attributes);
  }
  attributes.emplace_back("axes", axes);
  return add_main(builder, "ReduceMean", {builder.real(0)}, attributes);
}

std::string add_join(Builder& builder, const Setup& setup, bool adds_axis) {
  const auto axis =
      static_cast<std::int64_t>(ops::axis_in(setup.integer("axis", 0), setup.output.shape.size()));
  std::vector<std::string> inputs;
  inputs.reserve(setup.inputs.size());
  for (std::size_t operand = 0; operand < setup.inputs.size(); ++operand) {
    inputs.push_back(
        adds_axis ? builder.add("Unsqueeze", {builder.real(operand), builder.integers({axis})})
                  : builder.real(operand));
  }
  return add_main(builder, "Concat", inputs, {{"axis", axis}});
}

/// The operators that have ONNX's under another name, with all their operands.
std::optional<std::string> add_namesake(Builder& builder, const Setup& setup, std::string_view op) {
  constexpr std::pair<std::string_view, const char*> kNames[] = {{"add", "Add"},
                                                                 {"sub", "Sub"},
                                                                 {"mul", "Mul"},
                                                                 {"div", "Div"},
                                                                 {"pow", "Pow"},
                                                                 {"matmul", "MatMul"},
                                                                 {"sigmoid", "Sigmoid"},
                                                                 {"tanh", "Tanh"},
                                                                 {"erf", "Erf"},
                                                                 {"exp", "Exp"},
                                                                 {"log", "Log"},
                                                                 {"sqrt", "Sqrt"},
                                                                 {"hard_swish", "HardSwish"}};
  const auto* const found = std::find_if(std::begin(kNames), std::end(kNames),
                                         [&](const auto& each) { return each.first == op; });
  if (found == std::end(kNames) || setup.has(2) || setup.flag("rounds_down") ||
      (op == "matmul" && setup.output.type == ValueType::int32)) {
    return std::nullopt;
  }
  return add_main(builder, found->second, {builder.real(0), setup.has(1) ? builder.real(1) : ""});
}

std::string add_operator(Context& context, Builder& builder, const runtime::Task& task,
                         const Setup& setup) {
  const GraphNode& node = builder.chain.node_of(task);
  const std::string& op = node.op;
  const auto real = [&](const char* name, double fallback) {
    return static_cast<float>(setup.number(name, fallback));
  };
  if (const std::optional<std::string> result = add_namesake(builder, setup, op)) {
    return *result;
  }
  if (op == "conv2d" || op == "conv_transpose2d") {
    return add_convolution(builder, setup, op != "conv2d");
  }
  if (op == "linear" || (op == "matmul" && setup.input(1).shape.size() == 2)) {
    return add_linear(builder, setup, op == "matmul");
  }
  if (op.ends_with("_pool")) {
    return add_pool(builder, setup, op.starts_with("adaptive"), op.ends_with("average_pool"));
  }
  if (op == "relu" || op == "clamp" ||
      ((op == "quantize" || op == "dequantize") && !setup.has(1))) {
    return builder.real(0);
  }
  if (op == "gather" && setup.input(1).constant == nullptr) {
    return add_main(builder, "Gather", {builder.real(0), builder.real(1)},
                    {{"axis", setup.integer("axis", 0)}});
  }
  if (exports::only_moves_elements(node)) {
    return add_moves(context, builder, task);
  }
  if (op == "concat" || op == "stack") {
    return add_join(builder, setup, op == "stack");
  }
  if (op == "mean" || op == "sum" || op == "argmax") {
    return add_reduction(builder, setup, op);
  }
  if (op.ends_with("_norm")) {
    return add_norm(builder, setup, op == "batch_norm");
  }
  if (op.ends_with("_scalar")) {
    return add_main(builder, op == "add_scalar" ? "Add" : "Mul",
                    {builder.real(0), builder.number(real("scalar", op == "add_scalar" ? 0 : 1))});
  }
  if (op == "leaky_relu") {
    return add_main(builder, "LeakyRelu", {builder.real(0)}, {{"alpha", real("alpha", 0.2)}});
  }
  if (op == "hard_sigmoid") {
    return add_main(builder, "HardSigmoid", {builder.real(0)},
                    {{"alpha", real("alpha", 1.0 / 6)}, {"beta", real("beta", 0.5)}});
  }
  if (op == "cast" && !setup.input().params) {
    return add_main(builder, "Cast", {builder.real(0)},
                    {{"to", io::onnx::type_number(type_name(setup.output.type))}});
  }
  if (op == "softmax") {
    return add_softmax(builder, setup);
  }
  if (op == "gelu") {
    return add_gelu(builder, setup);
  }
  if (op == "resize_bilinear") {
    return add_bilinear(builder, setup);
  }
  fail(op, " from ", type_name(setup.input().type), " to ", type_name(setup.output.type),
       " has no QDQ form");
}

/// A fused activation that the range of the codes already makes is left out, as quantizers do.
std::string add_activation(Builder& builder, const Setup& setup, const std::string& op,
                           const std::string& input) {
  const std::array<float, 2> bounds = ops::bounds_of(setup, op == "relu" ? "relu" : "none");
  const bool is_fused = op != "relu" && op != "clamp";
  if ((std::isinf(bounds[0]) && std::isinf(bounds[1])) ||
      (is_fused && setup.output.params &&
       ops::OutputGrid(setup.output, bounds).range == setup.output.params->clamp_range())) {
    return input;
  }
  if (!is_float(setup.output.type) && !setup.output.params) {
    fail("it clamps plain integers");
  }
  const auto bound = [&](float each) { return std::isinf(each) ? "" : builder.number(each); };
  return bounds[0] == 0 && std::isinf(bounds[1])
             ? add_main(builder, "Relu", {input})
             : add_main(builder, "Clip", {input, bound(bounds[0]), bound(bounds[1])});
}

}  // namespace

void add_task(Context& context, Builder& builder, const runtime::Task& task) {
  const runtime::Plan& plan = *builder.chain.plan;
  const Setup setup = plan.setup_of(context, task, plan.engine);
  const std::string& op = builder.chain.node_of(task).op;
  const bool takes_images =
      op.starts_with("conv") || op.ends_with("_pool") || op == "resize_bilinear";
  builder.begin(task, takes_images && ops::Image(setup).is_channels_last);
  builder.end(add_activation(builder, setup, op, add_operator(context, builder, task, setup)));
}

}  // namespace zeropoint::model::qdq
