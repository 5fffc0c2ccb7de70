#pragma once

// A *campaign* is a list of *trials*, each one run of all inputs with some faulty bits. A *site* is
// a tensor in which they may lie. A *scorer* compares a trial's outputs with the clean ones.

#include <string>
#include <vector>
#include <zeropoint/campaign.hpp>

#include "runtime/faulty_run.hpp"

namespace zeropoint::model::faults {

enum class SiteKind : std::uint8_t { weights, biases, scales, zero_points, activations };

std::string_view name_of(SiteKind kind);

struct Site {
  std::size_t size() const { return element_count(shape); }

  std::string name;
  std::string layer;
  SiteKind kind;
  /// For an activation, that of one sample.
  Shape shape;
  int bits;
  /// The graph's values that it is, or whose parameters it holds.
  std::vector<std::size_t> values;
  /// A scale's or a zero point's elements, in the type in which they are stored.
  AnyTensor numbers = {};
  /// The values that are those elements themselves.
  std::vector<std::size_t> operands = {};
};

/// The sites that `target` names, in the order in which the model runs. A run has `samples`.
std::vector<Site> find_sites(const Model& model, const runtime::Plan& plan, std::size_t samples,
                             const FaultOptions& options, std::vector<std::string>& notes);

/// The scales and zero points that the plan's values have.
std::vector<Site> parameter_sites(const Model& model, const runtime::Plan& plan,
                                  const FaultOptions& options, std::vector<std::string>& notes);

/// The first layer that gives a value or takes it.
std::string layer_of(const runtime::Plan& plan, std::size_t value);

struct Fault {
  std::size_t site;
  std::size_t flat;
  int bit;
};

/// What faults do to a plan. `flipped` gets those that change a bit, even if this then throws for a
/// scale or a zero point that cannot be.
runtime::Damage damage_of(std::span<const Fault> faults, std::span<const Site> sites,
                          const runtime::Plan& plan, std::optional<int> stuck_at,
                          std::vector<Fault>& flipped);

}  // namespace zeropoint::model::faults
