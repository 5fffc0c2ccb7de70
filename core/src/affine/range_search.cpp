#include "affine/range_search.hpp"

#include <algorithm>
#include <cmath>

namespace zeropoint::affine {
namespace {

double total_count(std::span<const Cluster> clusters) {
  double total = 0;
  for (const Cluster& cluster : clusters) {
    total += cluster.count;
  }
  return total;
}

double value_at_rank(std::span<const Cluster> clusters, double rank) {
  for (const Cluster& cluster : clusters) {
    rank -= cluster.count;
    if (rank < 0) {
      return cluster.mean;
    }
  }
  return clusters.back().mean;
}

}  // namespace

float quantile(std::span<const Cluster> clusters, double share) {
  const double rank = share * (total_count(clusters) - 1);
  const double below = value_at_rank(clusters, std::floor(rank));
  const double above = value_at_rank(clusters, std::ceil(rank));
  return static_cast<float>(below + (above - below) * (rank - std::floor(rank)));
}

Fit fit_range(std::span<const Cluster> clusters, float min, float max, const Target& target) {
  const Choice choice = choose_params(min, max, target);
  const double inverse = 1 / choice.scale;
  const double rounding_noise = choice.scale * choice.scale / 12;
  double count = 0;
  double sum = 0;
  for (const Cluster& cluster : clusters) {
    const double position = cluster.mean * inverse + choice.zero_point;
    const double held = std::clamp<double>(position, target.range.min, target.range.max);
    // Truncation floors here, and is far cheaper than a library call.
    const double from_lowest = held - target.range.min + 0.5;
    const double code =
        static_cast<double>(static_cast<std::int64_t>(from_lowest)) + target.range.min;
    const double miss = (code - position) * choice.scale;
    // A cluster wider than a step is spread evenly over the grid.
    const bool is_spread = cluster.variance > rounding_noise && held == position;
    sum += cluster.count * (is_spread ? rounding_noise : miss * miss + cluster.variance);
    count += cluster.count;
  }
  return {min, max, sum / count};
}

Fit best_fit(std::span<const Cluster> clusters, float min, float max, const Target& target) {
  constexpr int kCandidates = 32;
  constexpr int kRounds = 8;
  constexpr float kZoom = 0.4F;
  constexpr float kWidest = 1.02F;

  Fit best = fit_range(clusters, min, max, target);
  // Each end shrinks toward 0, or toward the other end where 0 need not be covered.
  const float anchor = target.float_zero_point ? min / 2 + max / 2 : 0.0F;
  const float magnitude = std::max(-min, max);
  const float low_reach = target.symmetric ? -magnitude : std::min(min - anchor, 0.0F);
  const float high_reach = target.symmetric ? magnitude : std::max(max - anchor, 0.0F);
  float low_share = 1;
  float high_share = 1;

  const auto consider = [&](float low, float high) {
    const float candidate_min = anchor + low * low_reach;
    const float candidate_max = anchor + high * high_reach;
    if (std::min(low, high) <= 0 || std::max(low, high) > kWidest ||
        !std::isfinite(candidate_max - candidate_min)) {
      return;
    }
    const Fit candidate = fit_range(clusters, candidate_min, candidate_max, target);
    if (candidate.mean_squared_error < best.mean_squared_error) {
      best = candidate;
      low_share = low;
      high_share = high;
    }
  };

  // The error is smooth at large but jagged up close, so scan whole grids, each finer than the
  // last.
  float radius = 1;
  for (int round = 0; round < kRounds; ++round, radius *= kZoom) {
    const auto scan = [&](float low_weight, float high_weight) {
      const float low = low_share;
      const float high = high_share;
      for (int step = -kCandidates; step <= kCandidates; ++step) {
        const float move = radius * static_cast<float>(step) / kCandidates;
        consider(low * (1 + low_weight * move), high * (1 + high_weight * move));
      }
    };
    scan(1, 1);
    if (!target.symmetric && low_reach < 0 && high_reach > 0) {
      scan(1, 0);
      scan(0, 1);
    }
  }
  return best;
}

}  // namespace zeropoint::affine
