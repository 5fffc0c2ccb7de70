#include "options/layer_options.hpp"

#include <utility>
#include <zeropoint/caveats.hpp>
#include <zeropoint/diagnosis.hpp>
#include <zeropoint/explain.hpp>

#include "io/values.hpp"
#include "options/common_options.hpp"
#include "options/params_options.hpp"
#include "options/printout.hpp"

namespace zeropoint::cli {
namespace {

QuantizedTensor read_input_codes(Arguments& arguments) {
  const Tensor<double> codes = read_layer_input(arguments);
  const ParamsOptions options{.dtype = arguments.dtype("--input-dtype", DType::uint8),
                              .scale = arguments.number("--input-scale").value_or(1),
                              .zero_point = arguments.number("--input-zero-point").value_or(0)};
  return naming("the input", [&] { return QuantizedTensor(Params(options), codes); });
}

}  // namespace

OptionGroup rescaling_options() {
  return {"Rescaling",
          {{"--input-scale", "S", "The input's scale (default 1)"},
           {"--weight-scale", "T", "The weights' scale: one, or one for each channel (default 1)"},
           {"--per-channel", "", "Treat the weights as per channel, even with one scale"},
           {"--output-scale", "S", "The output's scale (default 1)"},
           {"--output-zero-point", "Z", "The output's zero point (default 0)"},
           {"--dtype", "TYPE", "The output's dtype (default: the input's, else uint8)"},
           {"--bias", "T", "A real bias for each output channel"},
           {"--integer-bias", "T", "The same as int32 codes at input scale × weight scale"},
           {"--relu", "", "Clamp below at the output's zero point"}}};
}

OptionGroup operand_options() {
  return {"Operands",
          {{"--input-dtype", "TYPE", "uint8 (default) or int8"},
           {"--input-zero-point", "Z", "The input's zero point (default 0)"},
           {"--weight-dtype", "TYPE", "int8 (default) or uint8"},
           {"--weight-zero-point", "T", "One, or one for each output channel (default 0)"},
           saturate_pairs_option}};
}

std::vector<float> read_bias(Arguments& arguments) {
  if (arguments.has("--bias")) {
    arguments.refuse({"--integer-bias"}, "and --bias are two forms of one bias; give one of them");
  }
  return as_floats(arguments.list("--bias"));
}

std::vector<std::int32_t> read_integer_bias(Arguments& arguments) {
  const std::vector<double> codes = arguments.list("--integer-bias");
  return naming("--integer-bias", [&] { return as_int32(codes); });
}

Params read_output_params(Arguments& arguments, DType default_dtype) {
  const ParamsOptions options{.dtype = arguments.dtype("--dtype", default_dtype),
                              .scale = arguments.number("--output-scale").value_or(1),
                              .zero_point = arguments.number("--output-zero-point").value_or(0)};
  return naming("the output", [&] { return Params(options); });
}

Tensor<double> read_layer_input(Arguments& arguments) {
  Tensor<double> input = arguments.tensor("INPUT");
  if (input.shape.empty()) {
    input.shape = {1};
  }
  return input;
}

QuantizedTensor read_weight(Invocation& invocation) {
  adopt_printed_codes(invocation, "WEIGHT",
                      {"--weight-dtype", "--weight-scale", "--weight-zero-point"}, DType::int8);
  Arguments& arguments = invocation.arguments();
  Tensor<double> codes = arguments.tensor("WEIGHT");
  if (codes.shape.size() < 2) {  // one line of text is one output's weights
    codes.shape = {1, codes.values.size()};
  }
  ParamsOptions options{.dtype = arguments.dtype("--weight-dtype", DType::int8),
                        .scale = arguments.list("--weight-scale", {1}),
                        .zero_point = arguments.list("--weight-zero-point", {0})};
  std::vector<double>& scales = options.scale.values;
  if (arguments.has("--per-channel") || scales.size() > 1 || options.zero_point.values.size() > 1) {
    options.axis = 0;
    if (scales.size() == 1) {
      scales = std::vector<double>(codes.shape.front(), scales.front());
    }
  }
  return naming("the weights", [&] { return QuantizedTensor(Params(options), codes); });
}

void run_static_layer(Invocation& invocation, const std::optional<ConvGeometry>& geometry) {
  Arguments& arguments = invocation.arguments();
  Context& context = invocation.context();
  Report& report = invocation.report();

  adopt_printed_codes(invocation, "INPUT", input_params);
  const QuantizedTensor input = read_input_codes(arguments);
  LayerOptions options{.weight = read_weight(invocation),
                       .bias = read_bias(arguments),
                       .integer_bias = read_integer_bias(arguments),
                       .input = input.params(),
                       .output = read_output_params(arguments, input.params().dtype()),
                       .relu = arguments.has("--relu"),
                       .saturate_pairs = arguments.has("--saturate-pairs")};
  const auto make_layer = [&](const Rule& rule) {
    return geometry ? conv2d(context, with_rule(options, rule), *geometry)
                    : linear(context, with_rule(options, rule));
  };
  options.rule = choose_rule(invocation, make_layer);
  const Layer layer = make_layer(options.rule);
  const QuantizedTensor output = layer.run(context, input);

  invocation.note_caveat(layer_caveat(options, geometry, input.shape()));
  report.rule(options.rule);
  report.flag("saturate_pairs", options.saturate_pairs);
  report.operand("input", options.input);
  report.operand("weight", options.weight.params());
  report_quantized(invocation, output, options.rule);

  const StepSelection selection(invocation, output.shape());
  selection.report_traces(report,
                          [&](std::size_t flat) { return explain_layer(layer, input, flat); });
  if (arguments.has("--expect")) {
    const Tensor<double> expected = invocation.expected_codes();
    const auto only = expected.values.size() == 1 ? selection.traced() : std::nullopt;
    invocation.conclude(diagnose_layer(context, options, geometry, input, expected, only));
  }
}

}  // namespace zeropoint::cli
