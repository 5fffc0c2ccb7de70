#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <zeropoint/campaign.hpp>

#include "base/message.hpp"
#include "model/faults/scorer.hpp"
#include "model/faults/sites.hpp"
#include "model/model_state.hpp"
#include "runtime/fault_sampling.hpp"
#include "runtime/given_tensors.hpp"

namespace zeropoint {

using namespace model::faults;

namespace {

/// Every trial, and every flip at a bit error rate, is kept for the report.
constexpr double kMostKept = 1e7;
/// The worst single faults among which a combination is sought.
constexpr std::size_t kCandidates = 16;

void check(const FaultOptions& options) {
  if (options.trials == 0) {
    fail("got 0 trials: a campaign needs at least one");
  }
  if (const double rate = options.bit_error_rate.value_or(1); !(rate >= 1e-15 && rate <= 1)) {
    fail("the bit error rate ", rate, " is not valid: it must be from 1e-15 to 1");
  }
  if (const int value = options.stuck_at.value_or(0); value != 0 && value != 1) {
    fail("a bit can be stuck at 0 or at 1, not at ", value);
  }
}

/// By name, so that a tensor's trials do not depend on which others are targeted. A Sequential's
/// "2.weight" gets those of a QuantizedNetwork's layer 2, and any other name is hashed with FNV-1a.
std::uint32_t stream_number(std::string_view name) {
  std::uint16_t position = 0;
  const auto [rest, error] = std::from_chars(name.data(), name.data() + name.size(), position);
  if (error == std::errc() && name.substr(rest - name.data()) == ".weight") {
    return position;
  }
  std::uint32_t hash = 2166136261U;
  for (const char letter : name) {
    hash = (hash ^ static_cast<std::uint8_t>(letter)) * 16777619U;
  }
  return hash >> 8;
}

/// One bit position of one site.
struct BitGroup {
  std::size_t site;
  int bit;
  runtime::ElementPicks picks;
};

std::vector<BitGroup> groups_of(std::span<const Site> sites, const FaultOptions& options) {
  std::vector<BitGroup> groups;
  int widest = 0;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    widest = std::max(widest, sites[site].bits);
    for (int bit = 0; bit < sites[site].bits; ++bit) {
      if (options.bits.empty() || std::count(options.bits.begin(), options.bits.end(), bit) > 0) {
        const runtime::RandomStream stream(options.seed, stream_number(sites[site].name), bit);
        groups.push_back({site, bit, {sites[site].size(), options.trials, stream}});
      }
    }
  }
  for (const std::int32_t bit : options.bits) {
    if (bit < 0 || bit >= widest) {
      fail("there is no bit ", bit, ": those of the target are 0 to ", widest - 1);
    }
  }
  return groups;
}

}  // namespace

struct Campaign::State {
  /// A fault's group, or 0 at a bit error rate.
  struct Planned {
    std::size_t group;
    std::size_t flat;
  };

  State(const Model& model, std::span<const AnyTensor> inputs, FaultOptions given)
      : options(std::move(given)),
        context({.threads = options.threads}),
        clean(run_clean(model, inputs)),
        scorer(clean, options.labels),
        sites(find_sites(model, clean.plan(), scorer.samples_in_run(), options, head.notes)),
        groups(groups_of(sites, options)) {
    head.like = clean.plan().engine.name;
    head.exact = clean.plan().is_exact;
    head.notes.insert(head.notes.end(), clean.plan().notes.begin(), clean.plan().notes.end());
    scorer.describe(head);
    options.bit_error_rate ? plan_at_rate(*options.bit_error_rate) : plan_single_faults();
    head.planned = planned.size();
  }

  runtime::CleanRuns run_clean(const Model& model, std::span<const AnyTensor> inputs) {
    check(options);
    const SessionOptions session{.like = options.like,
                                 .order = options.order,
                                 .saturate_pairs = options.saturate_pairs,
                                 .max_bytes = options.max_bytes};
    const auto program = program_of(model, session);
    const runtime::Engine& engine = runtime::engine_for(program->graph, session);
    if (options.like.empty()) {
      head.notes.push_back(
          concat("No engine was named, so the trials ran as in ", engine.title, "."));
    }
    return {context, program, engine,
            runtime::fit_samples(context, *program, engine, inputs, head.notes), session};
  }

  static void check_kept(double count, std::string_view what) {
    if (count > kMostKept) {
      fail("the campaign would have about ", std::round(count), " ", what, ", and the limit is ",
           kMostKept);
    }
  }

  void plan_at_rate(double rate) {
    double bits = 0;
    for (const BitGroup& group : groups) {
      bits += static_cast<double>(sites[group.site].size());
    }
    check_kept(static_cast<double>(options.trials) * std::max(bits * rate, 1.0), "flips");
    planned.assign(options.trials, {});
  }

  void plan_single_faults() {
    double count = 0;
    for (const BitGroup& group : groups) {
      count += static_cast<double>(group.picks.count());
    }
    check_kept(count, "trials");
    for (std::size_t round = 0; static_cast<double>(planned.size()) < count; ++round) {
      for (std::size_t group = 0; group < groups.size(); ++group) {
        if (round < groups[group].picks.count()) {
          planned.push_back({group, groups[group].picks.next()});
        }
      }
    }
  }

  Fault fault_of(std::size_t trial) const {
    const BitGroup& group = groups[planned[trial].group];
    return {group.site, planned[trial].flat, group.bit};
  }

  /// The target's bits lie in one row, by tensor and then by bit.
  std::vector<Fault> faults_at_rate(std::size_t trial, double rate) const {
    runtime::RandomStream stream(options.seed, static_cast<std::uint32_t>(trial), 0);
    std::vector<Fault> faults;
    std::uint64_t next = stream.gap(rate);
    for (const BitGroup& group : groups) {
      const std::size_t size = sites[group.site].size();
      for (; next < size; next += 1 + stream.gap(rate)) {
        faults.push_back({group.site, static_cast<std::size_t>(next), group.bit});
      }
      next -= size;
    }
    return faults;
  }

  BitFlip flip_of(const Fault& fault) const {
    const Site& site = sites[fault.site];
    return {site.name, unflatten_index(site.shape, fault.flat), fault.bit};
  }

  ModelTrial run_trial(std::span<const Fault> faults, bool is_single) {
    ModelTrial trial{.exact = head.exact};
    std::vector<Fault> flipped;
    try {
      scorer.score(context, clean,
                   damage_of(faults, sites, clean.plan(), options.stuck_at, flipped), trial);
    } catch (const Error& error) {
      trial.refusal = error.what();
    }
    trial.flipped = flipped.size();
    if (is_single) {
      const BitFlip flip = flip_of(faults[0]);
      std::tie(trial.tensor, trial.index, trial.bit) = std::tie(flip.tensor, flip.index, flip.bit);
    } else {
      for (const Fault& fault : flipped) {
        trial.flips.push_back(flip_of(fault));
      }
    }
    return trial;
  }

  std::vector<ModelTrial> combine_worst() {
    std::vector<std::size_t> candidates(finished.size());
    std::iota(candidates.begin(), candidates.end(), std::size_t{0});
    std::erase_if(candidates, [&](std::size_t each) {
      return finished[each].changed_outputs.value_or(0) == 0;
    });
    std::stable_sort(candidates.begin(), candidates.end(), [&](std::size_t a, std::size_t b) {
      return is_worse(finished[a], finished[b]);
    });
    candidates.resize(std::min(candidates.size(), std::max(kCandidates, 2 * options.combine)));
    std::vector<Fault> chosen;
    std::vector<ModelTrial> found;
    while (found.size() < options.combine) {
      std::optional<std::pair<std::size_t, ModelTrial>> best;
      for (const std::size_t each :
           std::span(candidates)
               .first(chosen.empty() ? std::min<std::size_t>(candidates.size(), 1)
                                     : candidates.size())) {
        chosen.push_back(fault_of(each));
        ModelTrial trial = run_trial(chosen, false);
        chosen.pop_back();
        if (trial.refusal.empty() && (!best || is_worse(trial, best->second))) {
          best.emplace(each, std::move(trial));
        }
      }
      if (!best || (!found.empty() && !is_worse(best->second, found.back()))) {
        break;
      }
      chosen.push_back(fault_of(best->first));
      std::erase(candidates, best->first);
      found.push_back(std::move(best->second));
    }
    return found;
  }

  FaultOptions options;
  Context context;
  /// All of the report that does not follow from the finished trials.
  CampaignReport head;
  runtime::CleanRuns clean;
  Scorer scorer;
  std::vector<Site> sites;
  std::vector<BitGroup> groups;
  std::vector<Planned> planned;
  std::vector<ModelTrial> finished;
};

Campaign::Campaign(const Model& model, std::span<const AnyTensor> inputs,
                   const FaultOptions& options)
    : state_(std::make_unique<State>(model, inputs, options)) {}

Campaign::Campaign(Campaign&&) noexcept = default;
Campaign& Campaign::operator=(Campaign&&) noexcept = default;
Campaign::~Campaign() = default;

bool Campaign::run(const std::function<void(double)>& on_progress, std::size_t most) {
  State& state = *state_;
  const std::optional<double> rate = state.options.bit_error_rate;
  for (; most > 0 && state.finished.size() < state.planned.size(); --most) {
    const std::size_t next = state.finished.size();
    state.finished.push_back(state.run_trial(
        rate ? state.faults_at_rate(next, *rate) : std::vector{state.fault_of(next)}, !rate));
    if (on_progress) {
      on_progress(static_cast<double>(next + 1) / static_cast<double>(state.planned.size()));
    }
  }
  if (!state.head.complete && state.finished.size() == state.planned.size()) {
    state.head.combined = rate ? std::vector<ModelTrial>() : state.combine_worst();
    state.head.complete = true;
  }
  return state.head.complete;
}

CampaignReport Campaign::report() const {
  const State& state = *state_;
  CampaignReport report = state.head;
  std::vector<std::size_t> order(state.finished.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return state.planned[a].group < state.planned[b].group;
  });
  std::vector<std::size_t> groups;
  std::vector<std::size_t> counts(state.groups.size());
  std::size_t inexact = 0;
  const ModelTrial* refused = nullptr;
  for (const std::size_t trial : order) {
    report.trials.push_back(state.finished[trial]);
    ++counts[groups.emplace_back(state.planned[trial].group)];
    inexact += report.exact && !state.finished[trial].exact ? 1 : 0;
    refused = refused != nullptr || state.finished[trial].refusal.empty() ? refused
                                                                          : &state.finished[trial];
  }
  report.summary.resize(state.options.bit_error_rate ? 1 : 0);
  for (std::size_t group = 0; !state.options.bit_error_rate && group < counts.size(); ++group) {
    const Site& site = state.sites[state.groups[group].site];
    report.summary.push_back({.tensor = site.name,
                              .layer = site.layer,
                              .kind = std::string(name_of(site.kind)),
                              .bit = state.groups[group].bit,
                              .exhaustive = counts[group] == site.size()});
  }
  summarize(report, groups);
  if (refused != nullptr) {
    report.notes.push_back(
        concat("Some faulty models cannot run, and the estimates leave those "
               "trials out. In the first, ",
               refused->refusal, "."));
  }
  if (inexact > 0) {
    report.notes.push_back(concat("In ", count_of(inexact, "trial"),
                                  ", the fault takes a layer beyond what is known of the engine."));
  }
  if (!report.complete) {
    report.notes.push_back(concat("This is a part of the campaign: ", report.trials.size(), " of ",
                                  count_of(report.planned, "trial"), "."));
  }
  return report;
}

}  // namespace zeropoint
