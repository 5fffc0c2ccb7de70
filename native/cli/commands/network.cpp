#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/network_spec.hpp"
#include "options/common_options.hpp"
#include "options/params_options.hpp"

namespace zeropoint::cli {
namespace {

Tensor<float> choose_input(Invocation& invocation, const NetworkSpec& spec) {
  if (invocation.arguments().has("--input")) {
    return to_float32(invocation.arguments().tensor("--input"));
  }
  if (spec.input) {
    return *spec.input;
  }
  if (spec.calibration.empty()) {
    throw Error("the network has no input; give --input, or \"input\" in its file");
  }
  invocation.note("No input was given, so the network runs on the first calibration batch.");
  return spec.calibration.front();
}

void run_network(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  Context& context = invocation.context();
  Report& report = invocation.report();
  const NetworkSpec spec = read_network_spec(
      arguments.text("SPEC"), [&](const std::string& text) { invocation.note(text); });

  const std::string name = arguments.has("--config") ? arguments.text("--config") : spec.config;
  NetworkConfig config = network_config(name);
  config.rule = read_rule(arguments, config.rule);
  config.saturate_pairs = arguments.has("--saturate-pairs");

  const Tensor<float> input = choose_input(invocation, spec);
  const ActivationParams activations =
      spec.activations ? *spec.activations
                       : calibrate_network(context, spec.layers, spec.calibration, config);
  const QuantizedNetwork network(context, spec.layers, activations, config);

  report.rule(config.rule);
  report.name("config", name);
  report.flag("saturate_pairs", config.saturate_pairs);
  report.operand("input", activations.input);
  report.layers(network, network.compare(context, input));
  report_quantized(invocation, network.run(context, input), config.rule);
}

constexpr std::string_view details = R"(SPEC is a JSON object with these keys:
  "layers"       a list of {"kind": ...}: linear and conv2d with "weight" and perhaps "bias";
                 relu, sigmoid, flatten, and max_pool with "kernel_size". conv2d and max_pool
                 take "stride", "padding" and "dilation", and conv2d takes "groups".
  "calibration"  a list of batches of real inputs
  "activations"  instead of calibrating: {"input": P, "outputs": [P, ...]}, with an output for
                 each linear and conv2d layer. P is {"scale": S, "zero_point": Z}.
  "input"        the real input to run on (default: the first batch)
  "config"       as --config
A tensor in it is a nested list, or the name of a file beside SPEC.)";

}  // namespace

Command network_command() {
  const OptionGroup network = {
      "Network",
      {{"--config", "NAME",
        "PyTorch's qconfig: default_qconfig (default), default_per_channel_qconfig, fbgemm, x86, "
        "qnnpack or onednn. It also sets the default of --like."},
       {"--input", "T", "The real input to run on"},
       saturate_pairs_option}};
  return {.name = "network",
          .summary = "Quantize a sequential float network, run it, and report each layer's error",
          .positionals = {{"SPEC", "", "A JSON file that describes the network, or -"}},
          .groups = {network, rule_options(), output_options()},
          .details = details,
          .examples = {"network network.json",
                       R"(network network.json --config qnnpack --input "[[0.5, -1]]" --json)"},
          .run = run_network};
}

}  // namespace zeropoint::cli
