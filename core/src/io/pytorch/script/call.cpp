#include "io/pytorch/script/call.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"

namespace zeropoint::io::pytorch::script {

std::vector<std::int64_t> as_integers(const std::vector<double>& numbers) {
  std::vector<std::int64_t> integers;
  integers.reserve(numbers.size());
  for (const double number : numbers) {
    if (number != std::trunc(number)) {
      fail("it has ", number, " where a whole number is needed");
    }
    integers.push_back(
        static_cast<std::int64_t>(std::clamp<double>(number, -INT32_MAX, INT32_MAX)));
  }
  return integers;
}

std::optional<Value> Call::find(std::size_t position, std::string_view name) const {
  const Value value = arguments.get(position, name);
  return arguments.has(position, name) && value.kind != Value::Kind::none ? std::optional(value)
                                                                          : std::nullopt;
}

double Call::number(std::size_t position, std::string_view name,
                    std::optional<double> fallback) const {
  const std::optional<Value> given = find(position, name);
  const std::optional<double> number = given ? tracer.operators.scalar(*given) : fallback;
  if (!number || std::isnan(*number)) {
    fail("its argument ", position, " is not a constant number");
  }
  return *number;
}

std::vector<std::int64_t> Call::integers(std::size_t position, std::string_view name,
                                         std::vector<std::int64_t> fallback) const {
  const std::optional<Value> given = find(position, name);
  if (!given || tracer.heap.length(*given) == 0U) {
    return fallback;
  }
  const std::vector<double> numbers = tracer.heap.numbers(*given);
  return as_integers(numbers.empty() ? std::vector{number(position, name)} : numbers);
}

void Call::take(std::size_t position, std::string_view name) {
  const std::optional<Value> given = find(position, name);
  node.inputs.push_back(given ? std::optional(tracer.tensor(*given)) : std::nullopt);
}

void Call::set_spatial_axes(std::size_t count) {
  if (count != 1 && count != 2) {
    fail("it has ", count, " spatial axes");
  }
  set("layout", std::string("nchw"));
  set("spatial_axes", static_cast<double>(count));
}

void Call::give_params(std::size_t position) {
  if (!input().scale && op != "quantize_per_tensor") {
    fail("its input is not quantized within the model");
  }
  output.scale = number(position, "scale");
  output.zero_point = number(position + 1, "zero_point");
}

}  // namespace zeropoint::io::pytorch::script
