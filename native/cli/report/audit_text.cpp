#include "report/layout.hpp"
#include "report/model_text.hpp"
#include "report/text_values.hpp"

namespace zeropoint::cli {
namespace {

/// "bias overflow in channels [0, 3]; ", or nothing.
std::string warning(std::string_view problem, const std::vector<std::size_t>& channels) {
  constexpr std::size_t most_listed = 4;
  if (channels.empty()) {
    return "";
  }
  const std::string which = channels.size() <= most_listed
                                ? "channels " + format_shape(channels)
                                : std::to_string(channels.size()) + " channels";
  return std::string(problem) + " in " + which + "; ";
}

std::string warnings_of(const LayerAudit& layer) {
  std::string text = warning("int32 overflow", layer.sum_overflows);
  if (layer.bias_overflows) {
    text += warning(
        layer.assumes_input_scale ? "bias overflow, at the file's least scale," : "bias overflow",
        *layer.bias_overflows);
  } else {
    text += "the bias needs an input scale to be checked; ";
  }
  text += warning("few codes", layer.narrow_channels);
  return text.empty() ? "none" : text.substr(0, text.size() - 2);
}

std::string format_layers(const std::vector<LayerAudit>& layers) {
  std::vector<Cells> rows = {{"layer", "pairs", "unsafe", "in onednn", "greatest sum", "warnings"}};
  for (const LayerAudit& layer : layers) {
    rows.push_back({printable(layer.name), std::to_string(layer.pairs),
                    std::to_string(layer.unsafe_pairs), std::to_string(layer.unsafe_pairs_onednn),
                    std::to_string(layer.greatest_sum), warnings_of(layer)});
  }
  return "\nLayers\n" + format_table(rows, "lrrrrl") +
         "  A pair of weights is unsafe if |w0 + w1| > 128. onednn pairs a convolution's "
         "otherwise.\n";
}

std::string format_findings(const Audit& audit) {
  const auto range = [](const std::optional<Range>& known) {
    return known ? "quant_min " + std::to_string(known->min) + ", quant_max " +
                       std::to_string(known->max)
                 : "unknown";
  };
  std::string engines;
  for (const std::string& engine : audit.engines) {
    engines += (engines.empty() ? "" : ", ") + engine;
  }
  return "\nWhat follows\n" +
         format_table(
             {{"engine", engines.empty()
                             ? "unknown"
                             : engines + (audit.engines.size() > 1 ? " (likeliest first)" : "")},
              {"reduce_range", audit.reduce_range},
              {"activations", range(audit.activation_range)},
              {"weights", range(audit.weight_range)}},
             "ll");
}

}  // namespace

std::string format_audit(const Audit& audit) {
  if (audit.layers.empty()) {
    return wrap(printable(audit.summary), 0) + '\n';
  }
  constexpr std::size_t indent = 9;
  std::string text = "Evidence\n";
  for (const Evidence& evidence : audit.evidence) {
    text += pad_right(evidence.is_proof ? "  proof" : "  hint", indent) +
            wrap(printable(evidence.text), indent) + '\n';
  }
  text += format_findings(audit) + format_layers(audit.layers) + "\nWhere to run it\n";
  constexpr std::size_t reason_indent = 43;
  for (const Verdict& verdict : audit.verdicts) {
    text += pad_right("  " + pad_right(verdict.where, 29) + verdict.safety, reason_indent) +
            wrap(printable(verdict.reason), reason_indent) + '\n';
  }
  text += "\nTensorRT, by its documentation: this was never run there\n";
  for (const std::string& obstacle : audit.tensorrt_obstacles) {
    text += "  " + wrap(printable(obstacle), 2) + '\n';
  }
  text += audit.tensorrt_obstacles.empty() ? "  It takes such codes and zero points.\n" : "";
  return text + "\nVerdict\n  " + wrap(printable(audit.summary), 2) + '\n';
}

}  // namespace zeropoint::cli
