#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/values.hpp"
#include "options/common_options.hpp"
#include "options/layer_options.hpp"
#include "options/params_options.hpp"

namespace zeropoint::cli {
namespace {

std::optional<FixedPoint> read_fixed_point(Arguments& arguments) {
  if (!arguments.has("--multiplier")) {
    arguments.refuse({"--shift"}, "needs --multiplier");
    return std::nullopt;
  }
  const std::vector<std::int32_t> both = as_int32(std::vector{
      arguments.number("--multiplier").value_or(0), arguments.number("--shift").value_or(0)});
  return FixedPoint{both[0], both[1]};
}

void run_requantize(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  const Tensor<double> given = arguments.tensor("TENSOR");
  const Tensor<std::int32_t> accumulators{given.shape, as_int32(given.values)};
  RequantizeOptions options{.input_scale = arguments.number("--input-scale").value_or(1),
                            .weight_scale = arguments.list("--weight-scale", {1}),
                            .per_channel = arguments.has("--per-channel"),
                            .bias = read_bias(arguments),
                            .integer_bias = read_integer_bias(arguments),
                            .output = read_output_params(arguments, DType::uint8),
                            .relu = arguments.has("--relu"),
                            .fixed_point = read_fixed_point(arguments)};
  options.rule = choose_rule(invocation, [&](const Rule& rule) {
    requantize(invocation.context(), accumulators, with_rule(options, rule));
  });

  invocation.report().rule(options.rule);
  report_quantized(invocation, requantize(invocation.context(), accumulators, options),
                   options.rule);

  StepSelection(invocation, accumulators.shape)
      .report_steps(invocation.report(), [&](std::size_t flat) {
        return explain_requantize(accumulators, options, flat);
      });
  if (arguments.has("--expect")) {
    invocation.conclude(diagnose_requantize(invocation.context(), accumulators, options,
                                            invocation.expected_codes()));
  }
}

}  // namespace

Command requantize_command() {
  const OptionGroup fixed_point = {
      "Fixed point",
      {{"--multiplier", "M", "TFLite's int32 multiplier, in place of the ratio of the scales"},
       {"--shift", "E", "Its shift: the ratio is M × 2^(E - 31) (default 0)"}}};
  return {.name = "requantize",
          .summary = "Turn int32 accumulators into output codes: bias, rescale, round, clamp",
          .positionals = {{"TENSOR", "", "int32 accumulators, with channels along the last axis"}},
          .groups = {rescaling_options(), fixed_point, rule_options(), explanation_options(),
                     output_options()},
          .examples = {"requantize 5 --output-scale 4 --dtype int8 --like tflite --steps",
                       "requantize 10 --output-scale 4 --expect 3",
                       "requantize 7984 --multiplier 1583594044 --shift -9 --like tflite-single",
                       R"(requantize "[[100, -40]]" --weight-scale 0.5,0.25 --bias 1,2 --relu)"},
          .run = run_requantize};
}

}  // namespace zeropoint::cli
