#include "report/error_text.hpp"

#include <algorithm>
#include <cmath>
#include <zeropoint/numbers.hpp>

#include "report/layout.hpp"
#include "report/text_values.hpp"

namespace zeropoint::cli {
namespace {

std::string decibels(const std::optional<double>& ratio) {
  const std::string text = format_number(std::round(ratio.value_or(0) * 10) / 10);
  return !ratio                                                         ? ""
         : std::isfinite(*ratio) && text.find('.') == std::string::npos ? text + ".0"
                                                                        : text;
}

}  // namespace

std::string format_port_costs(std::span<const PortCost> costs) {
  std::vector<Cells> rows = {{"layer", "outputs", "alone", "through the chain", "by at most"}};
  for (const PortCost& each : costs) {
    rows.push_back({printable(each.layer), std::to_string(each.outputs),
                    each.differing_alone ? std::to_string(*each.differing_alone) : "",
                    std::to_string(each.differing_in_chain),
                    format_number(static_cast<float>(each.largest_difference))});
  }
  return costs.empty()
             ? ""
             : "\nCodes that differ with such multipliers\n" + format_table(rows, "lrrrr");
}

std::string format_layer_errors(const QuantizeModelReport& report) {
  std::string text = pad_right("Samples", 16) + std::to_string(report.samples) + '\n' +
                     pad_right("Batch norms", 16) + std::to_string(report.folded_batch_norms) +
                     " folded\n";
  if (!report.output_sqnr_db) {
    return text;
  }
  std::vector<LayerScore> layers = report.layers;
  std::stable_sort(layers.begin(), layers.end(), [](const LayerScore& a, const LayerScore& b) {
    return a.rank.value_or(SIZE_MAX) < b.rank.value_or(SIZE_MAX);
  });
  std::vector<Cells> rows = {
      {"layer", "the outputs, with it alone quantized", "its own, with all before it"}};
  for (const LayerScore& each : layers) {
    rows.push_back({printable(each.name),
                    each.is_skipped ? "in floats" : decibels(each.alone_sqnr_db),
                    decibels(each.sqnr_db)});
  }
  return text + pad_right("Output SQNR", 16) + decibels(report.output_sqnr_db) +
         " dB\n\nSQNR in dB, worst first\n" + format_table(rows, "lrr");
}

}  // namespace zeropoint::cli
