#pragma once

#include <zeropoint/campaign.hpp>

#include "runtime/faulty_run.hpp"

namespace zeropoint::model::faults {

/// A *prediction* is the position of the first greatest among a sample's elements of the first
/// output, or that output itself if it is one integer.
class Scorer {
 public:
  /// Throws for labels that do not fit.
  Scorer(const runtime::CleanRuns& clean, std::optional<std::vector<std::int32_t>> labels);

  std::size_t samples_in_run() const { return samples_in_run_; }

  /// Fills in what the report says of the clean runs.
  void describe(CampaignReport& report) const;

  /// Runs the damage, and fills in the trial's results.
  void score(Context& context, runtime::CleanRuns& clean, const runtime::Damage& damage,
             ModelTrial& trial) const;

 private:
  void add_predictions(Buffer scores, std::vector<double>& predictions) const;
  std::optional<double> accuracy_of(const std::vector<double>& predictions) const;

  std::optional<std::vector<std::int32_t>> labels_;
  ops::Operand first_;
  std::size_t samples_in_run_;
  std::size_t classes_;
  /// One real number for each sample is no class.
  bool predicts_;
  std::size_t outputs_ = 0;
  std::vector<double> predictions_;
};

/// Adds `summary` and `worst` to a report. `groups` has each trial's entry of the summary.
void summarize(CampaignReport& report, std::span<const std::size_t> groups);

/// Whether the first trial hurts more.
bool is_worse(const ModelTrial& a, const ModelTrial& b);

}  // namespace zeropoint::model::faults
