#include "report/layout.hpp"
#include "report/model_text.hpp"
#include "report/text_values.hpp"

namespace zeropoint::cli {
namespace {

std::string format_channels(const std::vector<std::size_t>& channels) {
  constexpr std::size_t most_listed = 4;
  if (channels.empty()) {
    return "none";
  }
  return channels.size() <= most_listed ? format_shape(channels)
                                        : std::to_string(channels.size()) + " channels";
}

std::string format_layers(const std::vector<LayerAudit>& layers) {
  std::vector<Cells> rows = {{"layer", "unsafe pairs", "of", "greatest sum", "sum overflows",
                              "bias overflows", "narrow channels"}};
  bool assumes = false;
  for (const LayerAudit& layer : layers) {
    const std::string biases =
        layer.bias_overflows ? format_channels(*layer.bias_overflows) : "unknown";
    rows.push_back(
        {printable(layer.name), std::to_string(layer.unsafe_pairs), std::to_string(layer.pairs),
         std::to_string(layer.greatest_sum), format_channels(layer.sum_overflows),
         biases + (layer.assumes_input_scale ? " *" : ""), format_channels(layer.narrow_channels)});
    assumes = assumes || layer.assumes_input_scale;
  }
  return "\nLayers\n" + format_table(rows, "lrrrlll") +
         "  An unsafe pair has |w0 + w1| > 128. A narrow channel spans under an eighth of its "
         "codes.\n" +
         (assumes ? "  * At the least scale of any activation, since the file lacks the input's.\n"
                  : "");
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
  return text + "\nVerdict\n  " + wrap(printable(audit.summary), 2) + '\n';
}

}  // namespace zeropoint::cli
