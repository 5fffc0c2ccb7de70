#include <algorithm>
#include <cstring>
#include <utility>
#include <zeropoint/faults.hpp>

#include "base/message.hpp"
#include "runtime/fault_sampling.hpp"
#include "runtime/network_accuracy.hpp"
#include "runtime/network_weights.hpp"

namespace zeropoint {
using namespace runtime;

namespace {

/// The codes of one input of a batch.
ConstCodeSpan row_of(const QuantizedTensor& batch, std::size_t row) {
  const std::size_t length = batch.size() / batch.shape()[0];
  return batch.codes().subspan(row * length, length);
}

std::vector<std::size_t> differing_rows(const QuantizedTensor& a, const QuantizedTensor& b) {
  std::vector<std::size_t> rows;
  const auto* first = static_cast<const std::byte*>(a.codes().data());
  const auto* second = static_cast<const std::byte*>(b.codes().data());
  const std::size_t bytes = row_of(a, 0).size_bytes();
  for (std::size_t row = 0; bytes > 0 && row < a.shape()[0]; ++row) {
    if (std::memcmp(first + row * bytes, second + row * bytes, bytes) != 0) {
      rows.push_back(row);
    }
  }
  return rows;
}

QuantizedTensor take_rows(const QuantizedTensor& batch, std::span<const std::size_t> rows) {
  Shape shape = batch.shape();
  shape[0] = rows.size();
  QuantizedTensor taken(batch.params(), std::move(shape));
  auto* target = static_cast<std::byte*>(taken.codes().data());
  for (const std::size_t row : rows) {
    const ConstCodeSpan source = row_of(batch, row);
    std::memcpy(target, source.data(), source.size_bytes());
    target += source.size_bytes();
  }
  return taken;
}

/// A network's run without a fault, which each trial repeats no more of than it must.
class CleanRun {
 public:
  CleanRun(Context& context, QuantizedNetwork network, const LabelledInputs& data)
      : network_(std::move(network)), labels_(data.labels) {
    codes_.push_back(network_.quantize_input(context, data.inputs));
    for (std::size_t i = 0; i < network_.size(); ++i) {
      codes_.push_back(network_.run_layer(context, i, codes_.back()));
    }
    check_labels(data, codes_.back().shape());
    predictions_ = classes_of(codes_.back());
  }

  const QuantizedNetwork& network() const { return network_; }
  Accuracy accuracy() const { return accuracy_of(predictions_, labels_); }

  FaultTrial try_flip(Context& context, std::size_t layer, std::size_t index, int bit) const {
    const Layer& sound = network_.layer(layer);
    const std::int32_t code = flipped_weight(sound, index, bit);
    const std::vector<std::int32_t> predictions =
        predict_from(context, layer, with_weight(context, sound, index, code));
    return {.layer = layer,
            .index = index,
            .bit = bit,
            .old_code = sound.options().weight.code(index),
            .new_code = code,
            .accuracy = accuracy_of(predictions, labels_),
            .changed = predictions.size() - accuracy_of(predictions, predictions_).correct};
  }

 private:
  /// Only the inputs for which the faulty layer gives other codes go on through the network.
  std::vector<std::int32_t> predict_from(Context& context, std::size_t layer,
                                         const Layer& faulty) const {
    std::vector<std::int32_t> predictions = predictions_;
    QuantizedTensor codes = faulty.run(context, codes_[layer]);
    const std::vector<std::size_t> rows = differing_rows(codes, codes_[layer + 1]);
    if (rows.empty()) {
      return predictions;
    }
    codes = take_rows(codes, rows);
    for (std::size_t i = layer + 1; i < network_.size(); ++i) {
      codes = network_.run_layer(context, i, codes);
    }
    const std::vector<std::int32_t> classes = classes_of(codes);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      predictions[rows[i]] = classes[i];
    }
    return predictions;
  }

  /// A copy, since the caller's may change or go while progress is reported.
  QuantizedNetwork network_;
  std::vector<std::int32_t> labels_;
  /// The input of each layer, and then the output of the last.
  std::vector<QuantizedTensor> codes_;
  std::vector<std::int32_t> predictions_;
};

std::size_t weight_count(const QuantizedNetwork& network, std::size_t layer) {
  return network.layer(layer).options().weight.size();
}

/// A summary for each layer and bit, with no results yet.
std::vector<FaultSummary> plan_groups(const QuantizedNetwork& network, std::size_t trials) {
  std::vector<FaultSummary> groups;
  for (std::size_t layer = 0; layer < network.size(); ++layer) {
    const std::size_t weights = has_weights(network.kind(layer)) ? weight_count(network, layer) : 0;
    for (int bit = 0; weights > 0 && bit < network.weight_bits(layer); ++bit) {
      groups.push_back({layer, bit, std::min(trials, weights), weights <= trials});
    }
  }
  if (groups.empty()) {
    fail("the network has no weights, so there is no bit to flip");
  }
  return groups;
}

void summarize(std::span<const FaultTrial> trials, FaultSummary& summary) {
  const FaultTrial* worst = &trials.front();
  // Whole numbers add up exactly in doubles, and may be too many for a 32-bit size_t.
  double correct = 0;
  double total = 0;
  for (const FaultTrial& trial : trials) {
    correct += static_cast<double>(trial.accuracy.correct);
    total += static_cast<double>(trial.accuracy.total);
    if (trial.accuracy.correct < worst->accuracy.correct) {
      worst = &trial;
    }
  }
  summary.mean_accuracy = correct / total;
  summary.worst_accuracy = worst->accuracy.fraction();
  summary.worst_index = worst->index;
}

}  // namespace

FaultCampaign run_fault_campaign(Context& context, const QuantizedNetwork& network,
                                 const LabelledInputs& data, const CampaignOptions& options) {
  if (options.trials == 0) {
    fail("got 0 trials: a campaign needs at least one for each layer and bit");
  }
  const CleanRun clean(context, network, data);
  FaultCampaign campaign{.baseline = clean.accuracy(),
                         .summaries = plan_groups(clean.network(), options.trials)};
  std::size_t total = 0;
  for (const FaultSummary& group : campaign.summaries) {
    total += group.trials;
  }
  for (FaultSummary& group : campaign.summaries) {
    ElementPicks picks(weight_count(clean.network(), group.layer), options.trials,
                       {options.seed, static_cast<std::uint32_t>(group.layer), group.bit});
    for (std::size_t trial = 0; trial < group.trials; ++trial) {
      campaign.trials.push_back(clean.try_flip(context, group.layer, picks.next(), group.bit));
      if (options.on_progress) {
        options.on_progress(static_cast<double>(campaign.trials.size()) /
                            static_cast<double>(total));
      }
    }
    summarize(std::span(campaign.trials).last(group.trials), group);
  }
  return campaign;
}

}  // namespace zeropoint
