#pragma once

// zeropoint::formats: faults in a whole model, and what they do to its outputs.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <zeropoint/any_tensor.hpp>
#include <zeropoint/model.hpp>

namespace zeropoint {

/// Which faults a campaign on a model tries.
struct FaultOptions {
  /// These five are as in SessionOptions.
  std::string like = {};
  std::string order = {};
  bool saturate_pairs = false;
  int threads = 1;
  double max_bytes = 0x1p31;
  /// The right class of each input. Without them there is no accuracy.
  std::optional<std::vector<std::int32_t>> labels = {};
  /// With commas between: "weights", "biases", "scales", "zero_points", "activations" or "all"; a
  /// layer, for its weights; or a tensor, such as "fc.bias" or "fc.output".
  std::string target = "weights";
  /// The bit positions to try, of which 0 is the lowest. Empty means all.
  std::vector<std::int32_t> bits = {};
  /// For weights that are narrower than the bytes that hold them: their width, from 2 to 8. The
  /// top bit of a signed one is then its sign.
  std::optional<int> weight_bits = {};
  /// The same seed gives the same trials on every platform, kernel and count of threads.
  std::uint32_t seed = 0;
  /// For each tensor and bit, the elements to try, none of them twice. A larger number only adds
  /// to a smaller one's picks. With a bit error rate, it is the number of trials in all.
  std::size_t trials = 20;
  /// In each trial, every bit of the target is then faulty with this probability.
  std::optional<double> bit_error_rate = {};
  /// 0 or 1: a faulty bit then has that value, and is not inverted.
  std::optional<int> stuck_at = {};
  /// Combines up to this many of the worst single faults, adding the one that hurts most each time.
  std::size_t combine = 3;
};

/// One bit of one element.
struct BitFlip {
  std::string tensor = {};
  Index index = {};
  int bit = 0;
};

/// One run of all inputs with a fault. Its results are unset if it was refused.
struct ModelTrial {
  /// Set for a single fault. Where the file stores the tensor, Model::flip_bit takes them.
  std::optional<std::string> tensor = {};
  std::optional<Index> index = {};
  std::optional<int> bit = {};
  /// The bits that changed, where there are several faults.
  std::vector<BitFlip> flips = {};
  /// How many changed. A stuck bit may have had its value already.
  std::size_t flipped = 0;
  /// The elements of the outputs that moved, and the most that one did, as a real value.
  std::optional<std::size_t> changed_outputs = {};
  std::optional<double> largest_change = {};
  /// The inputs whose class is not what it was, for better or worse.
  std::optional<std::size_t> changed_predictions = {};
  std::optional<double> accuracy = {};
  /// False if the faulty model's bits are not known to be the engine's.
  bool exact = true;
  /// Why the faulty model cannot run, such as a negative scale or a sum that can overflow.
  std::string refusal = {};
};

/// A mean over trials, with its 95% confidence interval.
struct Estimate {
  double mean = 0;
  double low = 0;
  double high = 0;
};

/// The trials of one bit position in one tensor, or all trials at a bit error rate.
struct TrialSummary {
  std::optional<std::string> tensor = {};
  std::optional<std::string> layer = {};
  /// "weights", "biases", "scales", "zero_points" or "activations".
  std::optional<std::string> kind = {};
  std::optional<int> bit = {};
  /// The estimates leave out those that were refused.
  std::size_t trials = 0;
  std::size_t refused = 0;
  /// Whether every element was tried, so that nothing is estimated.
  bool exhaustive = false;
  /// The share of trials in which any output moved.
  std::optional<Estimate> changed_outputs = {};
  /// The share of predictions that changed.
  std::optional<Estimate> changed_predictions = {};
  std::optional<Estimate> accuracy = {};
  std::optional<double> worst_accuracy = {};
};

/// What a campaign has found so far.
struct CampaignReport {
  /// Those of the run without a fault.
  std::string like = {};
  bool exact = true;
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::optional<double> baseline_accuracy = {};
  /// The trials that a complete campaign has.
  std::size_t planned = 0;
  bool complete = false;
  /// Both are ordered by tensor, and then by bit.
  std::vector<ModelTrial> trials = {};
  std::vector<TrialSummary> summary = {};
  /// The ten trials that hurt most: by accuracy, changed predictions, and then largest change.
  std::vector<ModelTrial> worst = {};
  /// The worst fault, then with a second, and so on.
  std::vector<ModelTrial> combined = {};
  std::vector<std::string> notes = {};
};

/// Trials of faults in a copy of a model. Use it from one thread at a time.
class Campaign {
 public:
  /// Checks everything, and runs the model without a fault. `inputs` are as for Session::run, with
  /// any number of samples along the first axis, even if the model takes one at a time.
  Campaign(const Model& model, std::span<const AnyTensor> inputs, const FaultOptions& options = {});
  Campaign(Campaign&&) noexcept;
  Campaign& operator=(Campaign&&) noexcept;
  ~Campaign();

  /// Runs up to `most` more trials, and says whether the campaign is complete. They go round the
  /// tensors and bits, so a part covers all of them. `on_progress` is told from 0 to 1. After an
  /// exception from it, or an interruption, the finished trials stay and the rest can still run.
  bool run(const std::function<void(double)>& on_progress = {}, std::size_t most = SIZE_MAX);

  CampaignReport report() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A row for each trial, or for each entry of the summary.
std::string trials_as_csv(const CampaignReport& report);
std::string summary_as_csv(const CampaignReport& report);

}  // namespace zeropoint
