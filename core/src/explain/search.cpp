#include "explain/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <zeropoint/interruption.hpp>

#include "base/message.hpp"

namespace zeropoint::explain {
namespace {

Shape long_axes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

/// One outcome beside what the user saw. It keeps what it needs of the outputs, and not them.
class Comparison {
 public:
  Comparison(Outcome outcome, std::span<const double> computed, std::span<const double> expected,
             std::size_t first)
      : outcome_(std::move(outcome)), first_(first), expected_(expected) {
    const auto differs = [&](std::size_t i) {
      return computed[i] != expected[i] && !(std::isnan(computed[i]) && std::isnan(expected[i]));
    };
    for (std::size_t i = 0; i < expected.size(); ++i) {
      differing_ += differs(i) ? 1 : 0;
    }
    if (differing_ == 0) {
      return;
    }
    while (!differs(first_difference_)) {
      ++first_difference_;
    }
    computed_there_ = computed[first_difference_];
    differs_by_a_constant_ =
        expected.size() > 1 && std::equal(expected.begin(), expected.end(), computed.begin(),
                                          [&](double yours, double ours) {
                                            return yours - ours == expected[0] - computed[0];
                                          });
  }

  std::size_t differing() const { return differing_; }

  bool is_explained_by(SlipKind kind) const {
    for (std::size_t tried = 0; tried < expected_.size(); ++tried) {
      // Most slips fail where the rule does, so that output goes first.
      const std::size_t i = (first_difference_ + tried) % expected_.size();
      const std::optional<Slipped> slipped =
          outcome_.slip ? outcome_.slip(kind, first_ + i) : std::nullopt;
      if (!slipped || (slipped->raw != expected_[i] && slipped->clamped != expected_[i])) {
        return false;
      }
    }
    return true;
  }

  Closest closest(Variant variant) const {
    Closest closest;
    closest.variant = std::move(variant);
    closest.differing = differing_;
    closest.index = first_ + first_difference_;
    closest.computed = computed_there_;
    closest.expected = expected_[first_difference_];
    closest.steps = outcome_.explain(closest.index);
    find_parting(closest);
    return closest;
  }

 private:
  /// Only the user's last number is known, so this works backward from it through the steps.
  void find_parting(Closest& closest) const {
    const Steps& steps = closest.steps;
    const auto position_of = [&](std::string_view id) {
      const auto has_id = [&](const Step& step) { return step.id == id; };
      return static_cast<std::size_t>(std::find_if(steps.begin(), steps.end(), has_id) -
                                      steps.begin());
    };
    const auto part_at = [&](std::size_t step, const std::string& reason) {
      closest.parting_step = step;
      closest.explanation = concat("It parts at \"", steps[step].title, "\": ", reason);
    };
    const double wanted = closest.expected - outcome_.step_offset;
    const double found = closest.computed - outcome_.step_offset;
    const std::size_t clamp = position_of("clamp");
    const std::size_t round = position_of("round");
    const std::size_t shift = position_of("shift");
    if (std::max({clamp, round, shift}) == steps.size()) {
      const Step& last = steps.back();
      const double distance = wanted - found;
      // PyTorch prints four decimals.
      const bool may_be_printed =
          last.result.precision != Precision::integer && std::fabs(distance) <= 0.00005;
      part_at(steps.size() - 1,
              concat(last.worked, " is ", last.result.text, ", and yours is ",
                     static_cast<float>(distance), " from that.",
                     may_be_printed ? " A printout rounds by this much: pass every digit." : ""));
      return;
    }
    const Range range{static_cast<std::int32_t>(steps[clamp].operands[1].value),
                      static_cast<std::int32_t>(steps[clamp].operands[2].value)};
    const double zero_point = steps[shift].operands[1].value;
    const Quantity& unrounded = steps[round].operands[0];
    const double needed = shift < round ? wanted : wanted - zero_point;
    const std::size_t scaling = std::min(round, shift) - 1;
    if (wanted != std::floor(wanted)) {
      part_at(round, concat("yours, ", wanted, ", is not a whole number."));
    } else if (wanted < range.min || wanted > range.max) {
      part_at(clamp, concat("yours, ", wanted, ", lies outside ", range, "."));
    } else if (std::fabs(needed - unrounded.value) < 1) {
      part_at(round, concat(unrounded.text, " rounds to ", steps[round].result.text,
                            ", and yours needs ", needed, "."));
    } else if (differs_by_a_constant_) {
      part_at(shift, concat("every output is off by ", wanted - found,
                            ", as if the zero point were ", zero_point + wanted - found, "."));
    } else {
      part_at(scaling, concat(steps[scaling].worked, " is ", steps[scaling].result.text,
                              ", and yours needs about ", wanted - zero_point,
                              ". Check what goes into this step, and the zero point."));
    }
  }

  Outcome outcome_;
  std::size_t first_;
  std::span<const double> expected_;
  std::size_t differing_ = 0;
  std::size_t first_difference_ = 0;
  double computed_there_ = 0;
  bool differs_by_a_constant_ = false;
};

std::string name_of(const Variant& variant) {
  return concat(variant.like, variant.saturate_pairs ? " with pair saturation" : "",
                variant.unfused ? " without fused multiply-add" : "");
}

std::string summarize(const Diagnosis& diagnosis, std::size_t outputs) {
  if (!diagnosis.closest) {
    const auto name = [](const Variant& variant) { return name_of(variant); };
    return concat("Reproduced by ", join(diagnosis.matches, name), ".");
  }
  const Closest& closest = *diagnosis.closest;
  std::string summary = "No rule reproduces this.";
  for (const Slip& slip : diagnosis.slips) {
    summary += concat(" It matches ", slip.formula, ". ", slip.explanation);
  }
  summary += concat(" The closest is ", name_of(closest.variant), ", which differs in ",
                    closest.differing, " of ", count_of(outputs, "output"), ".");
  return diagnosis.slips.empty() ? concat(summary, " ", closest.explanation) : summary;
}

class Search {
 public:
  Search(const Question& question, const Tensor<double>& expected)
      : question_(question), expected_(expected) {}

  /// Tries the plainest variant first, and stops at the first that matches.
  void try_rule(Rule rule) {
    const auto is_parent = [&](const Variant& match) { return match.like == rule.variation_of; };
    if (std::any_of(diagnosis_.matches.begin(), diagnosis_.matches.end(), is_parent)) {
      return;
    }
    const bool is_engine = !question_.engines.empty();
    const bool may_saturate =
        question_.has_sums && (!is_engine || rule.layer.pairing != Pairing::none);
    for (const bool saturate_pairs : {false, true}) {
      for (const bool unfused : {false, true}) {
        rule.fused = !unfused;
        const Variant variant{std::string(rule.name), saturate_pairs, unfused};
        if (!(unfused && is_engine) &&
            ((saturate_pairs && !may_saturate) || !try_variant(rule, variant))) {
          return;
        }
      }
    }
  }

  Diagnosis finish() {
    if (!diagnosis_.matches.empty()) {
      diagnosis_.slips.clear();
    } else if (best_) {
      diagnosis_.closest = best_->closest(best_variant_);
    } else {
      // What every rule refuses is simply bad input.
      throw Error(diagnosis_.refusals.front().reason);
    }
    diagnosis_.summary = summarize(diagnosis_, expected_.values.size());
    return std::move(diagnosis_);
  }

 private:
  /// Returns whether the rule's other variants are still worth trying.
  bool try_variant(const Rule& rule, const Variant& variant) {
    const bool is_plain = !variant.saturate_pairs && !variant.unfused;
    Interruption::poll();
    Outcome outcome;
    try {
      outcome = question_.attempt(rule, variant.saturate_pairs, values_);
    } catch (const Error& error) {
      if (is_plain && rule.variation_of.empty()) {
        diagnosis_.refusals.push_back({variant.like, error.what()});
      }
      return false;
    }
    Comparison comparison = compare(std::move(outcome));
    if (comparison.differing() == 0) {
      diagnosis_.matches.push_back(variant);
      return false;
    }
    if (is_plain && diagnosis_.matches.empty()) {
      look_for_slips(comparison);
    }
    const bool wins_tie = is_plain && rule.name == question_.preferred;
    if (!best_ || comparison.differing() < best_->differing() + (wins_tie ? 1 : 0)) {
      best_.emplace(std::move(comparison));
      best_variant_ = variant;
    }
    return true;
  }

  Comparison compare(Outcome outcome) const {
    std::span<const double> computed = values_;
    const std::size_t first = question_.only.value_or(0);
    if (question_.only) {
      check_position(first, outcome.shape);
      computed = computed.subspan(computed.size() == 1 ? 0 : first, 1);
    }
    const bool is_flat = expected_.shape.size() <= 1 || computed.size() == 1;
    if (expected_.values.size() != computed.size() ||
        (!is_flat && long_axes(expected_.shape) != long_axes(outcome.shape))) {
      fail("the expected result has shape ", expected_.shape, ", but ",
           question_.only ? "one output was asked about"
                          : concat("the result has shape ", outcome.shape));
    }
    return {std::move(outcome), computed, expected_.values, first};
  }

  void look_for_slips(const Comparison& comparison) {
    for (std::size_t i = 0; i < kSlipKinds; ++i) {
      const auto kind = static_cast<SlipKind>(i);
      if (!found_slips_[i] && comparison.is_explained_by(kind)) {
        found_slips_[i] = true;
        diagnosis_.slips.push_back(describe(kind));
      }
    }
  }

  const Question& question_;
  const Tensor<double>& expected_;
  std::vector<double> values_;
  Diagnosis diagnosis_;
  std::array<bool, kSlipKinds> found_slips_ = {};
  std::optional<Comparison> best_;
  Variant best_variant_;
};

}  // namespace

Diagnosis search_rules(const Question& question, const Tensor<double>& expected) {
  check_size(expected.values.size(), expected.shape, "the expected result");
  Tensor<double> narrowed{expected.shape};
  if (question.is_real) {
    const std::vector<float> floats = to_float32(expected).values;
    narrowed.values.assign(floats.begin(), floats.end());
  }
  Search search(question, question.is_real ? narrowed : expected);
  for (const Rule& rule : question.engines.empty() ? rules() : question.engines) {
    search.try_rule(rule);
  }
  return search.finish();
}

}  // namespace zeropoint::explain
