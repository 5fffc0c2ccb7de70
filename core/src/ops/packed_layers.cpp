#include "ops/packed_layers.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "ops/formula.hpp"
#include "ops/refusals.hpp"

namespace zeropoint::ops {
namespace {

bool is_constant_of(const Setup& setup, std::size_t operand, ValueType type) {
  return setup.input(operand).constant != nullptr && setup.input(operand).type == type;
}

bool has_constant_bytes(const Setup& setup) {
  return is_constant_of(setup, 1, ValueType::int8) || is_constant_of(setup, 1, ValueType::uint8);
}

QuantizedTensor weight_of(const Setup& setup, const AxisOrder& order) {
  const Operand& weight = setup.input(1);
  if (!weight.params) {
    fail("its weight has no valid scale");
  }
  // A Conv1d's weight gains a height of 1.
  Shape shape = weight.shape;
  if (shape.size() == 3) {
    shape.insert(shape.begin() + 2, 1);
  }
  const ConstCodeSpan codes(buffer_of(*weight.constant).data, weight.size(),
                            weight.params->dtype());
  return permuted(QuantizedTensor(*weight.params, shape, codes), order);
}

template <class T>
std::vector<T> bias_of(const Setup& setup) {
  const auto* const bias =
      setup.has(2) ? std::get_if<std::vector<T>>(&setup.input(2).constant->elements) : nullptr;
  return bias != nullptr ? *bias : std::vector<T>();
}

Params raised(const Params& params) {
  return convert(QuantizedTensor(params, Shape{0}), DType::uint8).params();
}

/// fbgemm's ConvFastPath.
bool takes_depthwise_kernel(const Shape& weight, const ConvGeometry& geometry) {
  const std::size_t side = weight[2];
  const auto [down, across] = geometry.stride;
  return weight[1] == 1 && geometry.groups % 8 == 0 && weight[0] <= 2 * geometry.groups &&
         weight[3] == side && (side == 3 || side == 5 || side == 7) && down == across &&
         down <= 2 && geometry.dilation == ConvGeometry().dilation &&
         std::count(geometry.padding.begin(), geometry.padding.end(), side / 2) == 4;
}

/// Lets the rule's formula serve any types, and returns a doubt if the engine would refuse these.
std::string_view admit_types(LayerRule& rule, DType input, DType weight) {
  const bool is_taken = takes_types(rule, input, weight);
  rule.types = {};
  return is_taken ? "" : kNoKernelDoubt;
}

}  // namespace

bool fits_packed_layer(const Setup& setup) {
  const bool has_plain_bias = !setup.has(2) || is_constant_of(setup, 2, ValueType::int32) ||
                              is_constant_of(setup, 2, ValueType::float32);
  // A Layer's clamp needs two codes, and a fused activation on a coarse scale may leave one.
  const auto clamps_to_one_code = [&] {
    const Range range = OutputGrid(setup.output, bounds_of(setup), setup.rules.bounds).range;
    return range.min >= range.max;
  };
  return is_byte(setup.input().type) && setup.output.type == setup.input().type &&
         has_constant_bytes(setup) && has_plain_bias && !clamps_to_one_code();
}

Computation by_packed_layer(const Setup& setup, PackedLayer::Input input,
                            const AxisOrder& weight_order,
                            const std::optional<ConvGeometry>& geometry) {
  const Range range = OutputGrid(setup.output, bounds_of(setup), setup.rules.bounds).range;
  ParamsOptions output = setup.output.grid().options();
  output.clamp_min = range.min;
  output.clamp_max = range.max;
  LayerOptions options{.weight = weight_of(setup, weight_order),
                       .bias = bias_of<float>(setup),
                       .integer_bias = bias_of<std::int32_t>(setup),
                       .input = setup.input().grid(),
                       .output = Params(output),
                       .rule = geometry ? setup.rules.rule : setup.rules.linear};
  const Params& weight = options.weight.params();
  Rule& rule = options.rule;
  bool saturates = setup.saturate_pairs;
  if (geometry) {
    const bool keeps_own_kernel = !is_symmetric_convolution(rule, weight, geometry->groups);
    rule.layer = convolution_rule(rule, weight, geometry->groups);
    rule.symmetric_convolution.reset();
    if (setup.rules.saturates_depthwise && keeps_own_kernel &&
        takes_depthwise_kernel(options.weight.shape(), *geometry)) {
      rule.layer.pairing = Pairing::adjacent;
      saturates = true;
    }
  }
  // Raising changes no exact sum, so it is left out unless pairs saturate.
  input.is_raised = saturates && raise_of(setup) != 0;
  if (input.is_raised) {
    options.input = raised(options.input);
    options.output = raised(options.output);
  }
  options.saturate_pairs = saturates && rule.layer.pairing != Pairing::none &&
                           options.input.dtype() == DType::uint8 &&
                           setup.input(1).type == ValueType::int8;
  std::string_view doubt = admit_types(rule.layer, options.input.dtype(), weight.dtype());
  if (options.saturate_pairs && rule.layer.pairing == Pairing::within_tap && geometry &&
      geometry->groups > 1 && options.weight.shape()[1] > 1) {
    doubt = "pair saturation is not emulated for certain, as it depends on the CPU's kernel";
  }
  const std::size_t depth = options.weight.size() / options.weight.shape()[0];

  const Layer layer = geometry ? conv2d(setup.context, std::move(options), *geometry)
                               : linear(setup.context, std::move(options));
  const PackedLayer packed{layer, std::move(input)};
  const auto run = [layer, packed](Context& context, Inputs inputs, Buffer codes) {
    QuantizedTensor result =
        permuted(layer.run(context, packed.codes_of(inputs[0])),
                 packed.input.is_channels_last ? to_channels_last() : AxisOrder{});
    if (packed.input.is_raised) {
      result = convert(result, DType::int8);
    }
    std::copy_n(static_cast<const char*>(result.codes().data()), result.codes().size_bytes(),
                static_cast<char*>(codes.data));
  };
  return {.run = run, .packed = packed, .cost = static_cast<double>(depth), .doubt = doubt};
}

bool fits_dynamic_linear(const Setup& setup) {
  return setup.rules.has_dynamic_linear && setup.flag("asymmetric_inputs") &&
         setup.input().type == ValueType::float32 && setup.output.type == ValueType::float32 &&
         has_constant_bytes(setup) &&
         (!setup.has(2) || is_constant_of(setup, 2, ValueType::float32)) &&
         std::isinf(bounds_of(setup)[1]);
}

Computation by_dynamic_linear(const Setup& setup, const Operand& rows,
                              const AxisOrder& weight_order) {
  const Rule& rule = setup.rules.linear;
  DynamicLinearOptions options{.weight = weight_of(setup, weight_order),
                               .bias = bias_of<float>(setup),
                               .relu = setup.text("activation", "none") == "relu",
                               .reduce_range = setup.flag("reduce_range"),
                               .rule = rule,
                               .saturate_pairs = setup.saturate_pairs &&
                                                 rule.layer.pairing != Pairing::none &&
                                                 setup.input(1).type == ValueType::int8};
  const std::string_view doubt =
      admit_types(options.rule.layer, rule.dynamic.signed_input ? DType::int8 : DType::uint8,
                  options.weight.params().dtype());
  const DynamicLinear layer(setup.context, std::move(options));
  const auto run = [layer, rows](Context& context, Inputs inputs, Buffer output) {
    const auto* const first = static_cast<const float*>(inputs[0].data);
    const Tensor<float> result = layer.run(context, {rows.shape, {first, first + rows.size()}});
    std::copy(result.values.begin(), result.values.end(), static_cast<float*>(output.data));
  };
  return {.run = run,
          .packed = PackedLayer{layer, {rows}},
          .cost = static_cast<double>(rows.shape[1]),
          .doubt = doubt};
}

QuantizedTensor PackedLayer::codes_of(Buffer codes) const {
  const Operand& operand = input.operand;
  QuantizedTensor given(operand.grid(), operand.shape,
                        ConstCodeSpan(codes.data, operand.size(), operand.grid().dtype()));
  return permuted(input.is_raised ? convert(given, DType::uint8) : std::move(given),
                  input.is_channels_last ? to_channels_first() : AxisOrder{});
}

}  // namespace zeropoint::ops
