#include "ops/port_parts.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"
#include "ops/strides.hpp"

namespace zeropoint::ops {
namespace {

template <class T>
std::vector<T> list_of(const T* first, std::size_t count) {
  return {first, first + count};
}

template <class Numbers>
std::vector<std::int32_t> as_int32s(const Numbers& numbers) {
  std::vector<std::int32_t> list(numbers.size());
  std::transform(numbers.begin(), numbers.end(), list.begin(),
                 [](auto number) { return static_cast<std::int32_t>(number); });
  return list;
}

}  // namespace

void extend_port(Computation& computation, DescribePort more) {
  if (computation.describe_port) {
    computation.describe_port = [first = std::move(computation.describe_port),
                                 more = std::move(more)](const Setup& setup, Port& port) {
      first(setup, port);
      more(setup, port);
    };
  }
}

void add_rescaling(Port& port, const kernels::Rescale& rescale, std::size_t channels,
                   std::string_view rounding) {
  using enum kernels::RescaleKind;
  if (rescale.kind == fixed_point) {
    port.switch_on(std::string(!rounding.empty()                               ? rounding
                               : rescale.rounding == Rescaling::fixed_twice    ? "fixed_twice"
                               : rescale.rounding == Rescaling::fixed_twice_up ? "fixed_twice_up"
                                                                               : "fixed_once"));
    port.add("multiplier", list_of(rescale.fixed_multipliers, channels));
    port.add("shift", list_of(rescale.shifts, channels));
  } else if (rescale.kind == wide) {
    port.switch_on("float64");
    port.add("multiplier", list_of(rescale.wide_multipliers, channels));
  } else {
    port.switch_on(rescale.kind == scaled       ? "float32"
                   : rescale.kind == fused_bias ? "fused_bias"
                                                : "through_real");
    port.add("multiplier", list_of(rescale.multipliers, channels));
    port.add("float_bias", list_of(rescale.addends, channels));
    if (rescale.kind == two_stage) {
      port.add("input_factor", rescale.first_multiplier);
    }
    if (rescale.kind != scaled) {
      port.add("factor", rescale.factor);
    }
  }
}

void add_weights(Port& port, const Setup& setup, std::size_t channels) {
  const Operand& weight = setup.input(1);
  if (weight.constant == nullptr) {
    fail("its weight is computed as the model runs");
  }
  port.constants.push_back({weight.shape, weight.constant->elements, {}, "weight"});
  port.add("input_zero_point", setup.input().params ? setup.input().zero_point() : 0);
  std::vector<std::int32_t> zero_points(channels);
  for (std::size_t channel = 0; weight.params && channel < channels; ++channel) {
    const std::span<const double> all = weight.params->zero_points();
    zero_points[channel] = static_cast<std::int32_t>(all[channel % all.size()]);
  }
  if (std::any_of(zero_points.begin(), zero_points.end(), [](auto each) { return each != 0; })) {
    port.switch_on("asymmetric");
    port.add("weight_zero_point", std::move(zero_points));
  }
}

void add_images(Port& port, const Image& input, const Image& output) {
  port.add("batch", input.batch);
  for (const auto& [name, image] : {std::pair("in", input), std::pair("out", output)}) {
    port.add(concat(name, "_channels"), image.channels);
    port.add(concat(name, "_height"), image.sides[0]);
    port.add(concat(name, "_width"), image.sides[1]);
    port.add(concat(name, "_channel_step"), image.is_channels_last ? 1 : image.area());
    port.add(concat(name, "_pixel_step"), image.is_channels_last ? image.channels : 1);
  }
}

void add_broadcasting(Port& port, const Setup& setup) {
  const Shape& shape = setup.output.shape;
  port.add("count", setup.output.size());
  if (setup.input(0).shape != shape || setup.input(1).shape != shape) {
    port.switch_on("broadcasts");
    port.add("axes", shape.size());
    port.add("lengths", as_int32s(shape));
    port.add("in_steps",
             as_int32s(Strides(setup.input(port.operands[0]).shape).broadcast_to(shape).steps));
    port.add("other_steps",
             as_int32s(Strides(setup.input(port.operands[1]).shape).broadcast_to(shape).steps));
  }
}

void add_pair(Port& port, const Setup& setup, const kernels::CodePair& constants,
              bool swaps_operands) {
  using enum kernels::CodePairKind;
  constexpr std::array kNames = {"fixed_sum",    "one_shift",     "fused_ratios", "real_sum",
                                 "real_product", "float_product", "fixed_product"};
  const kernels::CodePairKind kind = constants.kind;
  port.kind =
      kind == real_product || kind == float_product || kind == fixed_product ? "mul" : "add";
  port.operands = {swaps_operands ? 1U : 0U, swaps_operands ? 0U : 1U};
  port.switch_on(kNames.at(static_cast<std::size_t>(kind)));
  port.switch_on("subtracts", constants.subtracts);
  port.switch_on("ties_away", constants.ties_go_away);
  port.switch_on("divides", constants.divides);
  add_broadcasting(port, setup);
  port.add("origin", std::vector{constants.origins[0] - constants.flip,
                                 constants.origins[1] - constants.flip});
  if (kind == fixed_sum || kind == one_shift || kind == fixed_product) {
    port.add("multiplier", list_of(constants.multipliers, 3));
    port.add("shift", list_of(constants.shifts, 3));
  } else {
    port.add("factor", list_of(constants.factors, 3));
    port.add("addend", list_of(constants.addends, 2));
    port.add("result_origin", constants.result_origin);
  }
  if (kind == fixed_sum) {
    port.add("headroom", is_byte(setup.output.type) ? 1 << 20 : 1 << 15);
  }
  port.add_output(constants.zero_point, constants.range);
}

std::vector<std::int32_t> thresholds_of(const Setup& setup, const AverageOf& average,
                                        Summed summed) {
  if (!is_byte(setup.output.type) || !setup.output.params || summed.count > INT32_MAX / 256) {
    fail("only an average of 8-bit codes is written");
  }
  const std::int32_t lowest = -flip_of(setup.output.type);
  std::vector<std::int32_t> thresholds;
  for (std::int32_t code = lowest + 1; code < lowest + 256; ++code) {
    std::int64_t low = lowest * summed.count;
    std::int64_t high = (lowest + 255) * summed.count + 1;
    while (low < high) {
      const std::int64_t middle = low + (high - low) / 2;
      summed.sum = static_cast<double>(middle);
      average(summed, nullptr) >= code ? high = middle : low = middle + 1;
    }
    thresholds.push_back(static_cast<std::int32_t>(low));
  }
  return thresholds;
}

}  // namespace zeropoint::ops
