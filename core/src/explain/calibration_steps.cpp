#include <algorithm>
#include <zeropoint/explain.hpp>

#include "affine/checks.hpp"
#include "affine/observer_state.hpp"
#include "explain/traces.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint {
using namespace explain;
using namespace steps;

namespace {

Steps extreme_steps(float min, float max, std::string_view source) {
  return {make_step("min", "Find the minimum", "min(x)", {}, float32("x_min", min),
                    concat("The least value ", source, " is ", min, ".")),
          make_step("max", "Find the maximum", "max(x)", {}, float32("x_max", max),
                    concat("The greatest value ", source, " is ", max, "."))};
}

Steps moving_average_steps(const Observer::State& state, std::size_t group) {
  Steps steps =
      extreme_steps(state.batch_mins[group], state.batch_maxs[group], "of the last batch");
  const auto average = [&](std::string_view end, float earlier, Quantity batch, float now) {
    steps.push_back(make_step(
        concat("average_", end), concat("Average the ", end, "imum"), "{0} + {1} × ({2} − {0})",
        {float32(concat("m_", end), earlier), float32("c", state.options.averaging_constant),
         std::move(batch)},
        float32(concat("x_", end), now),
        concat("The average of ", state.batches, " batches moves a little toward the last one.")));
  };
  average("min", state.earlier_mins[group], float32("b_min", state.batch_mins[group]),
          state.mins[group]);
  average("max", state.earlier_maxs[group], float32("b_max", state.batch_maxs[group]),
          state.maxs[group]);
  steps[0].result.symbol = "b_min";
  steps[1].result.symbol = "b_max";
  return steps;
}

Steps percentile_steps(double percentile, const affine::Fit& range) {
  const auto cut = [](std::string_view end, double share, float value, std::string_view side) {
    const Quantity percent = float32("p", share);
    return make_step(concat("percentile_", end), concat("Cut the ", side, " tail"),
                     "percentile(x, {0})", {percent}, float32(concat("x_", end), value),
                     concat(percent.text, "% of the values lie below ", value,
                            "; those in the tail will be clamped."));
  };
  return {cut("min", 100 - percentile, range.min, "lower"),
          cut("max", percentile, range.max, "upper")};
}

Steps search_steps(const Observer::State& state, std::size_t group, const affine::Fit& best) {
  const float min = state.mins[group];
  const float max = state.maxs[group];
  const affine::Fit whole =
      affine::fit_range(state.histograms[group].clusters(), min, max, state.target);
  const auto end = [](std::string_view name, std::string_view side, float value) {
    return make_step(concat("search_", name), concat("Search for the ", side, " end"),
                     "argmin(mse)", {}, float32(concat("x_", name), value),
                     concat("Of the ranges tried on the histogram, the best has its ", side,
                            " end at ", value, "."));
  };
  return {
      make_step("full_error", "Try the whole range", "mse({0}, {1})",
                {float32("x_min", min), float32("x_max", max)},
                float32("E_all", whole.mean_squared_error),
                "Covering every value clamps nothing, but makes the steps widest."),
      end("min", "lower", best.min), end("max", "upper", best.max),
      make_step(
          "best_error", "Check the error", "mse({0}, {1})",
          {float32("x_min", best.min), float32("x_max", best.max)},
          float32("E", best.mean_squared_error),
          "This range has the best trade between clamping a few values and rounding the rest.")};
}

bool mirrors(const affine::Target& target) {
  return target.symmetric && target.formula != ParamsFormula::fused_observer;
}

Step chosen_scale_step(const affine::Choice& choice, const affine::Target& target) {
  const Quantity lo = integer("lo", target.range.min);
  const Quantity hi = integer("hi", target.range.max);
  const std::string explanation =
      concat("The real range is spread over the codes ", target.range, ", in equal steps.");
  Step step =
      mirrors(target)
          ? make_step("scale", "Choose the scale", "{0} / (({1} − {2}) / 2)",
                      {float32("b", choice.high), hi, lo}, real("s", choice.scale), explanation)
          : make_step("scale", "Choose the scale", "({0} − {1}) / ({2} − {3})",
                      {float32("b", choice.high), float32("a", choice.low), hi, lo},
                      real("s", choice.scale), explanation);
  if (choice.scale != choice.raw_scale && choice.scale != static_cast<float>(choice.raw_scale)) {
    step.event = "clamped";
    step.note = concat("The quotient ", real("", choice.raw_scale).text,
                       " is too small to be a scale, so ", step.result.text, " stands in.");
  } else if (target.formula == ParamsFormula::by_reciprocal) {
    step.note = "It is the reciprocal that is computed in float32, which can move the last bit.";
  }
  return step;
}

Step zero_point_step(const affine::Choice& choice, const affine::Target& target) {
  const auto make = [&](std::string_view pattern, std::vector<Quantity> operands, Quantity result,
                        std::string explanation) {
    return make_step("zero_point", "Choose the zero point", pattern, std::move(operands),
                     std::move(result), std::move(explanation));
  };
  const Quantity whole = integer("z", choice.zero_point);
  if (choice.is_centred) {
    return make(whole.text, {}, whole,
                "A symmetric range keeps real zero in the middle of the codes.");
  }
  const bool from_top = choice.from_high_end;
  const std::vector<Quantity> operands = {
      from_top ? integer("hi", target.range.max) : integer("lo", target.range.min),
      from_top ? float32("b", choice.high) : float32("a", choice.low), real("s", choice.scale)};
  if (target.float_zero_point) {
    Step step =
        make("−{0} / {1}", {operands[1], operands[2]}, float32("z", choice.zero_point),
             "A float zero point is not rounded: the ends are exact, but real zero may not be.");
    if (target.range.min < 0) {
      step.note =
          "This puts the minimum at code 0, as PyTorch does, so the negative codes go unused "
          "and the upper values clamp. Prefer an unsigned dtype.";
    }
    return step;
  }
  const bool rounds_first = target.formula == ParamsFormula::observer;
  return make(rounds_first ? "{0} − round({1} / {2})" : "round({0} − {1} / {2})", operands, whole,
              concat("Real zero falls at ", static_cast<float>(choice.raw_zero_point),
                     " among the codes, and the grid is moved so that it lands exactly on ",
                     whole.text, "."));
}

Steps choice_steps(float min, float max, const affine::Target& target) {
  const affine::Choice choice = affine::choose_params(min, max, target);
  const Quantity least = float32("x_min", min);
  const Quantity greatest = float32("x_max", max);
  Steps steps;
  if (mirrors(target)) {
    steps.push_back(make_step("high", "Mirror the range", "max(−{0}, {1})", {least, greatest},
                              float32("b", choice.high),
                              "A symmetric range reaches equally far on both sides of zero."));
  } else {
    const bool takes_zero = !target.float_zero_point;
    const std::string reason =
        takes_zero ? "The range must hold zero, so that padding and ReLU stay exact."
                   : "With a float zero point the range need not hold zero.";
    steps.push_back(make_step("low", "Set the lower end", takes_zero ? "min({0}, 0)" : "{0}",
                              {least}, float32("a", choice.low), reason));
    steps.push_back(make_step("high", "Set the upper end", takes_zero ? "max({0}, 0)" : "{0}",
                              {greatest}, float32("b", choice.high), reason));
    if (takes_zero && (choice.low < std::min(min, 0.0F) || choice.high > std::max(max, 0.0F))) {
      steps.back().note =
          choice.is_centred
              ? "The range is then stretched until it has one more step below zero than above."
              : "The range is then stretched to fit the least scale that the rule allows.";
    } else if (target.symmetric && !choice.is_centred) {
      steps.back().note = "This observer centres a range only if it has values of both signs.";
    }
  }
  steps.push_back(chosen_scale_step(choice, target));
  steps.push_back(zero_point_step(choice, target));
  return steps;
}

}  // namespace

Steps explain_calibration(const Observer& observer, std::size_t group) {
  const Observer::State& state = state_of(observer);
  if (state.batches == 0) {
    const std::string reason = "No values were seen, so the default stands.";
    return {make_step("scale", "Choose the scale", "1", {}, float32("s", 1), reason),
            make_step("zero_point", "Choose the zero point", "0", {}, integer("z", 0), reason)};
  }
  affine::check_group(group, state.mins.size());
  const Method method = state.options.method;
  const affine::Fit range = state.chosen_range(group);
  Steps steps = method == Method::moving_average && state.batches > 1
                    ? moving_average_steps(state, group)
                    : extreme_steps(state.mins[group], state.maxs[group], "seen");
  if (method == Method::percentile) {
    append_steps(steps, percentile_steps(state.options.percentile, range));
  } else if (method == Method::histogram) {
    append_steps(steps, search_steps(state, group, range));
  }
  append_steps(steps, choice_steps(range.min, range.max, state.target));
  return steps;
}

Steps explain::dynamic_choice_steps(const affine::DynamicChoice& chosen) {
  Steps steps = extreme_steps(chosen.min, chosen.max, "of this input");
  append_steps(steps, choice_steps(chosen.min, chosen.max, chosen.target));
  return steps;
}

Steps explain_dynamic_params(Context& context, const Tensor<float>& tensor,
                             const DynamicOptions& options) {
  return dynamic_choice_steps(
      affine::choose_dynamic_params(context, tensor.values, tensor.shape, options));
}

}  // namespace zeropoint
