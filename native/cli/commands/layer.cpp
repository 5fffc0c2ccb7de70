#include "command.hpp"
#include "invocation.hpp"
#include "options/common_options.hpp"
#include "options/model_options.hpp"
#include "options/params_options.hpp"
#include "options/printout.hpp"

namespace zeropoint::cli {
namespace {

void refuse_unused(const Arguments& arguments, const ModelLayer& layer) {
  if (layer.op == "linear") {
    arguments.refuse({"--stride", "--padding", "--dilation"}, "is for a convolution, not a Linear");
  }
  if (layer.form == LayerForm::dynamic) {
    arguments.refuse({"--input-scale", "--input-zero-point", "--input-dtype", "--output-scale",
                      "--output-zero-point"},
                     "does not go with a dynamic layer, which takes real values");
  } else if (layer.form == LayerForm::accumulated) {
    arguments.refuse({"--output-scale", "--output-zero-point", "--relu", "--reduce-range"},
                     "does not go with a layer that gives int32 sums");
  } else if (layer.form == LayerForm::requantized) {
    arguments.refuse({"--reduce-range"}, "is for a dynamic layer");
  }
}

void report_run(Invocation& invocation, const LayerRun& run) {
  Report& report = invocation.report();
  if (const auto& codes = run.codes()) {
    report_quantized(invocation, *codes, run.rule());
    return;
  }
  report.shape(run.shape());
  if (const auto& values = run.values()) {
    invocation.result("values", *values);
  } else if (const auto& sums = run.accumulators()) {
    invocation.result("accumulators", sums->shape, sums->values);
  }
}

void run_layer(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  Context& context = invocation.context();
  Report& report = invocation.report();
  const Model model = open_model_argument(invocation);
  const ModelLayer& layer = model.layer(arguments.text("NAME"));
  refuse_unused(arguments, layer);
  if (layer.form != LayerForm::dynamic) {
    adopt_printed_codes(invocation, "CODES", input_params,
                        layer.input.dtype.value_or(DType::uint8));
  }
  RunOptions options = read_run_options(arguments, model);
  ask_for_missing(model, layer, options);

  const Tensor<double> input = arguments.tensor("CODES");
  const auto run_under = [&](const Rule& rule) {
    return LayerRun(context, model, layer.name, input, with_rule(options, rule));
  };
  const LayerRun run = run_under(choose_rule(invocation, run_under, rule_of(model)));
  for (const std::string& note : run.notes()) {
    invocation.note(note);
  }

  report.name("layer", layer.name);
  report.rule(run.rule());
  report.flag("saturate_pairs", options.saturate_pairs);
  const bool knows_scale =
      layer.form != LayerForm::accumulated || layer.input.scale || options.input_scale;
  if (const auto& codes = run.input(); codes && knows_scale) {
    report.operand("input", codes->params());
  }
  if (const auto& params = model.description().tensors[layer.weight.value_or(0)].params) {
    report.operand("weight", *params);
  }
  report_run(invocation, run);
  if (const auto& sums = run.accumulators();
      sums && run.codes() && arguments.has("--accumulators")) {
    report.integers("accumulators", sums->shape, sums->values);
  }

  const StepSelection selection(invocation, run.shape());
  selection.report_traces(report, [&](std::size_t flat) { return run.explain(context, flat); });
  if (arguments.has("--expect")) {
    const Tensor<double> expected =
        run.codes() ? invocation.expected_codes() : arguments.tensor("--expect");
    const auto only = expected.values.size() == 1 ? selection.traced() : std::nullopt;
    invocation.conclude(run.diagnose(context, expected, only));
  }
}

}  // namespace

Command layer_command() {
  OptionGroup explanations = explanation_options();
  explanations.options.push_back({"--accumulators", "", "Show the int32 sums as well"});
  return {.name = "layer",
          .summary = "Run one Linear or Conv2d of a model file",
          .positionals = {model_argument,
                          {"NAME", "", "The layer, as \"inspect\" names it"},
                          {"CODES", "", "The input's codes; real values for a dynamic layer"}},
          .groups = {run_options(), model_rule_options(), explanations, output_options()},
          .details =
              "Input, output and --trace have the framework's order of axes: channels last in "
              "TFLite.\nWith --trace, --expect may be that one output.",
          .examples = {"layer mlp.pt linear4 0,9,4,0,31,2,0,17 --input-scale 0.01 "
                       "--input-zero-point 0 --trace 1"},
          .run = run_layer};
}

}  // namespace zeropoint::cli
