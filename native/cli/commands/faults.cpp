#include <array>
#include <csignal>
#include <zeropoint/campaign.hpp>
#include <zeropoint/interruption.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/progress.hpp"
#include "options/any_tensors.hpp"
#include "options/common_options.hpp"
#include "options/flags.hpp"
#include "options/model_options.hpp"

namespace zeropoint::cli {
namespace {

volatile std::sig_atomic_t is_asked_to_stop = 0;

struct Stopped : std::exception {};

/// Runs until it is complete, or a signal asks for what there is.
void run_until_stopped(Campaign& campaign) {
  using Handler = void (*)(int);
  const std::array signals = {SIGINT, SIGTERM, SIGHUP};
  std::array<Handler, signals.size()> before{};
  for (std::size_t each = 0; each < signals.size(); ++each) {
    before[each] = std::signal(signals[each], [](int /*signal*/) { is_asked_to_stop = 1; });
    if (before[each] == SIG_IGN) {
      static_cast<void>(std::signal(signals[each], SIG_IGN));
    }
  }
  try {
    const Interruption interruption([] {
      if (is_asked_to_stop != 0) {
        throw Stopped();
      }
    });
    ProgressLine progress("trials");
    campaign.run([&](double fraction) {
      progress(fraction);
      Interruption::poll();
    });
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the report says so
  }
  for (std::size_t each = 0; each < signals.size(); ++each) {
    static_cast<void>(std::signal(signals[each], before[each]));
  }
}

void check_targets(const Arguments& arguments) {
  for (const Arguments::Given& target : arguments.in_order({"--output", "--summary"})) {
    const bool takes_json = target.name == "--output";
    if (!target.word.ends_with(".csv") && !(takes_json && target.word.ends_with(".json"))) {
      throw Error(target.name + " needs a name that ends in .csv" +
                  (takes_json ? " or .json" : ""));
    }
    check_writable(arguments, target, {"MODEL", "INPUTS", "--labels"});
  }
}

void run_faults(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  check_targets(arguments);
  const Model model = open_model_argument(invocation);
  const auto options = read_flags<FaultOptions>(arguments);
  Campaign campaign(
      model, read_model_inputs(arguments, "INPUTS", model.graph_as_run({.order = options.order})),
      options);
  run_until_stopped(campaign);
  const CampaignReport report = campaign.report();
  invocation.conclude(report);
  if (arguments.has("--output")) {
    const std::string& target = arguments.text("--output");
    const std::unique_ptr<Report> json = make_json_report();
    for (const std::string& note : report.notes) {
      json->note(note);
    }
    json->campaign(report);
    write_file(target, target.ends_with(".csv") ? trials_as_csv(report) : json->text());
  }
  if (arguments.has("--summary")) {
    write_file(arguments.text("--summary"), summary_as_csv(report));
  }
}

}  // namespace

Command faults_command() {
  const OptionGroup output = {
      "Output",
      {{"--output", "FILE", "Save the trials as .csv, or everything as .json", "-o"},
       {"--summary", "FILE.csv", "Save the estimates for each tensor and bit"},
       {"--threads", "N", "Threads for large layers; every count gives the same trials"},
       json_option}};
  return {.name = "faults",
          .summary = "Flip bits in a whole model, and measure what that does to its outputs",
          .positionals =
              {{"MODEL", "", "As for run"},
               {"INPUTS", "", "As for run, with the samples along the first axis", {}, true}},
          .groups = {{"Faults", flags_of<FaultOptions>()}, output},
          .details =
              "Ctrl-C ends it early, with the trials that are finished. `edit --flip` repeats "
              "a trial in a\nstored tensor.",
          .examples =
              {"faults digits.tflite seven.csv --like litert --labels 7 --bits 6,7",
               "faults digits.tflite seven.csv --like litert --bit-error-rate 0.01 -o trials.csv"},
          .run = run_faults,
          .saves = Saves::own_file};
}

}  // namespace zeropoint::cli
