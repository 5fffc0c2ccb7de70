#pragma once

// An *audit* infers what a file does not record. *Evidence* is a fact about the file that points to
// an engine or to reduce_range; a *verdict* says whether an engine computes the model exactly.
// These are its stages, in the order in which they run.

#include <optional>
#include <vector>
#include <zeropoint/model_audit.hpp>

#include "io/reader.hpp"

namespace zeropoint::model::audit {

/// What the later stages need to know of one layer, beyond what the user is told.
struct LayerFacts {
  const ModelLayer* record = nullptr;
  DType weight_dtype = DType::int8;
  /// The least and the greatest of its codes.
  Range weight_codes = {};
  bool is_per_channel = false;
  bool is_depthwise = false;
  LayerAudit audit = {};
};

/// Unset for a layer whose weights are not codes of up to 8 bits. `least_scale` stands in for an
/// input scale that the file lacks.
std::optional<LayerFacts> examine_layer(const Model& model, const ModelLayer& layer,
                                        std::optional<double> least_scale);

/// Fills in reduce_range and the ranges, and adds their evidence.
void judge_range(const ModelDescription& model, const std::vector<LayerFacts>& layers,
                 Audit& audit);

/// Adds the evidence of the default configurations, and ranks the engines.
void judge_engines(const ModelDescription& model, const std::vector<LayerFacts>& layers,
                   Audit& audit);

/// Fills in the verdicts and the summary.
void judge_safety(const ModelDescription& model, const std::vector<LayerFacts>& layers,
                  Audit& audit);

std::vector<std::string> tensorrt_obstacles(const ModelDescription& model);

}  // namespace zeropoint::model::audit
