#include "model/faults/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/message.hpp"

namespace zeropoint::model::faults {
namespace {

double real_of(double element, const ops::Operand& operand) {
  return operand.params ? (element - operand.zero_point()) * operand.scale() : element;
}

/// A batch is the first axis of both the first input and the first output.
std::size_t samples_of(const runtime::Plan& plan) {
  const runtime::Program& program = *plan.program;
  const Shape& output = plan.operands[program.results[0]].shape;
  const Shape input =
      program.wiring.inputs.empty() ? Shape() : plan.operands[program.wiring.inputs[0]].shape;
  return input.size() > 1 && !output.empty() && output[0] == input[0] ? input[0] : 1;
}

/// Wilson's interval, with each trial as one draw. Faults are rare and large, so an interval from
/// the spread would be far too narrow.
Estimate estimate_of(double sum, std::size_t trials, bool is_exhaustive) {
  constexpr double kZ = 1.959963984540054;
  const auto count = static_cast<double>(trials);
  const double mean = sum / count;
  const double centre = (sum + kZ * kZ / 2) / (count + kZ * kZ);
  const double half = kZ * std::sqrt(sum * (1 - mean) + kZ * kZ / 4) / (count + kZ * kZ);
  return is_exhaustive
             ? Estimate{mean, mean, mean}
             : Estimate{mean, mean == 0 ? 0 : centre - half, mean == 1 ? 1 : centre + half};
}

}  // namespace

Scorer::Scorer(const runtime::CleanRuns& clean, std::optional<std::vector<std::int32_t>> labels)
    : labels_(std::move(labels)),
      first_(clean.plan().operands[clean.plan().program->results[0]]),
      samples_in_run_(samples_of(clean.plan())),
      classes_(first_.size() / std::max<std::size_t>(samples_in_run_, 1)),
      predicts_(classes_ > 1 || !(first_.params || is_float(first_.type))) {
  if (classes_ == 0) {
    fail("the model's first output is empty for these inputs");
  }
  const std::vector<std::size_t>& results = clean.plan().program->results;
  for (std::size_t run = 0; run < clean.size(); ++run) {
    add_predictions(clean.result(run, results[0]), predictions_);
    for (const std::size_t value : results) {
      outputs_ += clean.plan(run).operands[value].size();
    }
  }
  if (!labels_) {
    return;
  }
  if (!predicts_) {
    fail("got labels, but the model gives one real number for each input, which is no class");
  }
  if (labels_->size() != predictions_.size()) {
    fail("got ", count_of(labels_->size(), "label"), " for ",
         count_of(predictions_.size(), "input"), ": give one class for each");
  }
  for (std::size_t sample = 0; classes_ > 1 && sample < labels_->size(); ++sample) {
    if (static_cast<std::uint32_t>((*labels_)[sample]) >= classes_) {
      fail("label ", (*labels_)[sample], " at position ", sample,
           " is not valid: the model's classes are 0 to ", classes_ - 1);
    }
  }
}

void Scorer::add_predictions(Buffer scores, std::vector<double>& predictions) const {
  for (std::size_t sample = 0; sample < samples_in_run_; ++sample) {
    const Buffer row = scores.from(sample * classes_);
    // As in NumPy and PyTorch, a NaN is the greatest.
    std::size_t best = 0;
    for (std::size_t each = 1; each < classes_ && !std::isnan(row[best]); ++each) {
      best = row[each] <= row[best] ? best : each;
    }
    predictions.push_back(classes_ == 1 ? row[0] : static_cast<double>(best));
  }
}

std::optional<double> Scorer::accuracy_of(const std::vector<double>& predictions) const {
  if (!labels_) {
    return std::nullopt;
  }
  double correct = 0;
  for (std::size_t sample = 0; sample < predictions.size(); ++sample) {
    correct += predictions[sample] == (*labels_)[sample] ? 1 : 0;
  }
  return correct / static_cast<double>(predictions.size());
}

void Scorer::describe(CampaignReport& report) const {
  report.inputs = predictions_.size();
  report.outputs = outputs_;
  report.baseline_accuracy = accuracy_of(predictions_);
  if (classes_ > 1 &&
      std::find(first_.shape.begin(), first_.shape.end(), classes_) == first_.shape.end()) {
    report.notes.push_back(concat("The first output, of shape ", first_.shape,
                                  ", is no list of scores. A prediction was taken to be the "
                                  "position of the greatest of all of a sample's elements."));
  }
}

void Scorer::score(Context& context, runtime::CleanRuns& clean, const runtime::Damage& damage,
                   ModelTrial& trial) const {
  const std::vector<std::size_t>& results = clean.plan().program->results;
  std::size_t changed = 0;
  double largest = 0;
  std::vector<double> predictions;
  const auto compare = [&](std::size_t run, std::span<const Buffer> values,
                           std::span<const ops::Operand> operands) {
    add_predictions(values[results[0]], predictions);
    for (const std::size_t value : results) {
      const Buffer sound = clean.result(run, value);
      const ops::Operand& operand = clean.plan(run).operands[value];
      const std::size_t size = values[value].data == sound.data ? 0 : operand.size();
      changed += differences(values[value], sound, size).count;
      for (std::size_t flat = 0; flat < size; ++flat) {
        const double before = real_of(sound[flat], operand);
        const double after = real_of(values[value][flat], operands[value]);
        const bool is_new_nan = std::isnan(after) && !std::isnan(before);
        largest = std::max(largest, is_new_nan ? HUGE_VAL : std::fabs(after - before));
      }
    }
  };
  trial.exact = clean.run_damaged(context, damage, compare) && trial.exact;
  trial.changed_outputs = changed;
  trial.largest_change = largest;
  trial.accuracy = accuracy_of(predictions);
  if (predicts_) {
    std::size_t count = 0;
    for (std::size_t sample = 0; sample < predictions.size(); ++sample) {
      count += predictions[sample] == predictions_[sample] ? 0 : 1;
    }
    trial.changed_predictions = count;
  }
}

bool is_worse(const ModelTrial& a, const ModelTrial& b) {
  const auto harm = [](const ModelTrial& trial) {
    return std::tuple(-trial.accuracy.value_or(0), trial.changed_predictions, trial.largest_change,
                      trial.changed_outputs);
  };
  return harm(a) > harm(b);
}

void summarize(CampaignReport& report, std::span<const std::size_t> groups) {
  struct Sums {
    double moved = 0;
    std::optional<double> changed;
    double accuracy = 0;
  };
  std::vector<Sums> sums(report.summary.size());
  std::vector<const ModelTrial*> harmful;
  for (std::size_t position = 0; position < groups.size(); ++position) {
    const ModelTrial& trial = report.trials[position];
    TrialSummary& summary = report.summary[groups[position]];
    Sums& own = sums[groups[position]];
    ++summary.trials;
    summary.refused += trial.refusal.empty() ? 0 : 1;
    if (trial.changed_outputs.value_or(0) > 0) {
      ++own.moved;
      harmful.push_back(&trial);
    }
    if (trial.changed_predictions) {
      own.changed = own.changed.value_or(0) + static_cast<double>(*trial.changed_predictions);
    }
    if (trial.accuracy) {
      own.accuracy += *trial.accuracy;
      summary.worst_accuracy = std::min(summary.worst_accuracy.value_or(1), *trial.accuracy);
    }
  }
  for (std::size_t group = 0; group < sums.size(); ++group) {
    TrialSummary& summary = report.summary[group];
    const auto estimate = [&](double sum) {
      return estimate_of(sum, summary.trials - summary.refused, summary.exhaustive);
    };
    if (summary.trials > summary.refused) {
      summary.changed_outputs = estimate(sums[group].moved);
    }
    if (const std::optional<double> changed = sums[group].changed) {
      summary.changed_predictions = estimate(*changed / static_cast<double>(report.inputs));
    }
    if (summary.worst_accuracy) {
      summary.accuracy = estimate(sums[group].accuracy);
    }
  }
  std::erase_if(report.summary, [](const TrialSummary& each) { return each.trials == 0; });
  constexpr std::size_t kWorstListed = 10;
  std::stable_sort(harmful.begin(), harmful.end(),
                   [](const ModelTrial* a, const ModelTrial* b) { return is_worse(*a, *b); });
  for (std::size_t rank = 0; rank < std::min(harmful.size(), kWorstListed); ++rank) {
    report.worst.push_back(*harmful[rank]);
  }
}

}  // namespace zeropoint::model::faults
