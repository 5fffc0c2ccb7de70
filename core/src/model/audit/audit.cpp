#include <algorithm>

#include "model/audit/findings.hpp"

namespace zeropoint {
using namespace model::audit;

namespace {

/// In a static model, every layer's input has one of the scales that the file records.
std::optional<double> least_activation_scale(const ModelDescription& model) {
  std::optional<double> least;
  for (const ModelLayer& layer : model.layers) {
    if (const std::optional<double> scale = layer.output.scale; scale && *scale > 0) {
      least = std::min(*scale, least.value_or(*scale));
    }
  }
  return least;
}

}  // namespace

Audit audit(const Model& model, const std::function<void(double)>& on_progress) {
  model.check_described();
  const ModelDescription& description = model.description();
  const std::optional<double> least_scale = least_activation_scale(description);
  std::vector<LayerFacts> layers;
  Audit result;
  for (std::size_t i = 0; i < description.layers.size(); ++i) {
    if (auto facts = examine_layer(model, description.layers[i], least_scale)) {
      result.layers.push_back(facts->audit);
      layers.push_back(std::move(*facts));
    }
    if (on_progress) {
      on_progress(static_cast<double>(i + 1) / static_cast<double>(description.layers.size()));
    }
  }
  result.evidence = description.evidence;
  judge_range(description, layers, result);
  judge_engines(description, layers, result);
  judge_safety(description, layers, result);
  result.tensorrt_obstacles = tensorrt_obstacles(description);
  std::stable_sort(
      result.evidence.begin(), result.evidence.end(), [](const Evidence& a, const Evidence& b) {
        return a.subject != b.subject ? a.subject < b.subject : a.is_proof && !b.is_proof;
      });
  return result;
}

}  // namespace zeropoint
