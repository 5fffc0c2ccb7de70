#pragma once

#include <functional>
#include <optional>
#include <vector>
#include <zeropoint/diagnosis.hpp>

#include "explain/slips.hpp"

namespace zeropoint {

/// What one rule makes of the user's input. The functions take a row-major position.
struct Outcome {
  Shape shape;
  std::vector<double> values;
  std::function<Steps(std::size_t)> explain;
  /// May be empty.
  std::function<std::optional<Slipped>(SlipKind, std::size_t)> slip = {};
};

struct Question {
  /// Throws an Error where the rule refuses the input.
  std::function<Outcome(const Rule&, bool saturate_pairs)> attempt;
  /// Whether pair saturation is worth trying.
  bool has_sums = false;
  /// Whether the outputs are float32 values.
  bool is_real = false;
  /// Compares this one output alone.
  std::optional<std::size_t> only = {};
};

/// Tries every rule and switch against `expected`.
Diagnosis search_rules(const Question& question, const Tensor<double>& expected);

template <class Values>
std::vector<double> widened(const Values& values) {
  return {values.begin(), values.end()};
}

}  // namespace zeropoint
