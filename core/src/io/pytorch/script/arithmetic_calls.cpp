// The calls of add, sub, mul, div and their relatives.

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "io/pytorch/script/call.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

/// PyTorch moves the zero point by the scalar. Only where that would leave the range of codes does
/// it widen the scale.
void give_params_of_sum(Call& call, double scalar) {
  const Range range = range_of(parse_dtype(call.output.dtype));
  const double scale = call.output.scale.value_or(1);
  const double moved = call.output.zero_point.value_or(0) - std::nearbyint(scalar / scale);
  const double span = static_cast<double>(range.max) - range.min;
  call.output.scale = moved < range.min   ? (range.max - moved) / span * scale
                      : moved > range.max ? (moved - range.min) / span * scale
                                          : scale;
  call.output.zero_point = std::clamp<double>(moved, range.min, range.max);
}

/// A positive scalar changes only the scale, and a negative one mirrors the codes too.
void give_params_of_product(Call& call, double scalar) {
  const Range range = range_of(parse_dtype(call.output.dtype));
  const double zero_point = call.output.zero_point.value_or(0);
  call.output.scale = scalar == 0 ? 1 : std::fabs(scalar) * call.output.scale.value_or(1);
  call.output.zero_point = scalar > 0   ? zero_point
                           : scalar < 0 ? range.max + range.min - zero_point
                                        : 0;
}

void import_on_codes(Call& call) {
  call.take(0);
  call.output = value_like(call.input());
  call.node.op = call.op.substr(0, 3);
  if (call.op.ends_with("_relu")) {
    call.set("activation", std::string("relu"));
  }
  if (call.arguments.positional.size() > 2) {
    call.take(1);
    call.give_params(2);
    return;
  }
  if (!call.output.scale) {
    fail("its input is not quantized within the model");
  }
  const double scalar = call.number(1);
  (call.node.op == "add" ? give_params_of_sum : give_params_of_product)(call, scalar);
  call.node.op += "_scalar";
  call.set("scalar", scalar);
}

/// Whether a number or a tensor is of an integer type. A whole number in the code may be either.
bool may_be_integer(const Value& value, Tracer& tracer) {
  if (const std::optional<double> number = value.as_number()) {
    return *number == std::trunc(*number);
  }
  const GraphValue& tensor = tracer.built.values[tracer.tensor(value)];
  if (tensor.scale) {
    fail("it takes codes, which PyTorch's float operators do not");
  }
  return tensor.dtype.starts_with("int");
}

}  // namespace

void import_arithmetic(Call& call) {
  if (call.is_quantized) {
    import_on_codes(call);
    return;
  }
  Value left = call.arguments.get(0);
  Value right = call.op == "neg" ? Value::of(-1) : call.arguments.get(1);
  if (call.op == "rsub") {
    std::swap(left, right);
  }
  const bool divides = call.node.op == "div";
  if (!divides && call.number(2, "alpha", 1) != 1) {
    fail("it has an alpha");
  }
  const std::string_view rounding = call.op == "div" ? call.arguments.get(2, "rounding_mode").text
                                    : divides        ? "floor"
                                                     : "";
  const bool is_whole = may_be_integer(left, call.tracer) && may_be_integer(right, call.tracer);
  if (!rounding.empty() && !is_whole) {
    fail("it rounds a quotient of floats");
  }
  call.flag("rounds_down", rounding == "floor");
  call.output = plain_value(is_whole && (!divides || !rounding.empty()) ? "int64" : "float32");
  call.node.inputs = {call.tracer.operand(left, call.output.dtype),
                      call.tracer.operand(right, call.output.dtype)};
}

}  // namespace zeropoint::io::pytorch::script
