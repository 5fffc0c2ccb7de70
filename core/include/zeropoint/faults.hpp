#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>
#include <zeropoint/context.hpp>
#include <zeropoint/network.hpp>

namespace zeropoint {

/// Which flips a campaign tries.
struct CampaignOptions {
  /// The same seed picks the same weights on every platform and kernel.
  std::uint32_t seed = 0;
  /// The weights to try for each layer and bit position, none of them twice. A layer with no more
  /// weights than this has all of them tried. A larger number only adds to a smaller one's picks.
  std::size_t trials = 100;
  /// Is told, from 0 to 1, after each trial. An exception from it ends the campaign, and reaches
  /// the caller.
  std::function<void(double)> on_progress = {};
};

/// One flipped bit, with every other as it was.
struct FaultTrial {
  /// A position in the network, and a row-major one within that layer's weights.
  std::size_t layer = 0;
  std::size_t index = 0;
  int bit = 0;
  std::int32_t old_code = 0;
  std::int32_t new_code = 0;
  Accuracy accuracy = {};
  /// The predictions that differ from those without the fault, for better or worse.
  std::size_t changed = 0;
};

/// The trials of one bit position in one layer.
struct FaultSummary {
  std::size_t layer = 0;
  int bit = 0;
  std::size_t trials = 0;
  /// Whether every weight of the layer was tried.
  bool exhaustive = false;
  double mean_accuracy = 0;
  double worst_accuracy = 0;
  /// The first weight tried that gave the worst accuracy.
  std::size_t worst_index = 0;
};

/// What a campaign found.
struct FaultCampaign {
  /// The network's accuracy as it was given.
  Accuracy baseline = {};
  /// Both are ordered by layer, then by bit.
  std::vector<FaultTrial> trials = {};
  std::vector<FaultSummary> summaries = {};
};

/// Flips single weight bits, one at a time, and measures the accuracy under each.
FaultCampaign run_fault_campaign(Context& context, const QuantizedNetwork& network,
                                 const LabelledInputs& data, const CampaignOptions& options = {});

}  // namespace zeropoint
