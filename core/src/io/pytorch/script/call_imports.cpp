// PyTorch's operators in the runtime's terms: one row each, and a function for its arguments.

#include <algorithm>
#include <cmath>
#include <span>

#include "base/message.hpp"
#include "base/word_list.hpp"
#include "io/pytorch/script/call.hpp"
#include "io/pytorch/script/operator_tables.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

using Integers = std::vector<std::int64_t>;

void of_quantize(Call& call) {
  const std::optional<DType> dtype = quantized_dtype(call.number(3, "dtype"));
  if (!dtype || dtype == DType::int32) {
    fail("it quantizes to neither quint8 nor qint8");
  }
  call.output.dtype = name_of(*dtype);
  call.give_params(1);
}

void of_linear(Call& call) {
  if (call.is_quantized) {
    import_packed(call);
    return;
  }
  call.take(1, "weight");
  call.take(2, "bias");
  call.flag("keep_dims", true);
}

/// bias + x × w, which is what a Linear becomes when a graph is decomposed.
void of_addmm(Call& call) {
  if (call.number(3, "beta", 1) != 1 || call.number(4, "alpha", 1) != 1) {
    fail("it scales its terms");
  }
  GraphBuilder& built = call.tracer.built;
  const Edge bias = call.tracer.tensor(call.arguments.get(0));
  const Edge input = call.tracer.tensor(call.arguments.get(1));
  const Edge matrix = call.tracer.tensor(call.arguments.get(2));
  call.output = value_like(built.values[input]);
  // The transposition comes just before its use.
  const GraphBuilder::Node* const last = built.nodes.empty() ? nullptr : &built.nodes.back();
  if (last != nullptr && last->op == "transpose" && last->obstacle.empty() &&
      last->outputs == std::vector{matrix} && built.values[bias].shape.size() == 1 &&
      (last->attributes.empty() || last->attributes == Attributes{{"axes", Integers{1, 0}}})) {
    call.node = {"linear", {input, last->inputs[0], bias}, {{"keep_dims", true}}};
  } else {
    call.node.inputs = {built.add({"matmul", {input, matrix}}, call.output), bias};
  }
}

void of_convolution(Call& call) {
  (call.is_quantized ? import_packed : import_float_convolution)(call);
}

void of_clamp(Call& call) {
  const bool is_hardtanh = call.op == "hardtanh";
  const double low = call.op == "relu6" ? 0
                                        : call.number(1, is_hardtanh ? "min_val" : "min",
                                                      is_hardtanh ? -1 : -HUGE_VAL);
  const double high = call.op == "relu6" ? 6
                                         : call.number(2, is_hardtanh ? "max_val" : "max",
                                                       is_hardtanh ? 1 : HUGE_VAL);
  for (const auto& [name, bound] : {std::pair("min", low), std::pair("max", high)}) {
    if (std::isfinite(bound)) {
      call.set(name, bound);
    }
  }
  call.flag("makes_new_tensor", true);
}

void of_bounded(Call& call) {
  if (call.output.scale && !call.is_quantized) {
    const ActivationRecord fixed =
        fixed_output(call.op, parse_dtype(call.output.dtype)).value_or(ActivationRecord{});
    call.output.scale = fixed.scale;
    call.output.zero_point = fixed.zero_point;
  }
}

void of_silu(Call& call) {
  const Edge gate = call.tracer.built.add({"sigmoid", call.node.inputs}, call.output);
  call.node.inputs.emplace_back(gate);
}

void of_softmax(Call& call) {
  call.set("axis", call.number(1, "dim"));
  call.flag("takes_log", call.op == "log_softmax");
}

void of_batch_norm(Call& call) {
  for (std::size_t position = 1; position <= 4; ++position) {
    call.take(position);
  }
  if (!call.is_quantized && call.number(5, "training") != 0) {
    fail("it is in training mode");
  }
  call.set("epsilon", call.number(call.is_quantized ? 5 : 7, "eps"));
  if (call.op.ends_with("_relu")) {
    call.set("activation", std::string("relu"));
  }
}

void of_layer_norm(Call& call) {
  call.set("axis", -static_cast<double>(call.integers(1, "normalized_shape").size()));
  call.take(2, "weight");
  call.take(3, "bias");
  call.set("epsilon", call.number(4, "eps", 1e-5));
}

void of_pool(Call& call) {
  call.set_spatial_axes(call.op.ends_with("1d") ? 1 : 2);
  if (call.op.starts_with("adaptive")) {
    call.node.inputs.emplace_back(call.tracer.sizes(call.arguments.get(1, "output_size")));
    return;
  }
  const bool averages = call.op.starts_with("avg");
  const Integers kernel = call.integers(1, "kernel_size");
  call.set("kernel_size", kernel);
  call.set("stride", call.integers(2, "stride", kernel));
  call.set("explicit_padding", call.integers(3, "padding", {0}));
  call.flag("ceil_mode", call.number(averages ? 4 : 5, "ceil_mode", 0) != 0);
  if (!averages) {
    call.set("dilation", call.integers(4, "dilation", {1}));
  } else if (call.find(6, "divisor_override")) {
    fail("it overrides its divisor");
  }
  call.flag("counts_padding", averages && call.number(5, "count_include_pad", 1) != 0);
}

void of_reduction(Call& call) {
  if (const Integers axes = call.integers(1, "dim"); !axes.empty()) {
    call.set("axes", axes);
  }
  call.flag("keep_dims", call.number(2, "keepdim", 0) != 0);
  if (call.find(3, "dtype")) {
    fail("it changes the dtype");
  }
}

void of_argmax(Call& call) {
  if (!call.find(1, "dim")) {
    call.node.inputs[0] =
        call.tracer.built.add({"flatten", call.node.inputs, {{"axis", 0.0}}}, call.output);
  }
  call.set("axis", call.number(1, "dim", 0));
  call.flag("keep_dims", call.number(2, "keepdim", 0) != 0);
  call.output = plain_value("int64");
}

void of_resize(Call& call) {
  const bool is_function = call.op == "interpolate";
  const std::string_view mode = !is_function           ? call.op
                                : call.find(3, "mode") ? call.arguments.get(3, "mode").text
                                                       : "nearest";
  const bool is_bilinear = is_one_of(mode, {"bilinear", "upsample_bilinear2d"});
  if ((!is_bilinear && !is_one_of(mode, {"nearest", "upsample_nearest2d"})) ||
      (is_function &&
       (call.number(5, "recompute_scale_factor", 0) != 0 || call.number(6, "antialias", 0) != 0))) {
    fail("it resizes in a way that is not supported");
  }
  call.set_spatial_axes(2);
  if (is_bilinear) {
    call.node.op = "resize_bilinear";
    call.flag(call.number(is_function ? 4 : 2, "align_corners", 0) != 0 ? "align_corners"
                                                                        : "half_pixel_centers",
              true);
  }
  if (const std::optional<Value> size = call.find(1, "size")) {
    call.node.inputs.emplace_back(
        call.tracer.sizes(size->as_number() ? call.tracer.heap.make_list({*size}) : *size));
  }
  const std::size_t place = is_bilinear && !is_function ? 3 : 2;
  if (const std::optional<Value> given = call.find(place, "scale_factor")) {
    std::vector<double> factors = call.tracer.heap.numbers(*given);
    if (factors.empty()) {
      factors = {call.number(place, "scale_factor")};
      factors.push_back(is_function ? factors[0] : call.number(place + 1));
    }
    call.set("height_factor", factors.front());
    call.set("width_factor", factors.back());
  }
}

void of_joining(Call& call) {
  const Value list = call.arguments.get(0);
  const std::size_t count = call.tracer.heap.length(list).value_or(0);
  if (count == 0 || count > 4096) {
    fail("the code does not show which tensors it joins");
  }
  for (std::size_t index = 0; index < count; ++index) {
    call.node.inputs.emplace_back(
        call.tracer.tensor(call.tracer.heap.item(list, static_cast<double>(index))));
  }
  call.output = value_like(call.input());
  call.set("axis", call.number(1, "dim", 0));
  if (call.is_quantized && call.find(2, "scale")) {
    call.give_params(2);
  }
  if (call.op.ends_with("_relu")) {
    call.set("activation", std::string("relu"));
  }
}

void of_pad(Call& call) {
  const bool has_mode = call.op == "pad";
  if (has_mode && call.find(2, "mode") && call.arguments.get(2, "mode").text != "constant") {
    fail("it pads with its own elements");
  }
  call.node.inputs.emplace_back(call.tracer.sizes(call.arguments.get(1, "pad")));
  call.set("pads_order", std::string("last_axis_first"));
  call.set("value", call.number(has_mode ? 3 : 2, "value", 0));
}

void of_copy(Call& call) {
  // c10::MemoryFormat: 0 is row-major, 1 keeps the order, and 2 has the channels last.
  const double format = call.number(1, "memory_format", call.op == "clone" ? 1 : 0);
  call.set("memory", std::string(format == 0   ? "row_major"
                                 : format == 1 ? "dense"
                                               : "channels_last"));
}

void of_dropout(Call& call) {
  if (call.op != "detach" && call.number(2, "train") != 0) {
    fail("it is in training mode");
  }
  call.result = call.node.inputs[0];
}

void of_to(Call& call) {
  constexpr double kFloat32 = 6;  // c10::ScalarType
  if (call.number(1, "dtype") != kFloat32 || call.input().scale) {
    fail("it converts codes, or to another type than float32");
  }
  call.result = call.tracer.operand(call.arguments.get(0), "float32");
}

void of_shape_list(Call& call) {
  call.node.inputs.emplace_back(call.tracer.sizes(call.arguments.get(1)));
}

void of_slice(Call& call) {
  const bool selects = call.op == "select";
  const auto bound = [&](std::size_t position, std::string_view name, double fallback) {
    const Value given = call.find(position, name).value_or(Value::of(fallback));
    const bool is_endless = given.as_number() > INT32_MAX;
    return call.tracer.sizes(
        call.tracer.heap.make_list({is_endless ? Value::of(INT32_MAX) : given}));
  };
  call.set("axes", call.integers(1, "dim", {0}));
  call.node.inputs.emplace_back(bound(2, selects ? "index" : "start", 0));
  call.node.inputs.emplace_back(bound(selects ? SIZE_MAX : 3, "end", INT32_MAX));
  call.set(selects ? "shrink_axis_mask" : "strides",
           selects ? Attribute(1.0) : Attribute(call.integers(4, "step", {1})));
}

void of_split(Call& call) {
  const Edge input = call.node.inputs[0].value_or(0);
  const Integers given = call.integers(1, "");
  const double axis = call.number(2, "dim", 0);
  const bool has_sizes = call.tracer.heap.length(call.arguments.get(1)).has_value();
  if (given.empty() || (call.op == "chunk" && (given[0] < 1 || given[0] > 4096))) {
    fail("it splits into too many parts, or none");
  }
  if (call.op != "chunk" && !has_sizes) {
    call.result = call.tracer.add_sequence(
        {Tracer::Sequence::Kind::slices, {input}, axis, static_cast<double>(given[0])});
    return;
  }
  call.set("axis", axis);
  if (has_sizes) {
    call.set("sizes", given);
  }
  while (std::ssize(call.node.outputs) < (has_sizes ? std::ssize(given) : given[0])) {
    call.tracer.share_memory(
        call.node.outputs.emplace_back(call.tracer.built.add_value(call.output)), input);
  }
  call.tracer.built.nodes.push_back(call.node);
  call.result = call.tracer.add_sequence({Tracer::Sequence::Kind::outputs, call.node.outputs});
}

void of_size(Call& call) {
  const Edge shape = call.tracer.built.add(call.node, plain_value("int64"));
  call.result = call.tracer.add_sequence({Tracer::Sequence::Kind::shape, {shape}});
  if (call.find(1, "dim")) {
    call.result = call.tracer.item({.edge = call.result}, call.number(1, "dim")).edge;
  }
}

void of_embedding(Call& call) {
  call.take(1);
  const Edge indices = call.node.inputs[1].value_or(0);
  const std::vector<Edge>& inputs = call.tracer.built.inputs;
  // The code does not say what its inputs hold.
  if (std::find(inputs.begin(), inputs.end(), indices) != inputs.end()) {
    call.tracer.built.values[indices].dtype = "int64";
  }
}

struct CallRow {
  /// With spaces between.
  std::string_view names;
  std::string_view op;
  void (*import)(Call&) = nullptr;
};

// clang-format off
/// These take the first argument as their first operand, and its type for their output.
constexpr CallRow kUnaryRows[] = {
    {"quantize_per_tensor", "quantize", of_quantize},
    {"dequantize", "dequantize", [](Call& call) { call.output = plain_value("float32"); }},
    {"linear linear_relu linear_dynamic linear_relu_dynamic", "linear", of_linear},
    {"conv1d conv1d_relu conv2d conv2d_relu conv_transpose1d conv_transpose2d _convolution _convolution_mode", "conv2d", of_convolution},
    {"matmul bmm mm", "matmul", [](Call& call) { call.take(1); }},
    {"relu", "relu"}, {"hardswish", "hard_swish"}, {"erf", "erf"}, {"exp", "exp"}, {"log", "log"}, {"sqrt", "sqrt"},
    {"relu6 hardtanh clamp", "clamp", of_clamp},
    {"leaky_relu", "leaky_relu", [](Call& call) { call.set("alpha", call.number(1, "negative_slope", 0.01)); }},
    {"hardsigmoid", "hard_sigmoid", of_bounded}, {"sigmoid", "sigmoid", of_bounded}, {"tanh", "tanh", of_bounded},
    {"gelu", "gelu", [](Call& call) { call.flag("uses_tanh", call.arguments.get(1, "approximate").text == "tanh"); }},
    {"silu", "mul", of_silu},
    {"softmax log_softmax", "softmax", of_softmax},
    {"batch_norm batch_norm1d batch_norm2d batch_norm2d_relu", "batch_norm", of_batch_norm},
    {"layer_norm", "layer_norm", of_layer_norm},
    {"avg_pool1d avg_pool2d", "average_pool", of_pool}, {"max_pool1d max_pool2d", "max_pool", of_pool},
    {"adaptive_avg_pool1d adaptive_avg_pool2d", "adaptive_average_pool", of_pool},
    {"mean", "mean", of_reduction}, {"sum", "sum", of_reduction}, {"argmax", "argmax", of_argmax},
    {"interpolate upsample_nearest2d upsample_bilinear2d", "resize_nearest", of_resize},
    {"pad constant_pad_nd", "pad", of_pad},
    {"contiguous clone", "identity", of_copy}, {"dropout feature_dropout detach", "identity", of_dropout},
    {"to", "cast", of_to},
    {"view reshape", "reshape", of_shape_list}, {"expand", "expand", of_shape_list},
    {"flatten", "flatten", [](Call& call) { call.set("axis", call.number(1, "start_dim", 0)); call.set("last_axis", call.number(2, "end_dim", -1)); }},
    {"squeeze", "squeeze", [](Call& call) { call.set("axes", call.integers(1, "dim")); call.flag("skips_long_axes", true); }},
    {"unsqueeze", "unsqueeze", [](Call& call) { call.set("axis", call.number(1, "dim")); }},
    {"permute", "transpose", [](Call& call) { call.set("axes", call.integers(1, "dims")); }},
    {"transpose", "transpose", [](Call& call) { call.set("swapped", as_integers({call.number(1), call.number(2)})); }},
    {"t", "transpose"},
    {"slice select", "strided_slice", of_slice},
    {"chunk split split_with_sizes", "split", of_split},
    {"size", "shape", of_size},
    {"embedding", "gather", of_embedding},
};

/// These find their operands themselves.
constexpr CallRow kOtherRows[] = {
    {"add add_relu add_scalar add_scalar_relu", "add", import_arithmetic},
    {"mul mul_relu mul_scalar mul_scalar_relu neg", "mul", import_arithmetic},
    {"sub rsub", "sub", import_arithmetic}, {"div floor_divide floordiv", "div", import_arithmetic},
    {"pow", "pow", import_arithmetic},
    {"addmm", "add", of_addmm}, {"cat cat_relu", "concat", of_joining}, {"stack", "stack", of_joining},
};
constexpr CallRow kDecomposedRow = {"", "", import_decomposed};
// clang-format on

const CallRow* row_among(std::span<const CallRow> rows, std::string_view op) {
  const auto found = std::find_if(rows.begin(), rows.end(),
                                  [&](const CallRow& row) { return is_listed(op, row.names); });
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace

Edge import_call(std::string_view name, const Arguments& arguments, Tracer& tracer) {
  name = name.substr(0, 200);
  std::string_view op = name.substr(name.rfind('.') + 1);
  op.remove_suffix(op.ends_with('_') && !op.ends_with("__") ? 1 : 0);
  const bool is_quantized = name.starts_with("ops.quantized.");
  const bool is_decomposed = name.starts_with("ops.quantized_decomposed.");
  const CallRow* const unary = is_decomposed ? nullptr : row_among(kUnaryRows, op);
  const CallRow* const row = is_decomposed      ? &kDecomposedRow
                             : unary != nullptr ? unary
                                                : row_among(kOtherRows, op);
  if (row == nullptr || (name.starts_with("ops.") && !is_quantized && !is_decomposed)) {
    fail("the operator ", name, " is not supported");
  }
  Call call{op, is_quantized, arguments, tracer, {std::string(row->op)}, {}};
  if (unary != nullptr) {
    call.node.inputs.emplace_back(tracer.tensor(arguments.get(0, "input")));
    call.output = value_like(call.input());
    if (const std::optional<std::size_t> position = op == "sigmoid" ? 1 : position_of_scale(op);
        position && is_quantized) {
      call.give_params(*position);
    }
  }
  if (row->import != nullptr) {
    row->import(call);
  }
  if (call.result) {
    return *call.result;
  }
  const Edge first = call.node.inputs[0].value_or(0);
  const Edge edge = tracer.built.add(std::move(call.node), std::move(call.output));
  if (only_rearranges(op) && op != "clone") {
    tracer.share_memory(edge, first);
  }
  return edge;
}

}  // namespace zeropoint::io::pytorch::script
