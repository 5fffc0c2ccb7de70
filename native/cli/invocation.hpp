#pragma once

#include <memory>
#include <optional>
#include <string>
#include <zeropoint/codes.hpp>
#include <zeropoint/context.hpp>
#include <zeropoint/diagnosis.hpp>
#include <zeropoint/tensor_files.hpp>

#include "arguments.hpp"
#include "command.hpp"
#include "report/report.hpp"

namespace zeropoint::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_no_match = 1;
inline constexpr int exit_bad_input = 2;
/// As a shell reports an end by Ctrl-C.
inline constexpr int exit_interrupted = 130;

/// One run of a command: what it reads, computes with and reports to.
class Invocation {
 public:
  Invocation(Arguments::Values values, Saves saves);
  // The arguments hold a pointer back to this object.
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation() = default;

  Arguments& arguments() { return arguments_; }
  Context& context() { return context_; }
  Report& report() { return *report_; }

  /// Tells the user what was skipped or assumed.
  void note(const std::string& text);
  /// The same for a rule's caveat, which may be empty.
  void note_caveat(std::string_view caveat);

  /// Reports the main result under `key`, and keeps it for -o.
  void result(std::string_view key, const Tensor<float>& tensor);
  void result(std::string_view key, const Shape& shape, ConstCodeSpan codes);
  /// The same for a run's outputs, of which -o takes the first.
  void result(const RunResult& run);

  /// The codes of --expect, also where it is the printout of a quantized tensor.
  Tensor<double> expected_codes();

  /// Reports the answer to --expect, which decides the exit status.
  void conclude(const Diagnosis& diagnosis);
  void conclude(const DumpComparison& comparison);

  /// Reports a campaign, whose exit status says whether it is complete.
  void conclude(const CampaignReport& campaign);

  /// Saves and prints, so nothing is written unless the whole command succeeded.
  int finish();

 private:
  Arguments arguments_;
  bool saves_report_;
  std::unique_ptr<Report> report_;
  Context context_;
  std::optional<TensorFormat> output_format_;
  std::string output_;
  int status_ = exit_done;
};

}  // namespace zeropoint::cli
