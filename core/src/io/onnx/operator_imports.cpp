#include "io/onnx/operator_imports.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::onnx {
namespace {

constexpr std::size_t kLeftOut = SIZE_MAX;

/// Copies a node's attributes into an Import, under the runtime's names.
struct Translation {
  std::int64_t integer(std::string_view name, std::int64_t fallback = 0) const {
    return node.attribute(name).integer.value_or(fallback);
  }

  void set(const char* name, zeropoint::Attribute value) {
    result.attributes[name] = std::move(value);
  }
  void word(const char* name, std::string_view text) { set(name, std::string(text)); }
  void number(const char* name, std::int64_t fallback, std::string_view own = {}) {
    set(name, static_cast<double>(integer(own.empty() ? name : own, fallback)));
  }
  void real(const char* name, float fallback) {
    set(name, double{node.attribute(name).real.value_or(fallback)});
  }
  void flag(const char* name, bool is_set) {
    if (is_set) {
      set(name, true);
    }
  }
  void list(const char* name, std::string_view own) {
    if (const std::vector<std::int64_t>& integers = node.attribute(own).integers;
        !integers.empty()) {
      set(name, integers);
    }
  }
  void refuse(bool is_so, const char* reason) const {
    if (is_so) {
      fail(reason);
    }
  }

  const Node& node;
  std::int64_t opset;
  Operands& operands;
  Import result;
};

void of_window(Translation& to) {
  to.refuse(to.integer("channels_last") != 0, "it has its channels last");
  to.refuse(to.node.attribute("kernel_shape").integers.size() > 2,
            "it has more than two spatial axes");
  to.word("layout", "nchw");
  to.list("stride", "strides");
  to.list("dilation", "dilations");
  const std::string_view automatic = to.node.attribute("auto_pad").text;
  const std::vector<std::int64_t>& pads = to.node.attribute("pads").integers;
  if (automatic.starts_with("SAME")) {
    to.word("padding", automatic == "SAME_UPPER" ? "same" : "same_lower");
  } else if (automatic != "VALID" && !pads.empty()) {
    to.set("explicit_padding",
           pads.size() == 2 ? std::vector<std::int64_t>{0, pads[0], 0, pads[1]} : pads);
  }
}

void of_conv(Translation& to) {
  of_window(to);
  to.number("groups", 1, "group");
}

void of_conv_transpose(Translation& to) {
  of_conv(to);
  to.list("output_padding", "output_padding");
  to.refuse(!to.node.attribute("output_shape").integers.empty() ||
                to.result.attributes.contains("padding"),
            "its padding follows from its output's shape");
}

void of_pool(Translation& to) {
  to.set("stride", std::vector<std::int64_t>{1});
  of_window(to);
  to.list("kernel_size", "kernel_shape");
  to.flag("ceil_mode", to.integer("ceil_mode") != 0);
  to.flag("counts_padding", to.integer("count_include_pad") != 0);
}

void of_gemm(Translation& to) {
  to.refuse(to.integer("transA") != 0, "it transposes its input");
  to.refuse(to.node.attribute("alpha").real.value_or(1) != 1 ||
                to.node.attribute("beta").real.value_or(1) != 1,
            "its alpha or its beta is not 1");
  if (const Value* const bias = to.node.input(to.node.is("QGemm") ? 6 : 2)) {
    const Shape shape =
        bias->constant ? to.operands.tensor(*bias->constant).shape : bias->shape.value_or(Shape{});
    to.refuse(shape.size() == 2 && shape[0] > 1, "its bias differs from row to row");
  }
  to.result.op = to.integer("transB") != 0 ? "linear" : "matmul";
  to.flag("keep_dims", to.integer("transB") != 0);
}

void of_clip(Translation& to) {
  to.result.places = {0};
  for (const std::size_t place : {1, 2}) {
    const char* const name = place == 1 ? "min" : "max";
    const std::optional<double> bound = to.node.input(place) != nullptr
                                            ? to.operands.scalar(to.node.input(place))
                                            : std::optional<double>(to.node.attribute(name).real);
    to.refuse(!bound && to.node.input(place) != nullptr,
              "its bounds are computed while the model runs");
    if (bound && std::isfinite(*bound)) {
      to.set(name, *bound);
    }
  }
}

void of_softmax(Translation& to) {
  const bool is_old = to.integer("opset", to.opset) < 13;
  to.number("axis", is_old ? 1 : -1);
  to.flag("spans_later_axes", is_old);
  to.flag("takes_log", to.node.is("LogSoftmax"));
}

void of_reduction(Translation& to) {
  to.refuse(to.integer("noop_with_empty_axes") != 0, "it may reduce nothing");
  to.list("axes", "axes");
  to.flag("keep_dims", to.integer("keepdims", 1) != 0);
  // An empty list of axes stands for all of them, as a missing one does.
  if (constant_of(to.node.input(1)) && to.operands.count(to.node.input(1)) == 0) {
    to.result.places = {0};
  }
}

void of_argmax(Translation& to) {
  to.refuse(to.integer("select_last_index") != 0, "the last index wins its ties");
  to.number("axis", 0);
  to.flag("keep_dims", to.integer("keepdims", 1) != 0);
}

void of_pad(Translation& to) {
  to.refuse(!is_one_of(to.node.attribute("mode").text, {"", "constant"}),
            "it pads with its own elements");
  to.refuse(to.node.input(3) != nullptr, "it names the axes that it pads");
  to.list("pads", "pads");
  to.word("pads_order", "begins_first");
  if (to.node.attribute("value").real) {
    to.real("value", 0);
  }
}

void of_resize(Translation& to) {
  const std::string_view mode = to.node.attribute("mode").text;
  const std::string_view named = to.node.attribute("coordinate_transformation_mode").text;
  const std::string_view coordinates = named.empty() ? "half_pixel" : named;
  to.refuse(to.opset < 11 || !is_one_of(mode, {"", "nearest", "linear"}) ||
                !is_one_of(coordinates,
                           {"half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"}) ||
                to.integer("antialias") != 0 || !to.node.attribute("axes").integers.empty() ||
                !is_one_of(to.node.attribute("keep_aspect_ratio_policy").text, {"", "stretch"}),
            "it resizes in a way that is not supported");
  to.word("layout", "nchw");
  to.flag("align_corners", coordinates == "align_corners");
  to.flag("half_pixel_centers", coordinates.ends_with("half_pixel"));
  to.flag("pins_single_pixel", coordinates == "pytorch_half_pixel");
  if (mode == "linear") {
    to.result.op = "resize_bilinear";
  } else {
    const std::string_view rounding = to.node.attribute("nearest_mode").text;
    to.word("rounding", is_one_of(rounding, {"floor", "ceil", "round_prefer_ceil"})
                            ? rounding
                            : "round_prefer_floor");
  }
  to.result.places = {0, 3};
  if (to.node.input(3) == nullptr) {
    const std::vector<double> scales =
        to.operands.count(to.node.input(2)) == 4
            ? to.operands.numbers(to.node.input(2)).value_or(std::vector<double>{})
            : std::vector<double>{};
    to.refuse(scales.empty() || scales[0] != 1 || scales[1] != 1,
              "its scales are not constants for the height and the width alone");
    to.set("height_factor", scales[2]);
    to.set("width_factor", scales[3]);
  }
}

void of_slice(Translation& to) {
  to.list("begin", "starts");
  to.list("end", "ends");
  to.list("axes", "axes");
  to.result.places = {0, 1, 2, 4, 3};
}

void of_split(Translation& to) {
  to.number("axis", 0);
  to.list("sizes", "split");
  to.result.places = {0, kLeftOut, 1};
}

void of_axes(Translation& to) { to.list("axes", "axes"); }

void of_norm(Translation& to) {
  to.refuse(to.integer("training_mode") != 0, "it is in training mode");
  to.real("epsilon", 1e-5F);
  if (to.node.is("LayerNormalization")) {
    to.number("axis", -1);
  }
}

struct Row {
  std::string_view kind;
  std::string_view op;
  Holds holds = Holds::same_type;
  void (*translate)(Translation&) = nullptr;
};

// clang-format off
constexpr Row kRows[] = {
    {"Conv", "conv2d", Holds::same_type, of_conv},
    {"ConvTranspose", "conv_transpose2d", Holds::same_type, of_conv_transpose},
    {"Gemm", "linear", Holds::same_type, of_gemm},
    {"MatMul", "matmul"}, {"Add", "add"}, {"Sub", "sub"}, {"Mul", "mul"}, {"Div", "div"}, {"Pow", "pow"},
    {"Relu", "relu"}, {"Sigmoid", "sigmoid"}, {"Tanh", "tanh"}, {"HardSwish", "hard_swish"},
    {"Erf", "erf"}, {"Exp", "exp"}, {"Log", "log"}, {"Sqrt", "sqrt"},
    {"Clip", "clamp", Holds::same_type, of_clip},
    {"LeakyRelu", "leaky_relu", Holds::same_type, [](Translation& to) { to.real("alpha", 0.01F); }},
    {"HardSigmoid", "hard_sigmoid", Holds::same_type, [](Translation& to) { to.real("alpha", 0.2F); to.real("beta", 0.5F); }},
    {"Gelu", "gelu", Holds::same_type, [](Translation& to) { to.flag("uses_tanh", to.node.attribute("approximate").text == "tanh"); }},
    {"Softmax", "softmax", Holds::same_type, of_softmax},
    {"LogSoftmax", "softmax", Holds::same_type, of_softmax},
    {"BatchNormalization", "batch_norm", Holds::same_type, of_norm},
    {"LayerNormalization", "layer_norm", Holds::same_type, of_norm},
    {"AveragePool", "average_pool", Holds::same_type, of_pool},
    {"MaxPool", "max_pool", Holds::same_grid, of_pool},
    {"GlobalAveragePool", "adaptive_average_pool", Holds::same_type, of_window},
    {"GlobalMaxPool", "adaptive_max_pool", Holds::same_grid, of_window},
    {"ReduceMean", "mean", Holds::same_type, of_reduction},
    {"ReduceSum", "sum", Holds::same_type, of_reduction},
    {"ArgMax", "argmax", Holds::indices, of_argmax},
    {"Resize", "resize_nearest", Holds::same_grid, of_resize},
    {"Concat", "concat", Holds::same_type, [](Translation& to) { to.number("axis", 1); }},
    {"Pad", "pad", Holds::same_type, of_pad},
    {"Identity", "identity", Holds::same_grid},
    {"Dropout", "identity", Holds::same_grid, [](Translation& to) {
       to.refuse(to.node.input(2) != nullptr && to.operands.scalar(to.node.input(2)) != 0.0, "it may be in training mode");
       to.result.places = {0}; }},
    {"Reshape", "reshape", Holds::same_grid, [](Translation& to) { to.flag("zero_keeps_length", to.integer("allowzero") == 0); }},
    {"Flatten", "flatten", Holds::same_grid, [](Translation& to) { to.number("axis", 1); to.flag("gives_matrix", true); }},
    {"Squeeze", "squeeze", Holds::same_grid, of_axes},
    {"Unsqueeze", "unsqueeze", Holds::same_grid, of_axes},
    {"Expand", "expand", Holds::same_grid},
    {"Transpose", "transpose", Holds::same_grid, [](Translation& to) { to.list("axes", "perm"); }},
    {"Slice", "strided_slice", Holds::same_grid, of_slice},
    {"Split", "split", Holds::same_grid, of_split},
    {"Gather", "gather", Holds::same_grid, [](Translation& to) { to.number("axis", 0); to.flag("counts_from_end", true); }},
    {"Shape", "shape", Holds::indices, [](Translation& to) {
       to.refuse(to.integer("start") != 0 || to.node.attribute("end").integer.has_value(), "it gives a part of the shape"); }},
};
// clang-format on

}  // namespace

Import import_operator(std::string_view kind, const Node& node, std::int64_t opset,
                       Operands& operands) {
  const auto* const row = std::find_if(std::begin(kRows), std::end(kRows),
                                       [&](const Row& each) { return each.kind == kind; });
  if (row == std::end(kRows) || !node.is_known_domain) {
    fail("the operator ", node.op.substr(0, 100), " is not supported");
  }
  Translation translation{node, opset, operands, {row->op, row->holds, {}, {}}};
  // Before opset 7, this lined the second operand up with the first otherwise than from the end.
  translation.refuse(
      translation.integer("broadcast") != 0 && node.attribute("axis").integer.has_value(),
      "it broadcasts from a stated axis, as ONNX did before opset 7");
  if (row->translate != nullptr) {
    row->translate(translation);
  }
  return std::move(translation.result);
}

}  // namespace zeropoint::io::onnx
