#include "options/common_options.hpp"

#include <numeric>
#include <string>
#include <utility>

#include "io/values.hpp"

namespace zeropoint::cli {
namespace {

/// With more elements than this, --steps explains only the first.
constexpr std::size_t most_explained = 16;

bool accepts(const std::function<void(const Rule&)>& attempt, const Rule& rule) {
  try {
    attempt(rule);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string like_help(std::string_view fallback) {
  std::string names;
  for (const Rule& rule : rules()) {
    names += (names.empty() ? "" : ", ") + std::string(rule.name);
  }
  return "Compute as a framework does: " + names + " (default: " + std::string(fallback) + ")";
}

OptionGroup rule_options() {
  static const std::string help = like_help(default_rule().name);
  return {"Rule",
          {{"--like", "NAME", help},
           {"--unfused", "", "Imitate a build of it without fused multiply-add"}}};
}

OptionGroup explanation_options() {
  return {"Explanations",
          {{"--steps", "", "Show the steps of every value, or of the first if there are over 16"},
           {"--trace", "INDEX", "Show the steps of one value, such as 0,2"},
           {"--expect", "T", "Find the rules that give this result"}}};
}

OptionGroup output_options() {
  return {"Files and output",
          {json_option,
           {"--output", "FILE", "Save the main result as .npy, .csv, .tsv, .txt or .json", "-o"},
           threads_option,
           radix_option}};
}

Rule read_rule(const Arguments& arguments, const Rule& fallback) {
  Rule rule = arguments.has("--like") ? like(arguments.text("--like")) : fallback;
  if (arguments.has("--unfused")) {
    rule.fused = false;
  }
  return rule;
}

Rule choose_rule(Invocation& invocation, const std::function<void(const Rule&)>& attempt,
                 const Rule& fallback) {
  const Arguments& arguments = invocation.arguments();
  const Rule usual = read_rule(arguments, fallback);
  if (!arguments.has("--expect") || accepts(attempt, usual)) {
    return usual;
  }
  for (Rule rule : rules()) {
    rule.fused = usual.fused;
    if (accepts(attempt, rule)) {
      invocation.note("The rule " + std::string(usual.name) +
                      " refuses this input, so the result shown is that of " +
                      std::string(rule.name) + ".");
      return rule;
    }
  }
  return usual;
}

void report_error(Invocation& invocation, const Tensor<float>& original,
                  const Tensor<float>& restored) {
  const ErrorStatistics error = measure_error(original.values, restored.values);
  invocation.report().error(error);
  if (error.left_out > 0) {
    invocation.note("The error leaves out the values that are not finite as a float32: " +
                    std::to_string(error.left_out) + " of " +
                    std::to_string(restored.values.size()) + ".");
  }
}

std::size_t position_of(const std::vector<std::size_t>& index, const Shape& shape) {
  return flat_index(index.size() == 1 ? Shape{element_count(shape)} : shape, index);
}

StepSelection::StepSelection(Invocation& invocation, Shape shape)
    : shape_(std::move(shape)),
      wanted_(invocation.arguments().has("--steps") || invocation.arguments().has("--trace")) {
  const std::size_t count = element_count(shape_);
  if (invocation.arguments().has("--trace")) {
    const std::vector<std::size_t> index = invocation.arguments().sizes("--trace");
    positions_ = {naming("--trace", [&] { return position_of(index, shape_); })};
    traced_ = positions_.front();
  } else if (wanted_ && count > most_explained) {
    invocation.note("The steps are those of the first of " + std::to_string(count) +
                    "; --trace chooses another.");
    positions_ = {0};
  } else if (wanted_) {
    positions_.resize(count);
    std::iota(positions_.begin(), positions_.end(), std::size_t{0});
  }
}

void StepSelection::report_traces(Report& report,
                                  const std::function<Trace(std::size_t)>& explain) const {
  if (!wanted_) {
    return;
  }
  std::vector<ElementTrace> elements;
  elements.reserve(positions_.size());
  for (const std::size_t flat : positions_) {
    elements.push_back({unflatten_index(shape_, flat), explain(flat)});
  }
  report.steps(elements);
}

void StepSelection::report_steps(Report& report,
                                 const std::function<Steps(std::size_t)>& explain) const {
  report_traces(report, [&](std::size_t flat) {
    return Trace{.terms = {}, .pairs = {}, .steps = explain(flat)};
  });
}

}  // namespace zeropoint::cli
