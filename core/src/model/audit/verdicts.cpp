#include <algorithm>
#include <array>
#include <set>

#include "base/message.hpp"
#include "model/audit/findings.hpp"

namespace zeropoint::model::audit {
namespace {

/// An engine on one kind of CPU.
struct Target {
  std::string_view where;
  /// Its rule, which says how it pairs products and holds a bias.
  std::string_view rule;
  bool has_vnni = false;
  /// fbgemm's depthwise kernel makes no use of VNNI.
  bool depthwise_ignores_vnni = false;
};

constexpr std::array<Target, 8> kTargets = {{
    {"qnnpack", "qnnpack"},
    {"TFLite", "tflite"},
    {"x86 and onednn with VNNI", "onednn", true},
    {"fbgemm with VNNI", "fbgemm", true, true},
    {"ONNX Runtime with VNNI", "onnxruntime", true},
    {"fbgemm and x86 without VNNI", "fbgemm"},
    {"onednn without VNNI", "onednn"},
    {"ONNX Runtime without VNNI", "onnxruntime"},
}};

bool adds_pairs(const Target& target, const LayerFacts& layer) {
  const LayerRule& rule = like(target.rule).layer;
  // Where an engine takes unsigned weights as they are, it widens them first.
  if (rule.pairing == Pairing::none ||
      (layer.weight_dtype == DType::uint8 && rule.types.uint8_by_uint8)) {
    return false;
  }
  return layer.is_depthwise
             ? rule.saturates_depthwise && (!target.has_vnni || target.depthwise_ignores_vnni)
             : !target.has_vnni;
}

std::size_t unsafe_pairs(const Target& target, const LayerFacts& layer) {
  const bool keeps_to_taps = like(target.rule).layer.pairing == Pairing::within_tap;
  return keeps_to_taps ? layer.audit.unsafe_pairs_onednn : layer.audit.unsafe_pairs;
}

/// A dynamic layer chooses its range from the input itself, so no input can leave it.
bool keeps_inputs_low(const Target& target, const LayerFacts& layer) {
  return layer.record->form == LayerForm::dynamic && layer.record->reduce_range == true &&
         like(target.rule).dynamic.heeds_reduce_range;
}

Verdict verdict_for(const Target& target, const std::vector<LayerFacts>& layers,
                    const Audit& audit) {
  std::size_t pairs = 0;
  std::size_t exposed_layers = 0;
  std::string_view why_exact = "Every product is added in 32 bits.";
  for (const LayerFacts& layer : layers) {
    if (!adds_pairs(target, layer)) {
      continue;
    }
    const std::size_t unsafe = unsafe_pairs(target, layer);
    if (keeps_inputs_low(target, layer)) {
      why_exact = "Dynamic reduce_range keeps every input code below 128.";
    } else if (const std::optional<Range>& range = layer.record->input.range;
               range && range->min >= 0 && range->max <= INT8_MAX &&
               layer.record->input.dtype == DType::uint8) {
      why_exact = "The graph clamps every input code below 128.";
    } else if (unsafe == 0) {
      why_exact =
          "Pairs of products are added in 16 bits, but no pair of these weights can saturate.";
    } else {
      pairs += unsafe;
      ++exposed_layers;
    }
  }
  const std::string where(target.where);
  if (pairs == 0) {
    return {where, "safe", std::string(why_exact)};
  }
  const std::string found = concat(count_of(pairs, "weight pair"), " in ",
                                   count_of(exposed_layers, "layer"), " can saturate 16 bits");
  if (audit.activation_range == Range{0, INT8_MAX}) {
    return {where, "calibrated",
            found +
                ", but only on input codes above 127. The range seems reduced, so that takes "
                "values beyond those seen in calibration, which are not clamped."};
  }
  return {where, "unsafe",
          found + " on inputs in the upper half of their codes" +
              (audit.activation_range ? ", which this model uses."
                                      : ", and the file does not show that those are rare.")};
}

/// All the engines of one kind of CPU count as one place, where they agree.
std::string places(const std::vector<Verdict>& verdicts, std::string_view safety) {
  std::vector<std::string> found;
  for (const Verdict& verdict : verdicts) {
    if (verdict.safety == safety) {
      found.push_back(verdict.where);
    }
  }
  for (const std::string_view cpu : {" with VNNI", " without VNNI"}) {
    const auto differs = [&](const Verdict& verdict) {
      return verdict.where.ends_with(cpu) && verdict.safety != safety;
    };
    if (std::none_of(verdicts.begin(), verdicts.end(), differs)) {
      std::erase_if(found, [&](const std::string& where) { return where.ends_with(cpu); });
      found.push_back(concat("fbgemm, x86, onednn and ONNX Runtime", cpu));
    }
  }
  return join(found, [](const std::string& where) { return where; }, "; ");
}

template <class Predicate>
std::string names_where(const std::vector<LayerFacts>& layers, Predicate holds) {
  std::vector<std::string> names;
  for (const LayerFacts& layer : layers) {
    if (holds(layer.audit)) {
      names.push_back(layer.audit.name);
    }
  }
  return join_some(names);
}

/// The layers that multiply by quantized weights, and have no facts.
std::vector<std::string> unexamined_layers(const ModelDescription& model,
                                           const std::vector<LayerFacts>& layers) {
  std::set<const ModelLayer*> examined;
  for (const LayerFacts& facts : layers) {
    examined.insert(facts.record);
  }
  std::vector<std::string> names;
  for (const ModelLayer& layer : model.layers) {
    const bool has_codes =
        layer.weight && (model.tensors[*layer.weight].packing ||
                         model.tensors[*layer.weight].dtype.find("int") != std::string::npos);
    if ((has_codes || layer.is_unconverted) && !layer.op.starts_with("embedding") &&
        layer.op != "gather" && !examined.contains(&layer)) {
      names.push_back(layer.name);
    }
  }
  return names;
}

std::string summarize(const std::vector<Verdict>& verdicts) {
  const std::string safe = places(verdicts, "safe");
  const std::string calibrated = places(verdicts, "calibrated");
  const std::string unsafe = places(verdicts, "unsafe");
  const std::string unknown = places(verdicts, "unknown");
  if (calibrated.empty() && unsafe.empty() && unknown.empty()) {
    return "Safe on every engine and CPU: no pair of products can saturate.";
  }
  std::vector<std::string> sentences;
  if (!safe.empty()) {
    sentences.push_back("Safe on: " + safe + ".");
  }
  if (!calibrated.empty()) {
    sentences.push_back(
        "Safe only while inputs stay within the calibrated range on: " + calibrated + ".");
  }
  if (!unsafe.empty()) {
    sentences.push_back("Not safe on: " + unsafe + ".");
  }
  if (!unknown.empty()) {
    sentences.push_back("Unknown on: " + unknown + ".");
  }
  return join(sentences, [](const std::string& sentence) { return sentence; }, " ");
}

}  // namespace

void judge_safety(const ModelDescription& model, const std::vector<LayerFacts>& layers,
                  Audit& audit) {
  const std::vector<std::string> unexamined = unexamined_layers(model, layers);
  const std::string gap =
      unexamined.empty() ? "" : concat(join_some(unexamined), " could not be examined.");
  if (layers.empty()) {
    audit.summary =
        gap.empty()
            ? "There is nothing to audit: the model has no Linear or Conv2d with 8-bit codes."
            : "Whether it is safe is unknown: " + gap;
    return;
  }
  const std::string sums =
      names_where(layers, [](const LayerAudit& layer) { return !layer.sum_overflows.empty(); });
  const std::string biases = names_where(layers, [](const LayerAudit& layer) {
    return layer.bias_overflows && !layer.bias_overflows->empty();
  });
  const std::string sum_problem = "The sums of " + sums + " can overflow int32.";
  const std::string bias_problem = "The bias of " + biases + " can overflow where it is an int32.";
  for (const Target& target : kTargets) {
    Verdict verdict = verdict_for(target, layers, audit);
    if (!sums.empty()) {
      verdict = {verdict.where, "unsafe", sum_problem};
    } else if (!biases.empty() && like(target.rule).layer.bias != BiasFormula::real) {
      verdict = {verdict.where, "unsafe", bias_problem};
    }
    if (!gap.empty() && verdict.safety != "unsafe") {
      verdict = {verdict.where, "unknown", concat(gap, " In the rest: ", verdict.reason)};
    }
    audit.verdicts.push_back(std::move(verdict));
  }
  if (!sums.empty()) {
    audit.summary = "Not safe anywhere for all inputs. " + sum_problem;
  } else {
    audit.summary = summarize(audit.verdicts) + (biases.empty() ? "" : " " + bias_problem);
  }
  audit.summary += gap.empty() ? "" : " " + gap;
}

}  // namespace zeropoint::model::audit
