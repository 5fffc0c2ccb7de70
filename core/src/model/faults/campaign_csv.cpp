#include <zeropoint/campaign.hpp>

#include "base/message.hpp"
#include "model/export/names.hpp"

namespace zeropoint {
namespace {

std::string cell(const std::string& text) {
  return model::exports::csv_cell(model::exports::spreadsheet_text(text));
}

std::string cell(const Index& index) { return model::exports::csv_cell(format_shape(index)); }

std::string cell(bool value) { return value ? "true" : "false"; }

template <class Number>
  requires std::is_arithmetic_v<Number>
std::string cell(Number number) {
  return concat(number);
}

std::string cell(const std::optional<Estimate>& each) {
  return each ? concat(each->mean, ",", each->low, ",", each->high) : ",,";
}

template <class T>
std::string cell(const std::optional<T>& value) {
  return value ? cell(*value) : "";
}

template <class First, class... Rest>
std::string row(const First& first, const Rest&... rest) {
  return (cell(first) + ... + ("," + cell(rest))) + '\n';
}

}  // namespace

std::string trials_as_csv(const CampaignReport& report) {
  std::string text =
      "tensor,index,bit,flipped,changed_outputs,largest_change,changed_predictions,accuracy,exact,"
      "refusal\n";
  for (const ModelTrial& each : report.trials) {
    text +=
        row(each.tensor, each.index, each.bit, each.flipped, each.changed_outputs,
            each.largest_change, each.changed_predictions, each.accuracy, each.exact, each.refusal);
  }
  return text;
}

std::string summary_as_csv(const CampaignReport& report) {
  std::string text = "tensor,layer,kind,bit,trials,refused,exhaustive";
  for (const char* const name : {"changed_outputs", "changed_predictions", "accuracy"}) {
    text += concat(",", name, ",", name, "_low,", name, "_high");
  }
  text += ",worst_accuracy\n";
  for (const TrialSummary& each : report.summary) {
    text += row(each.tensor, each.layer, each.kind, each.bit, each.trials, each.refused,
                each.exhaustive, each.changed_outputs, each.changed_predictions, each.accuracy,
                each.worst_accuracy);
  }
  return text;
}

}  // namespace zeropoint
