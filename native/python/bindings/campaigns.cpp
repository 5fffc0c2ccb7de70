// Faults in whole models.

#include "from_python.hpp"
#include "model_handle.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

struct CampaignHandle {
  explicit CampaignHandle(Campaign given) : campaign(std::move(given)) {}

  Campaign campaign;
  Turns turns;
};

CampaignHandle* make_campaign(ModelHandle& self, nb::handle given, const nb::kwargs& keywords) {
  const std::vector<AnyTensor> inputs = tensors_from(given);
  const auto options = Options(keywords).only<FaultOptions>();
  return self.turns.take(
      [&] { return new CampaignHandle(Campaign(self.model(), inputs, options)); });
}

bool run_trials(CampaignHandle& self, Optional on_progress, Optional most) {
  const auto progress = progress_from(on_progress);
  const std::size_t count = is_set(most) ? value_from<std::size_t>(most, "most") : SIZE_MAX;
  return self.turns.take([&] { return self.campaign.run(progress, count); });
}

CampaignReport report_of(CampaignHandle& self) {
  return self.turns.take([&] { return self.campaign.report(); });
}

nb::object run_whole_campaign(ModelHandle& self, nb::handle given, Optional on_progress,
                              const nb::kwargs& keywords) {
  const std::unique_ptr<CampaignHandle> handle(make_campaign(self, given, keywords));
  try {
    run_trials(*handle, on_progress, nb::none());
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_KeyboardInterrupt)) {
      throw;
    }
    warn("The campaign was interrupted, and this report has its finished trials.");
  }
  return to_python(report_of(*handle));
}

}  // namespace

void define_campaigns(nb::module_& module, ModelClass& model) {
  nb::class_<CampaignHandle> campaign(module, "Campaign", "Trials of faults in a copy of a model.");
  define(model,
         "faults(self, inputs: Tensors, on_progress: Progress | None = None, "
         "**options: Unpack[FaultOptions]) -> CampaignReport",
         "Runs a campaign on the samples along the first axis. Ctrl-C ends it early, with a "
         "warning and the trials that are finished.",
         run_whole_campaign);
  define(model, "campaign(self, inputs: Tensors, **options: Unpack[FaultOptions]) -> Campaign",
         "Checks the same, and makes it ready to run in parts.", make_campaign);
  define(campaign,
         "run(self, on_progress: Progress | None = None, most: int | None = None) -> bool",
         "Runs up to `most` more trials, and says whether the campaign is complete.", run_trials);
  define(
      campaign, "report(self) -> CampaignReport", "What it has found so far.",
      +[](CampaignHandle& self) { return to_python(report_of(self)); });
  define(
      campaign, "trials_as_csv(self) -> str", "A row for each finished trial.",
      +[](CampaignHandle& self) { return to_python(trials_as_csv(report_of(self))); });
  define(
      campaign, "summary_as_csv(self) -> str", "A row for each tensor and bit.",
      +[](CampaignHandle& self) { return to_python(summary_as_csv(report_of(self))); });
}

}  // namespace zeropoint::python
