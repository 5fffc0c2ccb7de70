#pragma once

// A *trace* is the steps of one output of a layer, with the *terms* of its sum. A *diagnosis*
// reruns a calculation under every rule, and every *slip* (a common mistake), to find what gave a
// number.

#include <functional>
#include <optional>
#include <vector>
#include <zeropoint/diagnosis.hpp>

#include "explain/slips.hpp"

namespace zeropoint::explain {

/// What one rule makes of the user's input. The functions take a row-major position.
struct Outcome {
  Shape shape;
  std::function<Steps(std::size_t)> explain;
  /// May be empty.
  std::function<std::optional<Slipped>(SlipKind, std::size_t)> slip = {};
  /// What the outputs add to the codes in the steps, where a layer ran in another dtype.
  double step_offset = 0;
};

struct Question {
  /// Puts the outputs in `values`, whose memory serves every attempt. Where the question is about
  /// one output, it may be the only one there. Throws an Error where the rule refuses the input.
  std::function<Outcome(const Rule&, bool saturate_pairs, std::vector<double>& values)> attempt;
  /// Whether pair saturation is worth trying.
  bool has_sums = false;
  /// Whether the outputs are float32 values.
  bool is_real = false;
  /// Compares this one output alone.
  std::optional<std::size_t> only = {};
  /// The user's own rule, which wins a tie for the closest.
  std::string_view preferred = {};
  /// Tried in place of the rules. Only their names and their pairing count.
  std::span<const Rule> engines = {};
};

/// Tries every rule and switch against `expected`.
Diagnosis search_rules(const Question& question, const Tensor<double>& expected);

/// The code that the steps of a layer's output arrive at.
double code_in(const Steps& steps);

/// What a mistake makes of one output of a layer, if it applies.
std::optional<Slipped> slip_in_layer(SlipKind kind, const Layer& layer,
                                     const QuantizedTensor& input, std::size_t flat);

inline void widen(ConstCodeSpan codes, std::vector<double>& values) {
  codes.visit([&](const auto* first) { values.assign(first, first + codes.size()); });
}

}  // namespace zeropoint::explain
