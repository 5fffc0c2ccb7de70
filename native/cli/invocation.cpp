#include "invocation.hpp"

#include <utility>

#include "io/files.hpp"
#include "io/values.hpp"
#include "report/text_values.hpp"

namespace zeropoint::cli {

Invocation::Invocation(Arguments::Values values, Saves saves)
    : arguments_(std::move(values), [this](const std::string& text) { note(text); }),
      saves_report_(saves == Saves::json_report && arguments_.has("--output")),
      report_(arguments_.has("--json") || saves_report_ ? make_json_report() : make_text_report()),
      context_({.threads = arguments_.integer("--threads").value_or(1)}) {
  for (const std::string& remark : arguments_.remarks()) {
    note(remark);
  }
  if (saves_report_ && !arguments_.text("--output").ends_with(".json")) {
    throw Error("--output saves JSON here, so the file's name must end in .json");
  }
  if (saves == Saves::tensor && arguments_.has("--output")) {
    output_format_ = format_of_file(arguments_.text("--output"));
  }
}

void Invocation::note_caveat(std::string_view caveat) {
  if (!caveat.empty()) {
    note(std::string(caveat));
  }
}

void Invocation::note(const std::string& text) {
  write_standard_error("note: " + printable(text));
  report_->note(text);
}

void Invocation::result(std::string_view key, const Tensor<float>& tensor) {
  report_->values(key, tensor);
  if (output_format_) {
    output_ = write_tensor(*output_format_, tensor);
  }
}

void Invocation::result(std::string_view key, const Shape& shape, ConstCodeSpan codes) {
  report_->integers(key, shape, codes);
  if (output_format_) {
    output_ = write_tensor(*output_format_, shape, codes);
  }
}

void Invocation::result(const RunResult& run) {
  for (const std::string& text : run.notes) {
    note(text);
  }
  report_->run(run);
  if (output_format_) {
    output_ = write_any_tensor(*output_format_, run.outputs.front());
  }
}

Tensor<double> Invocation::expected_codes() {
  const ReadOptions options{.dtype = arguments_.dtype("--dtype", DType::uint8)};
  recover_codes(context_, arguments_.parsed("--expect", options));
  return arguments_.tensor("--expect");
}

void Invocation::conclude(const Diagnosis& diagnosis) {
  report_->diagnosis(diagnosis);
  status_ = diagnosis.matches.empty() ? exit_no_match : exit_done;
}

void Invocation::conclude(const DumpComparison& comparison) {
  for (const std::string& text : comparison.notes) {
    note(text);
  }
  report_->comparison(comparison);
  status_ = comparison.first_difference ? exit_no_match : exit_done;
}

void Invocation::conclude(const CampaignReport& campaign) {
  for (const std::string& text : campaign.notes) {
    note(text);
  }
  report_->campaign(campaign);
  status_ = campaign.complete ? exit_done : exit_interrupted;
}

int Invocation::finish() {
  if (output_format_) {
    write_file(arguments_.text("--output"), output_);
  }
  if (saves_report_) {
    write_file(arguments_.text("--output"), report_->text());
  }
  if (!saves_report_ || arguments_.has("--json")) {
    write_standard_output(report_->text());
  }
  return status_;
}

}  // namespace zeropoint::cli
