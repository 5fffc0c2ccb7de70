#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "model/audit/findings.hpp"

// PyTorch's reduce_range halves the range of activations, and ONNX Runtime's that of weights.
// Neither file says so, and neither can be told from a custom quant_min and quant_max.

namespace zeropoint::model::audit {
namespace {

Range halved(Range range) { return {range.min >> 1, range.max >> 1}; }

void conclude(Audit& audit, const char* finding, bool is_proof, std::string text) {
  audit.reduce_range = finding;
  audit.evidence.push_back({is_proof, "reduce_range", std::move(text)});
}

/// An activation whose parameters calibration chose.
struct Calibrated {
  const ModelLayer* layer;
  DType dtype;
  double scale;
  double zero_point;
};

std::vector<Calibrated> calibrated_outputs(const ModelDescription& model) {
  std::vector<Calibrated> outputs;
  for (const ModelLayer& layer : model.layers) {
    const ActivationRecord& output = layer.output;
    if (output.scale && output.zero_point && !output.is_fixed) {
      const DType usual = *output.zero_point < 0 ? DType::int8 : DType::uint8;
      outputs.push_back({&layer, output.dtype.value_or(usual), *output.scale, *output.zero_point});
    }
  }
  return outputs;
}

bool judge_by_statement(const std::vector<LayerFacts>& layers, Audit& audit) {
  for (const LayerFacts& facts : layers) {
    if (const std::optional<bool> stated = facts.record->reduce_range) {
      conclude(audit, *stated ? "likely" : "no", true,
               concat("The dynamic layer ", facts.record->name,
                      *stated ? " asks for reduce_range, which qnnpack alone ignores."
                              : " does not ask for reduce_range."));
      return true;
    }
  }
  return false;
}

bool judge_by_high_zero_point(const std::vector<Calibrated>& outputs, Audit& audit) {
  for (const Calibrated& output : outputs) {
    const Range reduced = halved(range_of(output.dtype));
    if (output.zero_point < reduced.min || output.zero_point > reduced.max) {
      conclude(audit, "no", true,
               concat("The output of ", output.layer->name, " has the zero point ",
                      output.zero_point, ", so it was not limited to ", reduced, "."));
      return true;
    }
  }
  return false;
}

/// Images often run from 0 to 1, and then the scale shows how many codes they were given.
bool judge_by_input_range(const std::vector<Calibrated>& outputs, Audit& audit) {
  if (outputs.empty() || outputs[0].layer->op != "quantize" || outputs[0].zero_point != 0) {
    return false;
  }
  for (const int codes : {INT8_MAX, UINT8_MAX}) {
    if (std::fabs(outputs[0].scale * codes - 1) < 0.03) {
      conclude(audit, codes == INT8_MAX ? "likely" : "unlikely", false,
               concat("The input's scale is close to 1/", codes,
                      ": if inputs run from 0 to 1, they were given the codes 0 to ", codes, "."));
      return true;
    }
  }
  return false;
}

/// Data that is centred on 0 has its zero point in the middle of the calibrated range.
void judge_by_usual_zero_point(const std::vector<Calibrated>& outputs, Audit& audit) {
  std::vector<double> zero_points;
  for (const Calibrated& output : outputs) {
    if (output.dtype == DType::uint8 && output.zero_point > 0) {
      zero_points.push_back(output.zero_point);
    }
  }
  if (zero_points.empty()) {
    conclude(audit, "unknown", false,
             "No activation has a zero point that tells a reduced range from a full one.");
    return;
  }
  std::sort(zero_points.begin(), zero_points.end());
  const double median = zero_points[(zero_points.size() - 1) / 2];
  const std::string found =
      concat("No zero point is above 127, and the median of those above 0 is ", median);
  if (median >= 120) {
    conclude(audit, "unlikely", false, found + ": near the middle of 0 to 255, not of 0 to 127.");
  } else if (median >= 32 && median < 96) {
    conclude(audit, "likely", false, found + ": near the middle of 0 to 127, not of 0 to 255.");
  } else {
    conclude(audit, "unknown", false, found + ", which fits either range.");
  }
}

/// PT2E's calls state their range, and clamp to it.
bool judge_by_stated_ranges(const ModelDescription& model, const std::vector<LayerFacts>& layers,
                            Audit& audit) {
  const auto widen = [](Range& range, Range other) {
    range = {std::min(range.min, other.min), std::max(range.max, other.max)};
  };
  Range widest = {INT32_MAX, INT32_MIN};
  Range weights = widest;
  for (const LayerFacts& facts : layers) {
    const std::optional<Range>& range = facts.record->input.range;
    const std::optional<Params>& params = model.tensors[facts.record->weight.value_or(0)].params;
    if (!range || !params) {
      return false;
    }
    widen(widest, *range);
    widen(weights, params->clamp_range());
  }
  conclude(audit, widest.max - widest.min <= INT8_MAX ? "likely" : "no", true,
           concat("The graph clamps the inputs of its layers to ", widest, "."));
  audit.activation_range = widest;
  audit.weight_range = weights;
  return true;
}

void judge_activations(const ModelDescription& model, const std::vector<LayerFacts>& layers,
                       Audit& audit) {
  const std::vector<Calibrated> outputs = calibrated_outputs(model);
  if (!judge_by_high_zero_point(outputs, audit) && !judge_by_statement(layers, audit) &&
      !judge_by_input_range(outputs, audit)) {
    judge_by_usual_zero_point(outputs, audit);
  }
  const Range whole = range_of(outputs.empty() ? DType::uint8 : outputs[0].dtype);
  if (audit.reduce_range != "unknown") {
    audit.activation_range = audit.reduce_range == "likely" ? halved(whole) : whole;
  }
}

/// The narrowest of the usual ranges that holds the codes.
Range usual_range_around(Range codes, DType dtype, const CalibrationRule& rule) {
  const Range whole = range_of(dtype);
  Range reduced = halved(whole);
  reduced.max += rule.balanced_reduced_range && whole.min < 0 ? 1 : 0;
  if (codes.min >= reduced.min && codes.max <= reduced.max) {
    return reduced;
  }
  const bool is_narrow = rule.narrow_symmetric && whole.min < 0 && codes.min > whole.min;
  return {whole.min + (is_narrow ? 1 : 0), whole.max};
}

}  // namespace

void judge_range(const ModelDescription& model, const std::vector<LayerFacts>& layers,
                 Audit& audit) {
  audit.reduce_range = "unknown";
  if (layers.empty() || judge_by_stated_ranges(model, layers, audit)) {
    return;
  }
  const DType dtype = layers.front().weight_dtype;
  Range codes = layers.front().weight_codes;
  for (const LayerFacts& facts : layers) {
    if (facts.weight_dtype == dtype) {
      codes = {std::min(codes.min, facts.weight_codes.min),
               std::max(codes.max, facts.weight_codes.max)};
    }
  }
  // Other tools write ONNX too, and their reduce_range is PyTorch's.
  const bool is_from_another_tool =
      model.format == "onnx" && std::none_of(model.evidence.begin(), model.evidence.end(),
                                             [](const Evidence& each) { return each.is_proof; });
  const CalibrationRule& rule =
      (is_from_another_tool ? default_rule() : io::rule_of(model)).calibration;
  const Range weights = usual_range_around(codes, dtype, rule);
  const bool halves_weights = weights.max < range_of(dtype).max;
  audit.weight_range = weights;

  if (!rule.balanced_reduced_range) {
    judge_activations(model, layers, audit);
    if (halves_weights) {
      audit.evidence.push_back(
          {false, "reduce_range",
           concat("Every weight lies within ", weights, ", so their own range was reduced.")});
    }
    return;
  }
  conclude(audit, halves_weights ? "likely" : "no", !halves_weights,
           concat("In ", io::rule_of(model).title,
                  ", reduce_range narrows the weights. These run from ", codes,
                  halves_weights ? ", within its reduced range." : ", beyond its reduced range."));
  audit.activation_range = range_of(layers.front().record->input.dtype.value_or(DType::uint8));
}

}  // namespace zeropoint::model::audit
