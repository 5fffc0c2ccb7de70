#include <algorithm>
#include <functional>
#include <zeropoint/model.hpp>
#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/values.hpp"
#include "options/calibration_options.hpp"
#include "options/common_options.hpp"
#include "options/params_options.hpp"

namespace zeropoint::cli {
namespace {

/// Each word is a tensor, or an archive with a batch in each of its arrays.
void for_each_batch(Invocation& invocation, const std::function<void(const Tensor<float>&)>& take) {
  Arguments& arguments = invocation.arguments();
  std::size_t count = 0;
  for (const std::string& word : arguments.words("TENSOR")) {
    if (word.ends_with(".npz") || word.ends_with(".safetensors")) {
      const Model archive = open_model_file(word);
      for (const ModelTensor& tensor : archive.description().tensors) {
        naming(word + ": " + tensor.name, [&] { take(archive.values(tensor.name)); });
      }
      invocation.note(word + ": Took each of its arrays as a batch.");
    } else {
      const std::string name = "batch " + std::to_string(++count);
      const Tensor<float> batch = to_float32(arguments.tensor(name, word));
      naming(name, [&] { take(batch); });
    }
  }
}

/// An observer under each rule, since standard input can be read only once.
class RivalObservers {
 public:
  explicit RivalObservers(const CalibrationOptions& options) {
    for (const Rule& rule : rules()) {
      try {
        rivals_.push_back({rule, Observer(with_rule(options, rule))});
      } catch (const Error& error) {
        refusals_.push_back({std::string(rule.name), error.what()});
      }
    }
  }

  void observe(Context& context, const Tensor<float>& batch) {
    for (Rival& rival : rivals_) {
      rival.observer.observe(context, batch);
    }
  }

  /// `expected` is every scale, and then perhaps every zero point.
  Diagnosis diagnose(const std::vector<double>& expected) const {
    Diagnosis diagnosis{
        .matches = {}, .slips = {}, .closest = {}, .refusals = refusals_, .summary = {}};
    std::string names;
    for (const auto& [rule, observer] : rivals_) {
      const Params params = observer.params();
      std::vector<double> own(params.scales().begin(), params.scales().end());
      if (expected.size() != own.size() && expected.size() != 2 * own.size()) {
        throw Error("--expect takes the " + std::to_string(own.size()) +
                    " scales, and then perhaps their zero points");
      }
      own.insert(own.end(), params.zero_points().begin(), params.zero_points().end());
      own.resize(expected.size());
      const auto is_parent = [parent = rule.variation_of](const Variant& match) {
        return match.like == parent;
      };
      if (as_floats(own) == as_floats(expected) &&
          std::none_of(diagnosis.matches.begin(), diagnosis.matches.end(), is_parent)) {
        diagnosis.matches.push_back({std::string(rule.name)});
        names.append(names.empty() ? "" : ", ").append(rule.name);
      }
    }
    diagnosis.summary = names.empty()
                            ? "No rule reproduces this to every digit of a float32. Check --dtype, "
                              "--symmetric, --reduce-range and --method."
                            : "Reproduced by " + names + ".";
    return diagnosis;
  }

 private:
  struct Rival {
    Rule rule;
    Observer observer;
  };

  std::vector<Rival> rivals_;
  std::vector<Refusal> refusals_;
};

void run_calibrate(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  Report& report = invocation.report();
  const CalibrationOptions options = with_rule(read_calibration(arguments), read_rule(arguments));
  Observer observer(options);
  std::optional<RivalObservers> rivals;
  if (arguments.has("--expect")) {
    rivals.emplace(options);
  }

  Shape shape;
  for_each_batch(invocation, [&](const Tensor<float>& batch) {
    observer.observe(invocation.context(), batch);
    if (rivals) {
      rivals->observe(invocation.context(), batch);
    }
    shape = batch.shape;
  });

  const Params params = observer.params();
  report.rule(options.rule);
  report.name("method", name_of(options.method));
  report.params(params, shape);
  const StepSelection groups(invocation, {params.scales().size()});
  if (groups.wanted()) {
    report_calibration(report, observer, groups.positions());
  }
  if (rivals) {
    invocation.conclude(rivals->diagnose(arguments.list("--expect")));
  }
}

}  // namespace

Command calibrate_command() {
  const OptionGroup output = {
      "Output",
      {{"--steps", "", "Show how the parameters were chosen"},
       {"--trace", "N", "Show that for one channel or block"},
       {"--expect", "T", "Find the rules that choose this: SCALE or SCALE,ZERO_POINT"},
       json_option,
       threads_option}};
  return {
      .name = "calibrate",
      .summary = "Choose scales and zero points from batches of data",
      .positionals = {{.name = "TENSOR",
                       .value = "",
                       .help =
                           "Batches of real values, read one at a time, or an .npz file of them",
                       .repeats = true}},
      .groups = {scheme_options(), calibration_options(), rule_options(), output},
      .examples = {R"(calibrate "[-1, 0.5]" "[0, 1]" --steps)",
                   "calibrate -1,1 -3,5 --method moving-average --averaging-constant 0.5",
                   R"(calibrate "[[1, -2], [3, 4]]" --axis 0 --symmetric --dtype int8 --json)"},
      .run = run_calibrate};
}

}  // namespace zeropoint::cli
