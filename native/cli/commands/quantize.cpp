#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/calibration_options.hpp"
#include "options/common_options.hpp"
#include "options/flags.hpp"
#include "options/format_options.hpp"
#include "options/params_options.hpp"
#include "options/printout.hpp"

namespace zeropoint::cli {
namespace {

/// What the three ways of getting parameters have in common.
struct Input {
  Tensor<float> tensor;
  StepSelection selection;
  /// Set once the rest of the options are known, since a rule may refuse them.
  Rule rule = default_rule();
};

void report_setting(Report& report, const Input& input, const Params& params) {
  report.rule(input.rule);
  report.shape(input.tensor.shape);
  report.params(params, input.tensor.shape);
}

void report_fake(Invocation& invocation, const Input& input, const Params& params) {
  const Tensor<float> values =
      fake_quantize(invocation.context(), input.tensor, params, input.rule);
  invocation.result("values", values);
  report_error(invocation, input.tensor, values);
}

void report_codes(Invocation& invocation, const Input& input, const QuantizedTensor& quantized) {
  Report& report = invocation.report();
  if (invocation.arguments().has("--pack")) {
    const std::vector<std::uint8_t> packed = pack_codes(quantized);
    report.integers("codes", quantized.shape(), quantized.codes());
    invocation.result("packed", {packed.size()}, packed);
  } else {
    invocation.result("codes", quantized.shape(), quantized.codes());
  }
  const Tensor<float> restored = dequantize(invocation.context(), quantized, input.rule);
  report.values("dequantized", restored);
  report_error(invocation, input.tensor, restored);
}

void report_result(Invocation& invocation, const Input& input, const Params& params) {
  invocation.note_caveat(quantize_caveat(params, input.tensor.values.size(), input.rule));
  report_setting(invocation.report(), input, params);
  if (invocation.arguments().has("--fake")) {
    report_fake(invocation, input, params);
  } else {
    report_codes(invocation, input,
                 quantize(invocation.context(), input.tensor, params, input.rule));
  }
}

/// Reports each value's steps, and answers --expect. `choice` is how the parameters came about.
template <class Choice>
void explain(Invocation& invocation, const Input& input, const Params& params,
             const Choice& choice) {
  const auto steps_of =
      invocation.arguments().has("--fake") ? explain_fake_quantize : explain_quantize;
  input.selection.report_steps(invocation.report(), [&](std::size_t flat) {
    return steps_of(input.tensor.values[flat], params, input.rule,
                    params.group_of(input.tensor.shape, flat));
  });
  if (invocation.arguments().has("--expect")) {
    const Tensor<double> expected = invocation.expected_codes();
    invocation.conclude(diagnose_quantize(invocation.context(), input.tensor, choice, expected));
  }
}

void run_with_given_params(Invocation& invocation, Input& input) {
  constexpr std::string_view reason = "is for choosing a scale, but --scale gives one";
  // --symmetric also describes a scale that is given.
  refuse_calibration(invocation.arguments(), reason, "--symmetric");
  invocation.arguments().refuse({"--dynamic", "--calibrate-on"}, reason);

  const Params params = read_params(invocation, input.tensor.shape);
  input.rule = choose_rule(invocation, [&](const Rule& rule) {
    quantize(invocation.context(), input.tensor, params, rule);
  });
  report_result(invocation, input, params);
  explain(invocation, input, params, params);
}

void run_dynamic(Invocation& invocation, Input& input) {
  Arguments& arguments = invocation.arguments();
  constexpr std::string_view reason =
      "does not go with --dynamic, which takes only --dtype and --reduce-range";
  refuse_calibration(arguments, reason);
  arguments.refuse({"--axis", "--block-size", "--quant-min", "--quant-max", "--float-zero-point",
                    "--calibrate-on", "--fake"},
                   reason);

  auto options = read_flags<DynamicOptions>(arguments);
  input.rule = choose_rule(invocation, [&](const Rule& rule) {
    dynamic_quantize(invocation.context(), input.tensor, with_rule(options, rule));
  });
  options.rule = input.rule;
  const QuantizedTensor quantized = dynamic_quantize(invocation.context(), input.tensor, options);
  invocation.note_caveat(dynamic_quantize_caveat(input.rule));
  report_setting(invocation.report(), input, quantized.params());
  report_codes(invocation, input, quantized);
  if (input.selection.wanted()) {
    const GroupSteps chosen{0, explain_dynamic_params(invocation.context(), input.tensor, options)};
    invocation.report().calibration({&chosen, 1}, true);
  }
  explain(invocation, input, quantized.params(), options);
}

void run_calibrated(Invocation& invocation, Input& input) {
  Arguments& arguments = invocation.arguments();
  Context& context = invocation.context();
  const bool on_other_data = arguments.has("--calibrate-on");
  const Tensor<float> other =
      on_other_data ? to_float32(arguments.tensor("--calibrate-on")) : Tensor<float>();
  const Tensor<float>& data = on_other_data ? other : input.tensor;

  CalibrationOptions options = read_calibration(arguments);
  input.rule = choose_rule(invocation, [&](const Rule& rule) {
    quantize(context, input.tensor, calibrate(context, data, with_rule(options, rule)), rule);
  });
  options.rule = input.rule;
  Observer observer(options);
  observer.observe(context, data);
  const Params params = observer.params();
  params.check_fits(input.tensor.shape);
  if (options.float_zero_point && params.quant_range().min < 0) {
    invocation.note(
        "A calibrated float zero point puts the minimum at code 0, as in PyTorch, so in a signed "
        "dtype the upper values clamp.");
  }
  report_result(invocation, input, params);

  if (input.selection.wanted()) {
    std::vector<std::size_t> groups = input.selection.positions();
    for (std::size_t& position : groups) {
      position = params.group_of(input.tensor.shape, position);
    }
    report_calibration(invocation.report(), observer, groups);
  }
  if (on_other_data) {
    explain(invocation, input, params, params);
  } else {
    explain(invocation, input, params, options);
  }
}

void run_quantize(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  if (arguments.has("--format")) {
    return encode_in_format(invocation);
  }
  arguments.refuse({"--flip"}, "goes with --format");
  const bool chooses_params = arguments.has("--dynamic") || arguments.has("--calibrate-on") ||
                              arguments.has("--method") || arguments.has("--symmetric");
  if (!chooses_params) {
    adopt_printed_params(invocation, "TENSOR", own_params);
  }
  if (!arguments.has("--scale")) {
    arguments.refuse({"--zero-point"}, "needs --scale; leave both out to calibrate");
  }
  if (arguments.has("--fake")) {
    arguments.refuse({"--pack", "--expect"}, "is about codes, and --fake gives none");
  }
  Tensor<float> tensor = to_float32(arguments.tensor("TENSOR"));
  StepSelection selection(invocation, tensor.shape);
  Input input{.tensor = std::move(tensor), .selection = std::move(selection)};

  if (arguments.has("--scale")) {
    run_with_given_params(invocation, input);
  } else if (arguments.has("--dynamic")) {
    run_dynamic(invocation, input);
  } else {
    run_calibrated(invocation, input);
  }
}

}  // namespace

Command quantize_command() {
  const OptionGroup forms = {
      "Other forms",
      {{"--calibrate-on", "T", "Choose the scale and zero point from other data"},
       {"--dynamic", "", "Choose them as a runtime's dynamic quantization does"},
       {"--fake", "", "Move the values onto the grid and keep them floats"},
       {"--pack", "", "Pack 4-bit or 2-bit codes into bytes, the first in the lowest bits"}}};
  return {.name = "quantize",
          .summary = "Turn real values into integer codes: q = clamp(round(x / s) + z)",
          .positionals = {{"TENSOR", "", "Real values, each taken as the nearest float32"}},
          .groups = {params_options(), calibration_options(), forms, format_options(),
                     rule_options(), explanation_options(), output_options()},
          .details = "Without --scale, the scale and zero point are calibrated on the tensor.",
          .examples = {R"(quantize "[4, 6, 8]" --scale 0.5 --zero-point 1 --dtype int8 --steps)",
                       R"(quantize "[[-1, 0.5], [3, 8]]" --axis 0 --symmetric --dtype int8)",
                       "quantize 2.25 --scale 0.3 --expect 7",
                       "quantize -127,128,0.5 --dynamic --like onnxruntime --json",
                       "quantize 1,2,3,4 --scale 0.5 --dtype uint4 --pack -o packed.npy",
                       "quantize 465 --format float8_e4m3fn --steps"},
          .run = run_quantize};
}

}  // namespace zeropoint::cli
