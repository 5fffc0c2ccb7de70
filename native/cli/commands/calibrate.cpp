#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/values.hpp"
#include "options/calibration_options.hpp"
#include "options/common_options.hpp"
#include "options/params_options.hpp"

namespace zeropoint::cli {
namespace {

void run_calibrate(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  Report& report = invocation.report();
  const CalibrationOptions options = with_rule(read_calibration(arguments), read_rule(arguments));
  Observer observer(options);

  Shape shape;
  std::size_t count = 0;
  for (const std::string& word : arguments.words("TENSOR")) {
    const std::string name = "batch " + std::to_string(++count);
    const Tensor<float> batch = to_float32(arguments.tensor(name, word));
    naming(name, [&] { observer.observe(invocation.context(), batch); });
    shape = batch.shape;
  }

  const Params params = observer.params();
  report.rule(options.rule);
  report.name("method", name_of(options.method));
  report.params(params, shape);
  const StepSelection groups(invocation, {params.scales().size()});
  if (groups.wanted()) {
    report_calibration(report, observer, groups.positions());
  }
}

}  // namespace

Command calibrate_command() {
  const OptionGroup output = {"Output",
                              {{"--steps", "", "Show how the parameters were chosen"},
                               {"--trace", "N", "Show that for one channel or block"},
                               json_option,
                               threads_option}};
  return {.name = "calibrate",
          .summary = "Choose scales and zero points from batches of data",
          .positionals = {{.name = "TENSOR",
                           .value = "",
                           .help = "Batches of real values, read one at a time",
                           .repeats = true}},
          .groups = {scheme_options(), calibration_options(), rule_options(), output},
          .examples = {R"(calibrate "[-1, 0.5]" "[0, 1]" --steps)",
                       "calibrate -1,1 -3,5 --method moving-average --averaging-constant 0.5",
                       R"(calibrate "[[1, -2], [3, 4]]" --axis 0 --symmetric --dtype int8 --json)"},
          .run = run_calibrate};
}

}  // namespace zeropoint::cli
