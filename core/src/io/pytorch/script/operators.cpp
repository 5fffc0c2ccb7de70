#include "io/pytorch/script/operators.hpp"

#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "io/pytorch/script/operator_tables.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

using Kind = Value::Kind;

bool is_literal(const Value& value) {
  return value.kind == Kind::number || value.kind == Kind::text;
}

/// The comparisons that choose between the branches of PyTorch's own modules.
std::optional<bool> compare(std::string_view name, const Value& left, const Value& right) {
  if (is_one_of(name, {"torch.__is__", "torch.__isnot__"})) {
    const bool is_known = left.kind != Kind::unknown && right.kind == Kind::none;
    return is_known ? std::optional((left.kind == Kind::none) == (name == "torch.__is__"))
                    : std::nullopt;
  }
  if (name == "torch.__not__" && left.kind == Kind::number) {
    return left.number == 0;
  }
  if (is_one_of(name, {"torch.eq", "torch.ne"}) && is_literal(left) && is_literal(right)) {
    return (left == right) == (name == "torch.eq");
  }
  if (name == "torch.lt" && left.kind == Kind::number && right.kind == Kind::number) {
    return left.number < right.number;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> Operators::scalar(const Value& value) {
  return value.kind == Kind::saved ? tensors_.scalar(*value.node, "a constant") : value.as_number();
}

std::optional<std::size_t> Operators::tensor_of(const Value& value) const {
  return value.kind == Kind::saved ? tensors_.position_of(*value.node) : std::nullopt;
}

Value Operators::first_operand(const Arguments& arguments) const {
  const Value first = arguments.get(0);
  return first.kind == Kind::list || first.kind == Kind::pieces ? heap_.item(first, 0) : first;
}

ActivationRecord Operators::output_at(const Arguments& arguments, std::size_t position) {
  ActivationRecord output{.dtype = heap_.record(first_operand(arguments)).dtype};
  const std::optional<double> scale = scalar(arguments.get(position));
  const std::optional<double> zero_point = scalar(arguments.get(position + 1));
  if (scale && zero_point) {
    output.scale = scale;
    output.zero_point = zero_point;
  }
  return output;
}

Value Operators::apply(std::string_view name, const Arguments& arguments, const CallSite& site) {
  constexpr std::string_view quantized = "ops.quantized.";
  constexpr std::string_view aten = "torch.";
  if (const std::optional<Value> constant = apply_to_constants(name, arguments)) {
    return *constant;
  }
  if (name.starts_with(quantized)) {
    return apply_quantized(name.substr(quantized.size()), arguments, site);
  }
  if (name == "torch.quantize_per_tensor") {
    return quantize(arguments, site);
  }
  if (!name.starts_with(aten)) {
    return {};
  }
  const std::string_view op = name.substr(aten.size());
  const Value first = arguments.get(0);
  if (first.kind == Kind::codes || (op == "cat" && first_operand(arguments).kind == Kind::codes)) {
    return apply_to_codes(op, arguments, site);
  }
  if (changes_list(op) || (op.ends_with('_') && !op.ends_with("__"))) {
    heap_.forget_content(first);
  }
  note_float_layer(op, arguments);
  return {};
}

std::optional<Value> Operators::apply_to_constants(std::string_view name,
                                                   const Arguments& arguments) {
  const Value first = arguments.get(0);
  if (is_one_of(name, {"annotate", "unchecked_cast"})) {
    return arguments.get(1);
  }
  if (name == "getattr") {
    return arguments.get(1).kind == Kind::text ? heap_.attribute(first, arguments.get(1).text)
                                               : Value{};
  }
  if (is_one_of(name, {"float", "int", "bool", "torch.item"})) {
    const std::optional<double> number = scalar(first);
    return number ? Value::of(name == "int" ? std::trunc(*number) : *number) : Value{};
  }
  if (name == "ops.prim.is_quantized" && first.kind == Kind::codes) {
    return Value::of(1);
  }
  const std::optional<bool> truth = compare(name, first, arguments.get(1));
  return truth ? std::optional(Value::of(*truth ? 1 : 0)) : std::nullopt;
}

Value Operators::quantize(const Arguments& arguments, const CallSite& site) {
  if (arguments.get(0).kind == Kind::list) {
    return {};
  }
  ActivationRecord output = output_at(arguments, 1);
  output.dtype = quantized_dtype(arguments.get(3).as_number());
  ModelLayer layer{.op = "quantize", .source_op = "aten::quantize_per_tensor"};
  layer.output = output;
  log_.add_operator(std::move(layer), site);
  return heap_.make_codes(output);
}

Value Operators::apply_to_codes(std::string_view written, const Arguments& arguments,
                                const CallSite& site) {
  const bool is_in_place = written.ends_with('_') && !written.ends_with("__");
  const std::string_view op = written.substr(0, written.size() - (is_in_place ? 1 : 0));
  const Value input = first_operand(arguments);
  const bool is_idle_dropout =
      is_one_of(op, {"dropout", "feature_dropout"}) && arguments.get(2).as_number() == 0.0;
  if (only_rearranges(op) || is_idle_dropout) {
    return input;
  }
  if (splits(op)) {
    return {.kind = Kind::pieces, .index = input.index};
  }
  if (only_asks(op)) {
    return {};
  }
  ModelLayer layer{
      .op = to_lower(op), .source_op = concat("aten::", written), .input = heap_.record(input)};
  Value result;
  if (keeps_parameters(op)) {
    layer.output = layer.input;
    result = input;
  } else {
    if (is_in_place) {
      heap_.forget_content(input);
    }
    if (const std::optional<ActivationRecord> fixed = fixed_output(op, layer.input.dtype)) {
      layer.output = *fixed;
      result = heap_.make_codes(*fixed);
    }
  }
  log_.add_operator(std::move(layer), site);
  return result;
}

Value Operators::apply_quantized(std::string_view op, const Arguments& arguments,
                                 const CallSite& site) {
  if (has_part(op, "pack")) {
    return {};
  }
  for (std::size_t position = 0; position < arguments.positional.size(); ++position) {
    if (arguments.positional[position].kind == Kind::packed) {
      return apply_packed(op, arguments, position);
    }
  }
  ModelLayer layer{.op = to_lower(op),
                   .source_op = concat("quantized::", op),
                   .input = heap_.record(first_operand(arguments))};
  if (const std::optional<std::size_t> position = position_of_scale(op)) {
    layer.output = output_at(arguments, *position);
  } else if (op == "relu6") {
    layer.output = layer.input;
  }
  // The forms that write into their last argument may give it new parameters.
  if (op.ends_with("_out") && !arguments.positional.empty()) {
    heap_.forget_content(arguments.positional.back());
  }
  if (op == "linear" || op == "conv2d") {
    layer.obstacle = "the code does not show which weight it takes";
    layer.output = output_at(arguments, 2);
  }
  const bool gives_codes = layer.output.scale || first_operand(arguments).kind == Kind::codes;
  const Value result = gives_codes ? heap_.make_codes(layer.output) : Value{};
  log_.add_operator(std::move(layer), site);
  return result;
}

Value Operators::apply_packed(std::string_view op, const Arguments& arguments, std::size_t packed) {
  const std::size_t module = arguments.positional[packed].index;
  PackedCall call{.op = op};
  if (has_part(op, "_dynamic")) {
    const bool is_passed = arguments.has(packed + 1, "reduce_range");
    const auto flag = is_passed ? arguments.get(packed + 1, "reduce_range").as_number() : 0.0;
    call.reduce_range = flag ? std::optional(*flag != 0) : std::nullopt;
  } else if (op.starts_with("linear") || op.starts_with("conv")) {
    call.input = heap_.record(arguments.get(0));
    call.output = output_at(arguments, packed + 1);
    log_.add_packed_call(module, call);
    return heap_.make_codes(call.output);
  }
  log_.add_packed_call(module, call);
  return {};
}

void Operators::note_float_layer(std::string_view op, const Arguments& arguments) {
  const std::optional<std::size_t> weight = tensor_of(arguments.get(op == "embedding" ? 0 : 1));
  if (!weight) {
    return;
  }
  const std::optional<std::size_t> bias = tensor_of(arguments.get(2, "bias"));
  if (op == "linear" || op == "embedding") {
    log_.add_float_call(op, *weight, bias, std::nullopt);
  } else if (is_one_of(op, {"_convolution", "_convolution_mode", "conv1d", "conv2d", "conv3d"})) {
    // The printer leaves out the trailing arguments that have their default.
    const auto list = [&](std::size_t position, std::string_view name, double by_default) {
      return arguments.has(position, name) ? heap_.numbers(arguments.get(position, name))
                                           : std::vector{by_default};
    };
    const bool is_general = op == "_convolution";
    const std::size_t groups = is_general ? 8 : 6;
    const Value padding = arguments.get(4, "padding");
    log_.add_float_call(
        op, *weight, bias,
        ConvSettings{.stride = list(3, "stride", 1),
                     .padding = list(4, "padding", 0),
                     .dilation = list(5, "dilation", 1),
                     .groups = arguments.has(groups, "groups")
                                   ? arguments.get(groups, "groups").as_number()
                                   : 1.0,
                     .named_padding = padding.kind == Kind::text ? padding.text : "",
                     .is_transposed = is_general && arguments.get(6).as_number() != 0.0});
  }
}

}  // namespace zeropoint::io::pytorch::script
