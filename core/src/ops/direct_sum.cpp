#include "ops/direct_sum.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>

#include "kernels/scalar/reference.hpp"
#include "ops/axes.hpp"
#include "ops/fixed_point.hpp"
#include "ops/formula.hpp"
#include "ops/port_parts.hpp"
#include "ops/refusals.hpp"

namespace zeropoint::ops {
namespace {

/// A weight's scale and zero point in each output channel. Plain numbers have 1 and 0.
struct WeightGrid {
  WeightGrid(const Setup& setup, const DirectSum& sum)
      : scales(sum.channels, 1.0), zero_points(sum.channels) {
    const Operand& weight = setup.input(1);
    if (is_float(weight.type) || (!weight.params && setup.output.type == ValueType::int32)) {
      return;
    }
    const auto axis = static_cast<int>(sum.weight_axis);
    if (!weight.params || weight.params->block_size() > 0 ||
        weight.params->axis().value_or(axis) != axis) {
      fail("its weight needs one scale, or one for each output channel");
    }
    for (std::size_t channel = 0; channel < scales.size(); ++channel) {
      const std::size_t group = channel % weight.params->scales().size();
      scales[channel] = weight.params->scales()[group];
      zero_points[channel] = weight.params->zero_points()[group];
    }
  }

  std::vector<double> scales;
  std::vector<double> zero_points;
};

/// Σ (x − z_x) × (w − z_w) for one output, in order and in double precision.
struct Total {
  double sum;
  std::size_t products;
  std::size_t channel;
  double input_zero_point;
  double weight_zero_point;
};

class Summation {
 public:
  Summation(const Setup& setup, DirectSum sum, const WeightGrid& grid)
      : sum_(std::move(sum)),
        weight_zero_points_(grid.zero_points),
        input_zero_point_(setup.input().params ? setup.input().zero_point() : 0),
        saturates_(setup.saturate_pairs && sum_.op == LayerOp::linear &&
                   setup.input().type == ValueType::uint8 &&
                   setup.input(1).type == ValueType::int8) {
    for (std::size_t which = 0; which < 2 && setup.output.type == ValueType::int32; ++which) {
      stated_[which] = setup.has(3 + which) ? setup.input(3 + which).size() : 0;
      if (setup.has(3 + which) && stated_[which] != 1 &&
          (which == 0 || stated_[which] != sum_.channels)) {
        fail(
            "it takes one zero point for its input, and for its weight one for each channel at "
            "most");
      }
    }
  }

  /// Calls `take(flat, total)` for the channels from `first` up to `end`, which are of one group.
  template <class Take>
  void sum_place(Inputs inputs, std::size_t place, std::size_t first, std::size_t end,
                 std::vector<Factors>& products, std::vector<double>& values, Take take) const {
    const std::size_t per_group = sum_.channels / sum_.groups;
    const double input_zero_point = stated_[0] > 0 ? inputs[3][0] : input_zero_point_;
    products.clear();
    sum_.list_products(place, first / per_group, products);
    values.clear();
    double input_sum = 0;
    for (const Factors& factors : products) {
      input_sum += values.emplace_back(inputs[0][factors.input] - input_zero_point);
    }
    for (std::size_t block = first; block < end; block += kBlock) {
      std::array<std::size_t, kBlock> offsets{};
      for (std::size_t lane = 0; lane < kBlock; ++lane) {
        offsets[lane] = std::min(block + lane, end - 1) % per_group * sum_.channel_step;
      }
      const std::array<double, kBlock> sums = sum_block(inputs[1], products, values, offsets);
      for (std::size_t lane = 0; lane < std::min(kBlock, end - block); ++lane) {
        const std::size_t channel = block + lane;
        const double zero_point =
            stated_[1] > 0 ? inputs[4][channel % stated_[1]] : weight_zero_points_[channel];
        const double sum = sums[lane] - (zero_point == 0 ? 0 : zero_point * input_sum) -
                           (saturates_ ? lost_in_pairs(inputs, products, offsets[lane]) : 0);
        take((place / sum_.inner * sum_.channels + channel) * sum_.inner + place % sum_.inner,
             Total{sum, products.size(), channel, input_zero_point, zero_point});
      }
    }
  }

  /// For `double finish(const Total&, Inputs, Steps*)`.
  template <class Finish>
  Computation computation(std::size_t size, Finish finish) const {
    const auto run = [*this, size, finish](Context&, Inputs inputs, Buffer output) {
      std::vector<Factors> products;
      std::vector<double> values;
      const std::size_t per_group = sum_.channels / sum_.groups;
      for (std::size_t place = 0; place * sum_.channels < size; ++place) {
        for (std::size_t first = 0; first < sum_.channels; first += per_group) {
          sum_place(inputs, place, first, first + per_group, products, values,
                    [&](std::size_t flat, const Total& total) {
                      output.set(flat, finish(total, inputs, nullptr));
                    });
        }
      }
    };
    const auto explain = [*this, finish](Inputs inputs, std::size_t flat) {
      std::vector<Factors> products;
      std::vector<double> values;
      const std::size_t channel = flat / sum_.inner % sum_.channels;
      const std::size_t place = flat / sum_.inner / sum_.channels * sum_.inner + flat % sum_.inner;
      Trace trace;
      sum_place(
          inputs, place, channel, channel + 1, products, values,
          [&](std::size_t /*flat*/, const Total& total) { finish(total, inputs, &trace.steps); });
      return trace;
    };
    return {.run = run, .explain = explain, .cost = static_cast<double>(sum_.depth)};
  }

 private:
  /// Sums for several channels at once keep the CPU busy, and each still adds in order.
  static constexpr std::size_t kBlock = 8;

  static std::array<double, kBlock> sum_block(Buffer weights, const std::vector<Factors>& products,
                                              const std::vector<double>& values,
                                              const std::array<std::size_t, kBlock>& offsets) {
    return weights.visit([&](const auto* first) {
      std::array<double, kBlock> sums{};
      for (std::size_t term = 0; term < products.size(); ++term) {
        for (std::size_t lane = 0; lane < kBlock; ++lane) {
          sums[lane] +=
              values[term] * static_cast<double>(first[products[term].weight + offsets[lane]]);
        }
      }
      return sums;
    });
  }

  static double lost_in_pairs(Inputs inputs, const std::vector<Factors>& products,
                              std::size_t offset) {
    const auto product = [&](std::size_t term) {
      return inputs[0][products[term].input] * inputs[1][products[term].weight + offset];
    };
    double lost = 0;
    for (std::size_t term = 0; term + 1 < products.size(); term += 2) {
      const double pair = product(term) + product(term + 1);
      lost += pair - std::clamp<double>(pair, INT16_MIN, INT16_MAX);
    }
    return lost;
  }

  DirectSum sum_;
  std::vector<double> weight_zero_points_;
  double input_zero_point_;
  bool saturates_;
  /// How many zero points the operands give the input, and the weight.
  std::array<std::size_t, 2> stated_{};
};

/// Zeros where there is none.
template <class T>
std::vector<T> constant_bias(const Setup& setup, std::size_t channels) {
  if (setup.has(2) && setup.input(2).constant == nullptr) {
    fail("its bias is computed as the model runs");
  }
  std::vector<T> bias(channels);
  for (std::size_t channel = 0; setup.has(2) && channel < channels; ++channel) {
    bias[channel] = static_cast<T>((*setup.input(2).constant)[channel]);
  }
  return bias;
}

Computation sum_of_reals(const Setup& setup, const DirectSum& sum) {
  if (setup.has(2) && !is_float(setup.input(2).type)) {
    fail("its input is real, but its bias is ", type_name(setup.input(2).type));
  }
  const WeightGrid grid(setup, sum);
  const auto finish = [scales = grid.scales, has_bias = setup.has(2), bounds = bounds_of(setup)](
                          const Total& total, Inputs inputs, Steps* steps) {
    const double products = total.sum * scales[total.channel];
    const double bias = has_bias ? inputs[2][total.channel] : 0;
    if (steps != nullptr) {
      steps->push_back(make_step("products", "Multiply and add", "Σ x × w", {},
                                 float64("P", products),
                                 concat("The ", count_of(total.products, "product"),
                                        " are summed in order, in double precision.")));
      steps->push_back(make_step(
          "bias", "Add the bias", "{0} + {1}", {float64("P", products), float32("b", bias)},
          float32("x", products + bias), "Only now is the sum rounded to float32."));
    }
    return clamp_real(static_cast<float>(products + bias), bounds, steps);
  };
  Computation computation = Summation(setup, sum, grid).computation(setup.output.size(), finish);
  computation.describe_port = [channels = sum.channels](const Setup& own, Port& port) {
    if (!is_float(own.input(1).type)) {
      fail("its input is real, and its weights are not");
    }
    port.switch_on("real");
    add_weights(port, own, channels);
    port.add("bias", constant_bias<float>(own, channels));
    port.add("output_min", bounds_of(own)[0]);
    port.add("output_max", bounds_of(own)[1]);
  };
  computation.doubt = is_float(setup.input(1).type)
                          ? kFloatDoubt
                          : "the engine quantizes their real input in a way that is not modelled";
  return computation;
}

/// Takes a sum with its bias to the output's steps, as the layer's rule does.
class SumRescaling {
 public:
  SumRescaling(const Setup& setup, const WeightGrid& grid, LayerOp op,
               std::span<const float> real_bias)
      : output_(setup.output, bounds_of(setup), setup.rules.bounds),
        is_wide_(setup.input().type == ValueType::int16 &&
                 (!setup.has(2) || setup.input(2).type == ValueType::int64)),
        has_real_bias_(!real_bias.empty()) {
    Rule rule = op == LayerOp::linear ? setup.rules.linear : setup.rules.rule;
    const std::optional<Params>& weight = setup.input(1).params;
    if (op == LayerOp::convolution && weight) {
      rule.layer =
          convolution_rule(rule, *weight, static_cast<std::size_t>(setup.integer("groups", 1)));
    }
    const LayerConstants constants{.input_scale = setup.input().grid().scale(),
                                   .weight_scales = grid.scales,
                                   .per_channel = weight && weight->axis(),
                                   .bias = {.real = real_bias},
                                   .columns = grid.scales.size(),
                                   .op = op};
    plan_ = std::make_shared<RescalePlan>(constants, setup.output.grid(), false, rule);
  }

  double code_of(std::int64_t sum, std::size_t channel, Steps* steps) const {
    const kernels::Rescale& view = plan_->view();
    if (has_real_bias_ || view.kind == kernels::RescaleKind::two_stage) {
      return code_by_reference(sum, channel, steps);
    }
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

  void describe(const Setup& setup, std::size_t channels, Port& port) const {
    const kernels::Rescale& view = plan_->view();
    add_weights(port, setup, channels);
    if (has_real_bias_) {
      port.add("bias", std::vector(view.biases, view.biases + channels));
    } else if (is_wide_) {
      port.add("bias", constant_bias<std::int64_t>(setup, channels));
    } else {
      port.add("bias", constant_bias<std::int32_t>(setup, channels));
    }
    add_rescaling(port, view, channels,
                  has_real_bias_ ? ""
                  : is_wide_     ? "fixed_wide"
                                 : "fixed_twice");
    port.add_output(output_.zero_point, output_.range);
  }

 private:
  double code_by_reference(std::int64_t sum, std::size_t channel, Steps* steps) const {
    if (sum != saturate(sum, 32)) {
      fail("the sum ", sum, " overflows the 32 bits that the engine has for it");
    }
    plan_->check_headroom(channel, sum, sum);
    const kernels::reference::Rescaled rescaled =
        kernels::reference::rescale(static_cast<std::int32_t>(sum), plan_->view(), channel);
    if (steps != nullptr) {
      steps->push_back(make_step("rescale", "Add the bias, and rescale",
                                 "({0} × s_x × s_w + b) / s_y", {steps->back().result},
                                 real("u", rescaled.scaled),
                                 "The engine orders this as it does in its Linear and Conv2d."));
    }
    if (plan_->view().kind == kernels::RescaleKind::two_stage) {
      return output_.finish_shifted(static_cast<float>(rescaled.scaled), Ties::to_even, steps);
    }
    const bool is_even = rescaled.rounded == std::nearbyint(rescaled.scaled);
    if (steps != nullptr) {
      steps->push_back(steps::round_step(steps->back().result, rescaled.rounded,
                                         is_even ? Ties::to_even : Ties::away_from_zero));
    }
    return output_.shift_and_clamp(rescaled.rounded, steps);
  }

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
  bool has_real_bias_;
  std::shared_ptr<const RescalePlan> plan_;
};

/// Gives the sum with an integer bias, if it has one.
std::int64_t accumulate(const Total& total, std::optional<double> bias, Steps* steps) {
  const auto sum = static_cast<std::int64_t>(total.sum);
  if (steps != nullptr) {
    steps->push_back(make_step("accumulator", "The accumulator", "Σ (q_x − {0}) × (q_w − {1})",
                               {steps::integer("z_x", total.input_zero_point),
                                steps::integer("z_w", total.weight_zero_point)},
                               whole("acc", sum),
                               concat("There are ", count_of(total.products, "product"), ".")));
  }
  const auto addend = static_cast<std::int64_t>(std::clamp(bias.value_or(0), -0x1p53, 0x1p53));
  if (steps != nullptr && bias) {
    steps->push_back(make_step("bias", "Add the bias", "{0} + {1}",
                               {whole("acc", sum), whole("b", addend)}, whole("S", sum + addend),
                               "The bias counts the accumulator's steps."));
  }
  return sum + addend;
}

Computation sum_of_codes(const Setup& setup, const DirectSum& sum) {
  const bool keeps_sums = setup.output.type == ValueType::int32;
  const bool has_real_bias = setup.has(2) && is_float(setup.input(2).type);
  if (size_of(setup.input().type) > 2 || !is_byte(setup.input(1).type) ||
      (setup.has(2) && size_of(setup.input(2).type) < 4) ||
      (has_real_bias && (keeps_sums || setup.input(2).constant == nullptr))) {
    fail(
        "beside an input of 8 or 16 bits, it needs a weight of 8, and a bias of int32 or int64 or "
        "constant floats");
  }
  const WeightGrid grid(setup, sum);
  std::optional<SumRescaling> rescaling;
  if (!keeps_sums) {
    rescaling.emplace(
        setup, grid, sum.op,
        has_real_bias ? std::span(std::get<std::vector<float>>(setup.input(2).constant->elements))
                      : std::span<const float>());
  }
  const auto finish = [rescaling, has_bias = setup.has(2) && !has_real_bias](
                          const Total& total, Inputs inputs, Steps* steps) {
    const std::int64_t biased =
        accumulate(total, has_bias ? std::optional(inputs[2][total.channel]) : std::nullopt, steps);
    if (!rescaling && biased != saturate(biased, 32)) {
      fail("the sum ", biased, " overflows int32");
    }
    return rescaling ? rescaling->code_of(biased, total.channel, steps)
                     : static_cast<double>(biased);
  };
  Computation computation = Summation(setup, sum, grid).computation(setup.output.size(), finish);
  if (rescaling && (!setup.saturate_pairs || sum.op == LayerOp::convolution)) {
    computation.describe_port = [own = *rescaling, channels = sum.channels](const Setup& given,
                                                                            Port& port) {
      own.describe(given, channels, port);
    };
  }
  if (setup.saturate_pairs && sum.op == LayerOp::convolution) {
    computation.doubt = "pair saturation is not emulated";
  }
  return computation;
}

}  // namespace

Computation by_direct_sum(const Setup& setup, const DirectSum& sum) {
  if (is_float(setup.input().type) != is_float(setup.output.type)) {
    setup.check_same_type();
  }
  if (setup.has(2) && setup.input(2).size() != sum.channels) {
    fail("its bias has ", count_of(setup.input(2).size(), "value"), " for ",
         count_of(sum.channels, "output channel"));
  }
  return is_float(setup.input().type) ? sum_of_reals(setup, sum) : sum_of_codes(setup, sum);
}

}  // namespace zeropoint::ops
