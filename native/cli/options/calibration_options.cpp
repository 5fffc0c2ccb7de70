#include "options/calibration_options.hpp"

#include <algorithm>
#include <zeropoint/explain.hpp>

#include "options/params_options.hpp"

namespace zeropoint::cli {
namespace {

/// A method's own option implies that method.
Method read_method(const Arguments& arguments) {
  if (arguments.has("--method")) {
    return parse_method(arguments.text("--method"));
  }
  if (arguments.has("--percentile")) {
    return Method::percentile;
  }
  return arguments.has("--averaging-constant") ? Method::moving_average : Method::min_max;
}

}  // namespace

OptionGroup calibration_options() {
  return {"Calibration",
          {{"--symmetric", "", "Centre the real range on zero"},
           {"--method", "NAME", "min-max (default), moving-average, percentile or histogram"},
           {"--percentile", "P", "The upper cut of the percentile method (default 99.99)"},
           {"--averaging-constant", "C", "A new batch's weight in the average (default 0.01)"},
           {"--eps", "E", "The smallest scale (default: the rule's)"}}};
}

CalibrationOptions read_calibration(Arguments& arguments) {
  const ParamsOptions scheme = read_scheme(arguments);
  CalibrationOptions options{.dtype = scheme.dtype,
                             .axis = scheme.axis,
                             .block_size = scheme.block_size,
                             .symmetric = arguments.has("--symmetric"),
                             .reduce_range = scheme.reduce_range,
                             .quant_min = scheme.quant_min,
                             .quant_max = scheme.quant_max,
                             .float_zero_point = scheme.float_zero_point,
                             .method = read_method(arguments),
                             .eps = arguments.number("--eps")};
  if (options.method != Method::percentile) {
    arguments.refuse({"--percentile"}, "belongs to --method percentile");
  }
  if (options.method != Method::moving_average) {
    arguments.refuse({"--averaging-constant"}, "belongs to --method moving-average");
  }
  options.percentile = arguments.number("--percentile").value_or(options.percentile);
  options.averaging_constant =
      arguments.number("--averaging-constant").value_or(options.averaging_constant);
  return options;
}

void refuse_calibration(const Arguments& arguments, std::string_view reason) {
  for (const Option& option : calibration_options().options) {
    // It also describes a given scale.
    if (option.name != "--symmetric") {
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
