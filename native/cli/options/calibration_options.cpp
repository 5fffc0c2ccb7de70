#include "options/calibration_options.hpp"

#include <algorithm>
#include <zeropoint/explain.hpp>

#include "options/flags.hpp"

namespace zeropoint::cli {

OptionGroup calibration_options() { return {"Calibration", flags_of<CalibrationOptions>()}; }

CalibrationOptions read_calibration(Arguments& arguments) {
  const auto options = read_flags<CalibrationOptions>(arguments);
  if (options.method != Method::percentile) {
    arguments.refuse({"--percentile"}, "belongs to --method percentile");
  }
  if (options.method != Method::moving_average) {
    arguments.refuse({"--averaging-constant"}, "belongs to --method moving-average");
  }
  return options;
}

void refuse_calibration(const Arguments& arguments, std::string_view reason,
                        std::string_view except) {
  for (const Option& option : calibration_options().options) {
    if (option.name != except) {
      arguments.refuse({option.name}, reason);
    }
  }
}

void report_calibration(Report& report, const Observer& observer, std::vector<std::size_t> groups) {
  std::sort(groups.begin(), groups.end());
  groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  std::vector<GroupSteps> explained;
  explained.reserve(groups.size());
  for (const std::size_t group : groups) {
    explained.push_back({group, explain_calibration(observer, group)});
  }
  report.calibration(explained, observer.params().is_per_tensor());
}

}  // namespace zeropoint::cli
