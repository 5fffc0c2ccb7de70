#pragma once

// The options that most commands share: the rule, explanations and output.

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>
#include <zeropoint/explain.hpp>
#include <zeropoint/rule.hpp>

#include "command.hpp"
#include "invocation.hpp"

namespace zeropoint::cli {

inline constexpr Option saturate_pairs_option = {
    "--saturate-pairs", "", "Clip each two products to 16 bits, as x86 without VNNI does"};
inline constexpr Option json_option = {"--json", "", "Print JSON instead of text"};
inline constexpr Option save_json_option = {"--output", "FILE", "Save the JSON instead of printing",
                                            "-o"};
inline constexpr Option radix_option = {
    "--radix", "N", "16 or 2: files of bare digits, as $readmemh and $readmemb take"};
inline constexpr Option threads_option = {"--threads", "N",
                                          "Threads for large tensors (default 1)"};

/// The help of --like, which ends by saying what holds without it.
std::string like_help(std::string_view fallback);

OptionGroup rule_options();
OptionGroup explanation_options();
OptionGroup output_options();

Rule read_rule(const Arguments& arguments, const Rule& fallback = default_rule());

/// The rule to compute with. --expect skips rules that refuse the input, so there the default gives
/// way to the first rule under which `attempt` does not throw.
Rule choose_rule(Invocation& invocation, const std::function<void(const Rule&)>& attempt,
                 const Rule& fallback = default_rule());

/// A copy of the core's options under another rule.
template <class Options>
Options with_rule(Options options, const Rule& rule) {
  options.rule = rule;
  return options;
}

void report_error(Invocation& invocation, const Tensor<float>& original,
                  const Tensor<float>& restored);

/// Takes an index with a number for each axis, or one number that counts in row-major order.
std::size_t position_of(const std::vector<std::size_t>& index, const Shape& shape);

/// The elements of a result that --steps or --trace ask about.
class StepSelection {
 public:
  StepSelection(Invocation& invocation, Shape shape);

  bool wanted() const { return wanted_; }
  /// Row-major positions.
  const std::vector<std::size_t>& positions() const { return positions_; }
  /// The one position that --trace names.
  std::optional<std::size_t> traced() const { return traced_; }

  /// Reports the trace of each element, given a function of its position.
  void report_traces(Report& report, const std::function<Trace(std::size_t)>& explain) const;
  void report_steps(Report& report, const std::function<Steps(std::size_t)>& explain) const;

 private:
  Shape shape_;
  bool wanted_;
  std::optional<std::size_t> traced_;
  std::vector<std::size_t> positions_;
};

}  // namespace zeropoint::cli
