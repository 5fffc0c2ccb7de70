// Faults in whole models.

#include <zeropoint/campaign.hpp>

#include "from_js.hpp"
#include "guarded.hpp"
#include "host.hpp"
#include "model_handle.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

struct CampaignHandle {
  std::shared_ptr<Campaign> campaign;
  /// A callback must not run the campaign that is calling it.
  std::shared_ptr<bool> is_running = std::make_shared<bool>();
};

val make_campaign(const ModelHandle& handle, const val& inputs, const val& options) {
  return val(CampaignHandle{std::make_shared<Campaign>(*handle.model, any_tensors_from(inputs),
                                                       options_from<FaultOptions>(options))});
}

val run_trials(const CampaignHandle& given, const val& progress, const val& most) {
  const CampaignHandle kept = given;  // NOLINT(performance-unnecessary-copy-initialization)
  if (std::exchange(*kept.is_running, true)) {
    throw Error("this campaign is running, so its callback cannot run it");
  }
  const std::shared_ptr<bool> until_done(kept.is_running.get(), [](bool* flag) { *flag = false; });
  return val(kept.campaign->run(progress_from(progress),
                                is_set(most) ? count_from(most, "most") : SIZE_MAX));
}

val report_campaign(const CampaignHandle& handle) { return to_js(handle.campaign->report()); }

val trials_csv(const CampaignHandle& handle) {
  return to_js(trials_as_csv(handle.campaign->report()));
}

val summary_csv(const CampaignHandle& handle) {
  return to_js(summary_as_csv(handle.campaign->report()));
}

}  // namespace

EMSCRIPTEN_BINDINGS(campaigns) {
  emscripten::class_<CampaignHandle>("Campaign");
  expose<make_campaign>("campaign");
  expose<run_trials>("runTrials");
  expose<report_campaign>("campaignReport");
  expose<trials_csv>("trialsAsCsv");
  expose<summary_csv>("summaryAsCsv");
}

}  // namespace zeropoint::js
