#include "ops/direct_sum.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "ops/axes.hpp"
#include "ops/fixed_point.hpp"
#include "ops/formula.hpp"

namespace zeropoint::ops {
namespace {

/// A weight's scale and zero point in each output channel. Floats have 1 and 0.
struct WeightGrid {
  WeightGrid(const Operand& weight, std::size_t axis)
      : scales(weight.shape[axis], 1.0), zero_points(scales.size()) {
    if (is_float(weight.type)) {
      return;
    }
    if (!weight.params || weight.params->block_size() > 0 ||
        weight.params->axis().value_or(static_cast<int>(axis)) != static_cast<int>(axis)) {
      fail("its weight needs one scale, or one for each output channel");
    }
    for (std::size_t channel = 0; channel < scales.size(); ++channel) {
      const std::size_t group = weight.params->is_per_tensor() ? 0 : channel;
      scales[channel] = weight.params->scales()[group];
      zero_points[channel] = weight.params->zero_points()[group];
    }
  }

  std::vector<double> scales;
  std::vector<double> zero_points;
};

Computation sum_of_reals(const Setup& setup, const DirectSum& sum) {
  if (setup.has(2) && !is_float(setup.input(2).type)) {
    fail("its input is real, but its bias is ", type_name(setup.input(2).type));
  }
  const auto formula = [sum, grid = WeightGrid(setup.input(1), sum.weight_axis),
                        has_bias = setup.has(2),
                        bounds = bounds_of(setup)](Inputs inputs, std::size_t flat, Steps* steps) {
    const std::size_t channel = flat % grid.scales.size();
    std::vector<Factors> products;
    products.reserve(sum.depth);
    sum.list_products(flat, products);
    double total = 0;
    for (const Factors& factors : products) {
      total += inputs[0][factors.input] * (inputs[1][factors.weight] - grid.zero_points[channel]);
    }
    total *= grid.scales[channel];
    const double bias = has_bias ? inputs[2][channel] : 0;
    if (steps != nullptr) {
      steps->push_back(make_step("products", "Multiply and add", "Σ x × w", {}, float64("P", total),
                                 concat("The ", count_of(products.size(), "product"),
                                        " are summed in order, in double precision.")));
      steps->push_back(
          make_step("bias", "Add the bias", "{0} + {1}", {float64("P", total), float32("b", bias)},
                    float32("x", total + bias), "Only now is the sum rounded to float32."));
    }
    return clamp_real(static_cast<float>(total + bias), bounds, steps);
  };
  Computation computation = by_element(setup, formula);
  computation.doubt = is_float(setup.input(1).type)
                          ? kFloatDoubt
                          : "the engine quantizes their real input in a way that is not modelled";
  return computation;
}

/// Takes a sum with its bias to the output's steps, as the layer's rule does.
class SumRescaling {
 public:
  SumRescaling(const Setup& setup, const WeightGrid& grid, LayerOp op)
      : output_(setup.output, bounds_of(setup), setup.rules.bounds),
        is_wide_(setup.input().type == ValueType::int16 &&
                 (!setup.has(2) || setup.input(2).type == ValueType::int64)) {
    Rule rule = op == LayerOp::linear ? setup.rules.linear : setup.rules.rule;
    if (op == LayerOp::convolution && setup.input().type == ValueType::uint8) {
      rule.layer.multiplier =
          rule.layer.unsigned_convolution_multiplier.value_or(rule.layer.multiplier);
    }
    const std::optional<Params>& weight = setup.input(1).params;
    const LayerConstants constants{.input_scale = setup.input().scale(),
                                   .weight_scales = grid.scales,
                                   .per_channel = weight && weight->axis(),
                                   .bias = {},
                                   .columns = grid.scales.size(),
                                   .op = op};
    plan_ = std::make_shared<RescalePlan>(constants, setup.output.grid(), false, rule);
  }

  double code_of(std::int64_t sum, std::size_t channel, Steps* steps) const {
    const kernels::Rescale& view = plan_->view();
    if (view.kind == kernels::RescaleKind::wide) {
      const double scaled = static_cast<double>(sum) * view.wide_multipliers[channel];
      if (steps != nullptr) {
        steps->push_back(
            make_step("rescale", "Rescale", "{0} × {1}",
                      {steps->back().result, float64("m", view.wide_multipliers[channel])},
                      float64("u", scaled), "The multiplier is s_x × s_w / s_y, as a double."));
      }
      return output_.finish(scaled, Ties::away_from_zero, steps);
    }
    const int bits = is_wide_ ? 48 : 32;
    if (sum != saturate(sum, bits)) {
      fail("the sum ", sum, " overflows the ", bits, " bits that the engine has for it");
    }
    if (view.kind != kernels::RescaleKind::fixed_point) {
      return output_.finish(scale_float(sum, view.multipliers[channel], steps), Ties::to_even,
                            steps);
    }
    const FixedPoint multiplier{view.fixed_multipliers[channel], view.shifts[channel]};
    return is_wide_
               ? output_.finish_by_shift(scale_wide(sum, multiplier, steps), steps)
               : output_.finish(scale_fixed(sum, multiplier, steps), Ties::away_from_zero, steps);
  }

 private:
  /// MultiplyByQuantizedMultiplier for an int64, which leaves the multiplier 15 bits.
  static double scale_wide(std::int64_t sum, FixedPoint full, Steps* steps) {
    const FixedPoint multiplier = shortened(full);
    const int shift = 15 - multiplier.shift;
    // The product's low bits cannot move it across a tie, and without them it fits a double.
    const int dropped = std::max(shift - 16, 0);
    const double scaled =
        std::ldexp(static_cast<double>((sum * multiplier.multiplier) >> dropped), dropped - shift);
    if (steps != nullptr) {
      steps->push_back(make_step("rescale", "Rescale in fixed point", "{0} × {1} / {2}",
                                 {steps->back().result, whole("M", multiplier.multiplier),
                                  float64("2^n", std::ldexp(1.0, shift))},
                                 float64("u", scaled),
                                 "Beside a sum of 48 bits, the multiplier is rounded to 15."));
    }
    return scaled;
  }

  OutputGrid output_;
  bool is_wide_;
  std::shared_ptr<const RescalePlan> plan_;
};

Computation sum_of_codes(const Setup& setup, const DirectSum& sum) {
  if (size_of(setup.input().type) > 2 || !is_byte(setup.input(1).type) ||
      (setup.has(2) && size_of(setup.input(2).type) < 4) ||
      (setup.has(2) && is_float(setup.input(2).type))) {
    fail("beside an input of 8 or 16 bits, it needs a weight of 8 and a bias of int32 or int64");
  }
  const WeightGrid grid(setup.input(1), sum.weight_axis);
  const auto formula = [sum, grid, rescaling = SumRescaling(setup, grid, sum.op),
                        has_bias = setup.has(2), zero_point = setup.input().zero_point()](
                           Inputs inputs, std::size_t flat, Steps* steps) {
    const std::size_t channel = flat % grid.scales.size();
    std::vector<Factors> products;
    products.reserve(sum.depth);
    sum.list_products(flat, products);
    std::int64_t total = 0;
    for (const Factors& factors : products) {
      total += static_cast<std::int64_t>((inputs[0][factors.input] - zero_point) *
                                         (inputs[1][factors.weight] - grid.zero_points[channel]));
    }
    const auto bias =
        static_cast<std::int64_t>(std::clamp(has_bias ? inputs[2][channel] : 0, -0x1p53, 0x1p53));
    if (steps != nullptr) {
      steps->push_back(
          make_step("accumulator", "The accumulator", "Σ (q_x − {0}) × (q_w − {1})",
                    {whole("z_x", zero_point), steps::integer("z_w", grid.zero_points[channel])},
                    whole("acc", total),
                    concat("The ", count_of(products.size(), "product"), " are summed exactly.")));
      steps->push_back(make_step("bias", "Add the bias", "{0} + {1}",
                                 {whole("acc", total), whole("b", bias)}, whole("S", total + bias),
                                 "The bias counts the accumulator's steps."));
    }
    return rescaling.code_of(total + bias, channel, steps);
  };
  return by_element(setup, formula);
}

}  // namespace

Computation by_direct_sum(const Setup& setup, const DirectSum& sum) {
  if (is_float(setup.input().type) != is_float(setup.output.type)) {
    setup.check_same_type();
  }
  if (setup.has(2) && setup.input(2).size() != setup.output.shape.back()) {
    fail("its bias has ", count_of(setup.input(2).size(), "value"), " for ",
         count_of(setup.output.shape.back(), "output channel"));
  }
  Computation computation =
      is_float(setup.input().type) ? sum_of_reals(setup, sum) : sum_of_codes(setup, sum);
  computation.cost = static_cast<double>(sum.depth);
  return computation;
}

bool fits_packed_layer(const Setup& setup) {
  const bool has_plain_bias = !setup.has(2) || (setup.input(2).constant != nullptr &&
                                                setup.input(2).type == ValueType::int32);
  // A Layer's clamp needs two codes, and a fused activation on a coarse scale may leave one.
  const auto clamps_to_one_code = [&] {
    const Range range = OutputGrid(setup.output, bounds_of(setup), setup.rules.bounds).range;
    return range.min >= range.max;
  };
  return is_byte(setup.input().type) && setup.output.type == setup.input().type &&
         setup.input(1).type == setup.input().type && setup.input(1).constant != nullptr &&
         has_plain_bias && !clamps_to_one_code();
}

LayerOptions layer_options_of(const Setup& setup, const Rule& rule) {
  const Range range = OutputGrid(setup.output, bounds_of(setup), setup.rules.bounds).range;
  ParamsOptions output = setup.output.grid().options();
  output.clamp_min = range.min;
  output.clamp_max = range.max;
  LayerOptions options{.input = setup.input().grid(), .output = Params(output), .rule = rule};
  if (setup.has(2)) {
    options.integer_bias = std::get<std::vector<std::int32_t>>(setup.input(2).constant->elements);
  }
  return options;
}

QuantizedTensor constant_codes(const Operand& operand) {
  if (!operand.params) {
    fail("its weight has no valid scale");
  }
  return {
      *operand.params, operand.shape,
      ConstCodeSpan(buffer_of(*operand.constant).data, operand.size(), operand.params->dtype())};
}

QuantizedTensor PackedLayer::codes_of(Buffer codes) const {
  QuantizedTensor given(input.grid(), input.shape,
                        ConstCodeSpan(codes.data, input.size(), input.grid().dtype()));
  return permuted(std::move(given), is_convolution ? to_channels_first() : AxisOrder{});
}

}  // namespace zeropoint::ops
