#include <algorithm>

#include "model/audit/findings.hpp"

namespace zeropoint::model::audit {
namespace {

using Engines = std::vector<std::string>;

bool includes(const Engines& engines, const std::string& engine) {
  return std::find(engines.begin(), engines.end(), engine) != engines.end();
}

/// Which of PyTorch's default qconfigs this looks like. Any qconfig runs on any engine.
Evidence default_qconfig_hint(const std::vector<LayerFacts>& layers, const Audit& audit) {
  const auto hint = [](const char* text, Engines engines) {
    return Evidence{false, "engine", text, std::move(engines)};
  };
  const bool is_per_channel = std::any_of(
      layers.begin(), layers.end(), [](const LayerFacts& each) { return each.is_per_channel; });
  const bool is_unknown = audit.reduce_range == "unknown";
  const bool is_reduced = audit.reduce_range == "likely";
  if (is_per_channel && is_unknown) {
    return hint("Weights per channel are the default of fbgemm, x86 and onednn.",
                {"fbgemm", "x86", "onednn"});
  }
  if (is_per_channel && is_reduced) {
    return hint("Weights per channel with a reduced range are the default of fbgemm and x86.",
                {"fbgemm", "x86"});
  }
  if (is_per_channel) {
    return hint("Weights per channel with the full range are the default of onednn.", {"onednn"});
  }
  if (is_reduced) {
    return hint(
        "Weights per tensor with a reduced range are those of default_qconfig, which is meant for "
        "fbgemm and x86.",
        {"fbgemm", "x86"});
  }
  return hint(is_unknown ? "Weights per tensor are the default of qnnpack."
                         : "Weights per tensor with the full range are the default of qnnpack.",
              {"qnnpack"});
}

}  // namespace

void judge_engines(const ModelDescription& model, const std::vector<LayerFacts>& layers,
                   Audit& audit) {
  if (layers.empty() || model.framework.empty()) {
    return;
  }
  if (const std::string& framework = model.graph ? model.graph->framework : model.framework;
      framework != "pytorch") {
    audit.engines = {framework};
    return;
  }
  // Dynamic layers have the same default on every engine.
  if (std::any_of(layers.begin(), layers.end(), [](const LayerFacts& each) {
        return each.record->form == LayerForm::requantized;
      })) {
    audit.evidence.push_back(default_qconfig_hint(layers, audit));
  }

  audit.engines = {"fbgemm", "x86", "qnnpack", "onednn"};
  for (const Evidence& evidence : audit.evidence) {
    if (evidence.is_proof && !evidence.engines.empty()) {
      std::erase_if(audit.engines,
                    [&](const std::string& engine) { return !includes(evidence.engines, engine); });
    }
  }
  // What packing left in the file says more than a configuration, which any engine accepts.
  const auto support = [&](const std::string& engine) {
    const auto count = [&](const std::vector<Evidence>& all) {
      return std::count_if(all.begin(), all.end(),
                           [&](const Evidence& each) { return includes(each.engines, engine); });
    };
    return count(model.evidence) + count(audit.evidence);
  };
  std::stable_sort(
      audit.engines.begin(), audit.engines.end(),
      [&](const std::string& a, const std::string& b) { return support(a) > support(b); });
}

}  // namespace zeropoint::model::audit
