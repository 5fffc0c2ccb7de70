#include "report/campaign_text.hpp"

#include <algorithm>
#include <cmath>
#include <zeropoint/numbers.hpp>

#include "report/layout.hpp"
#include "report/text_values.hpp"

namespace zeropoint::cli {
namespace {

std::string percent(const std::optional<double>& share) {
  const auto tenths = std::llround(share.value_or(0) * 1000);
  return share ? std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) : "";
}

std::string with_interval(const std::optional<Estimate>& each) {
  if (!each) {
    return "";
  }
  return percent(each->mean) +
         (each->low == each->high ? ""
                                  : " (" + percent(each->low) + " to " + percent(each->high) + ")");
}

std::string count_text(const std::optional<std::size_t>& count) {
  return count ? std::to_string(*count) : "";
}

/// As `edit --flip` takes it.
std::string flip_text(const BitFlip& flip) {
  return printable(flip.tensor) + format_shape(flip.index) + ":" + std::to_string(flip.bit);
}

/// It leaves out the columns that have nothing in them.
std::string format_filled(const Cells& header, std::vector<Cells> rows, std::size_t left_aligned) {
  rows.insert(rows.begin(), header);
  std::string alignments(header.size(), 'r');
  alignments.replace(0, left_aligned, left_aligned, 'l');
  for (std::size_t column = header.size(); column-- > 0;) {
    if (std::all_of(rows.begin() + 1, rows.end(),
                    [&](const Cells& r) { return r[column].empty(); })) {
      alignments.erase(column, 1);
      for (Cells& row : rows) {
        row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
      }
    }
  }
  return format_table(rows, alignments);
}

std::string format_summary(const std::vector<TrialSummary>& summary) {
  std::vector<Cells> rows;
  const TrialSummary* before = nullptr;
  for (const TrialSummary& each : summary) {
    const bool is_first = before == nullptr || before->tensor != each.tensor;
    // TFLite's tensors have very long names.
    const bool is_stored = each.kind == "weights" || each.kind == "biases";
    const std::string name =
        is_stored ? each.layer.value_or("") + (each.kind == "weights" ? ".weight" : ".bias")
                  : each.tensor.value_or("");
    rows.push_back({is_first ? printable(name) : "", each.bit ? std::to_string(*each.bit) : "",
                    std::to_string(each.trials),
                    each.refused > 0 ? std::to_string(each.refused) : "",
                    with_interval(each.changed_outputs), with_interval(each.changed_predictions),
                    with_interval(each.accuracy)});
    before = &each;
  }
  return "\nIn %, with 95% confidence intervals\n" +
         format_filled({"tensor", "bit", "trials", "refused", "any output moves",
                        "predictions change", "accuracy"},
                       std::move(rows), 1);
}

std::string format_trials(const std::string& title, const std::vector<ModelTrial>& trials,
                          bool are_combined) {
  std::vector<Cells> rows;
  for (const ModelTrial& each : trials) {
    const std::string fault =
        each.tensor ? flip_text({*each.tensor, each.index.value_or(Index()), each.bit.value_or(0)})
        : are_combined ? (rows.empty() ? "" : "and ") + flip_text(each.flips.back())
                       : std::to_string(each.flipped) + " flips";
    rows.push_back({fault, count_text(each.changed_outputs),
                    format_number(static_cast<float>(each.largest_change.value_or(0))),
                    count_text(each.changed_predictions), percent(each.accuracy)});
  }
  return rows.empty()
             ? ""
             : '\n' + title + '\n' +
                   format_filled({"fault", "outputs", "largest change", "predictions", "accuracy"},
                                 std::move(rows), 1);
}

}  // namespace

std::string format_campaign(const CampaignReport& report) {
  std::string text = pad_right("Engine", 16) + report.like + '\n' + pad_right("Exact", 16) +
                     (report.exact ? "yes" : "no") + '\n' + pad_right("Inputs", 16) +
                     std::to_string(report.inputs) + '\n' + pad_right("Trials", 16) +
                     std::to_string(report.trials.size()) + '\n';
  if (report.baseline_accuracy) {
    text += pad_right("Accuracy", 16) + percent(report.baseline_accuracy) + "% without a fault\n";
  }
  return text + (report.summary.empty() ? "" : format_summary(report.summary)) +
         format_trials("The trials that hurt most", report.worst, false) +
         format_trials("The faults that hurt most together", report.combined, true);
}

}  // namespace zeropoint::cli
