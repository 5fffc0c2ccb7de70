#include "ops/packed_layers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "ops/formula.hpp"
#include "ops/layer_state.hpp"
#include "ops/port_parts.hpp"
#include "ops/refusals.hpp"

namespace zeropoint::ops {
namespace {

bool is_constant_of(const Setup& setup, std::size_t operand, ValueType type) {
  return setup.input(operand).constant != nullptr && setup.input(operand).type == type;
}

bool has_constant_bytes(const Setup& setup) {
  return is_constant_of(setup, 1, ValueType::int8) || is_constant_of(setup, 1, ValueType::uint8);
}

QuantizedTensor weight_of(const Operand& weight, const AxisOrder& order) {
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

void flip_bytes(const void* source, std::size_t count, void* target) {
  const auto* const first = static_cast<const std::uint8_t*>(source);
  std::transform(first, first + count, static_cast<std::uint8_t*>(target),
                 [](std::uint8_t code) { return code ^ 0x80; });
}

Run packed_run(const Setup& setup, const std::shared_ptr<const Layer::State>& layer,
               const std::optional<Window>& window, bool is_raised, bool is_channels_last) {
  return [=, count = setup.input().size(), size = setup.output.size()](
             Context& context, Inputs inputs, Buffer output) {
    void* const codes =
        is_raised ? state_of(context).handed.reserve<std::byte>(count) : inputs[0].data;
    if (is_raised) {
      flip_bytes(inputs[0].data, count, codes);
    }
    const DType dtype = layer->options.input.dtype();
    run_layer(context, *layer,
              {window ? &*window : nullptr,
               is_channels_last,
               {codes, count, dtype},
               {output.data, size, dtype}},
              layer->plan.view());
    if (is_raised) {
      flip_bytes(output.data, size, output.data);
    }
  };
}

void describe_layer(const Layer& layer, bool is_raised, const Setup& setup, Port& port) {
  const Layer::State& state = state_of(layer);
  if (is_raised || state.weights.pairing == Pairing::within_tap) {
    fail("this engine's way of saturating pairs is not written");
  }
  port.switch_on("saturates", state.weights.pairing == Pairing::adjacent);
  const auto narrow = port.multiplier_bits ? std::optional<NarrowRescale>(std::in_place, layer,
                                                                          *port.multiplier_bits)
                                           : std::nullopt;
  const kernels::Rescale rescale = narrow ? narrow->view() : state.plan.view();
  const std::size_t channels = layer.options().weight.shape()[0];
  add_weights(port, setup, channels);
  port.add("bias", std::vector(rescale.biases, rescale.biases + channels));
  add_rescaling(port, rescale, channels);
  port.add_output(rescale.zero_point, {rescale.min, rescale.max});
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
  LayerOptions options{.weight = weight_of(setup.input(1), weight_order),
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

  QuantizedTensor codes = std::exchange(options.weight, {});
  const auto make_layer = [options, geometry, weight_order, &context = setup.context,
                           operand = setup.input(1)] {
    LayerOptions whole = options;
    whole.weight = weight_of(operand, weight_order);
    return geometry ? conv2d(context, std::move(whole), *geometry)
                    : linear(context, std::move(whole));
  };
  options.weight = std::move(codes);
  const auto layer = std::make_shared<Layer::State>(setup.context, std::move(options), geometry);
  std::optional<Window> window;
  if (geometry) {
    const Shape& shape = input.operand.shape;
    window =
        convolution_window(input.is_channels_last ? permuted(shape, to_channels_first()) : shape,
                           layer->options.weight.shape(), *geometry);
  }
  if (!needs_unpacked_weights(*layer)) {
    layer->options.weight = {};
  }

  const bool is_channels_last = !geometry || input.is_channels_last;
  Computation computation{
      .run = packed_run(setup, layer, window, input.is_raised, is_channels_last),
      .packed = PackedLayer{make_layer, input},
      .cost = static_cast<double>(depth),
      .doubt = doubt};
  computation.describe_port = [make_layer, is_raised = input.is_raised](const Setup& own,
                                                                        Port& port) {
    describe_layer(make_layer(), is_raised, own, port);
  };
  if (!is_channels_last) {
    computation.channels_last = {.run = packed_run(setup, layer, window, input.is_raised, true),
                                 .is_preferred = true};
  }
  return computation;
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function
}

Run packed_sums_run(const Setup& setup, const Operand& rows, const AxisOrder& weight_order) {
  const Operand& weight = setup.input(1);
  const auto is_zero_point_of = [&](std::size_t operand) {
    return !setup.has(3 + operand) || setup.input(3 + operand).type == setup.input(operand).type;
  };
  // The bound on saturated sums holds for exact ones too.
  const kernels::GemmMethod* const saturating =
      gemm::saturating_method(setup.context, rows.shape[1]);
  if (saturating == nullptr || setup.output.type != ValueType::int32 || !is_byte(rows.type) ||
      rows.params || (weight.params && !setup.has(4)) || !has_constant_bytes(setup) ||
      setup.has(2) || !is_zero_point_of(0) || !is_zero_point_of(1) ||
      (setup.has(4) && setup.input(4).constant == nullptr)) {
    return {};
  }
  std::vector<double> zero_points(setup.has(4) ? setup.input(4).size() : 1);
  for (std::size_t column = 0; setup.has(4) && column < zero_points.size(); ++column) {
    zero_points[column] = (*setup.input(4).constant)[column];
  }
  const kernels::Kernel& kernel = state_of(setup.context).kernel;
  const bool saturates =
      setup.saturate_pairs && rows.type == ValueType::uint8 && weight.type == ValueType::int8;
  const auto weights = std::make_shared<PackedWeights::State>(gemm::pack_weights(
      kernel, saturates ? *saturating : *kernel.gemm,
      {buffer_of(*weight.constant).data, weight.size(), dtype_of(weight.type)},
      {weight.shape, weight_order.empty() ? WeightLayout::n_by_k : WeightLayout::k_by_n,
       zero_points}));
  return [weights, count = rows.shape[0], has_zero_point = setup.has(3)](
             Context& context, Inputs inputs, Buffer sums) {
    gemm::run_gemm(context,
                   {{inputs[0].data, count * weights->depth, dtype_of(inputs[0].type)},
                    count,
                    has_zero_point ? static_cast<std::int32_t>(inputs[3][0]) : 0},
                   *weights, {sums.data, weights->columns, gemm::keep_accumulators()});
  };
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
  DynamicLinearOptions options{.weight = weight_of(setup.input(1), weight_order),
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
          .packed = PackedLayer{[copy = layer] { return copy; }, {rows}},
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
