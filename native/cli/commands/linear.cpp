#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/common_options.hpp"
#include "options/layer_options.hpp"

namespace zeropoint::cli {
namespace {

void run_dynamic_linear(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  Context& context = invocation.context();
  Report& report = invocation.report();
  arguments.refuse({"--input-scale", "--input-zero-point", "--input-dtype", "--output-scale",
                    "--output-zero-point", "--dtype", "--integer-bias"},
                   "does not go with --dynamic, whose input, bias and output are real values");

  const Tensor<float> input = to_float32(read_layer_input(arguments));
  DynamicLinearOptions options{.weight = read_weight(invocation),
                               .bias = read_bias(arguments),
                               .relu = arguments.has("--relu"),
                               .reduce_range = arguments.has("--reduce-range"),
                               .saturate_pairs = arguments.has("--saturate-pairs")};
  options.rule = choose_rule(invocation, [&](const Rule& rule) {
    DynamicLinear(context, with_rule(options, rule)).run(context, input);
  });
  const DynamicLinear layer(context, options);
  const Tensor<float> output = layer.run(context, input);

  report.rule(options.rule);
  report.flag("saturate_pairs", options.saturate_pairs);
  report.operand("weight", options.weight.params());
  report.shape(output.shape);
  invocation.result("values", output);

  StepSelection(invocation, output.shape).report_traces(report, [&](std::size_t flat) {
    return explain_layer(context, layer, input, flat);
  });
  if (arguments.has("--expect")) {
    invocation.conclude(diagnose_layer(context, options, input, arguments.tensor("--expect")));
  }
}

void run_linear(Invocation& invocation) {
  if (invocation.arguments().has("--dynamic")) {
    run_dynamic_linear(invocation);
    return;
  }
  invocation.arguments().refuse({"--reduce-range"}, "goes with --dynamic");
  run_static_layer(invocation, std::nullopt);
}

}  // namespace

Command linear_command() {
  const OptionGroup dynamic = {
      "Dynamic quantization",
      {{"--dynamic", "", "Take and give real values, quantizing the input as it comes"},
       {"--reduce-range", "", "Quantize it to 0..127, as PyTorch's module does"}}};
  return {
      .name = "linear",
      .summary = "Run a quantized Linear layer",
      .positionals = {{"INPUT", "", "Codes of the shape [..., K]; real values with --dynamic"},
                      {"WEIGHT", "", "Codes of the shape [N, K], one row for each output"}},
      .groups = {operand_options(), rescaling_options(), dynamic, rule_options(),
                 explanation_options(), output_options()},
      .details = "With --trace, --expect may be that one output of a static layer.",
      .examples = {"linear 255,255 114,113 --input-zero-point 144 --expect 79",
                   R"(linear 10,20 "[[1, 2], [3, 4]]" --bias 0.5,-1 --output-scale 2 --trace 1)",
                   R"(linear -1,0.5 "[[10, 20], [30, 40]]" --weight-scale 0.1 --dynamic)"},
      .run = run_linear};
}

}  // namespace zeropoint::cli
