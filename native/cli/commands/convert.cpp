#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/common_options.hpp"
#include "options/params_options.hpp"

namespace zeropoint::cli {
namespace {

void run_convert(Invocation& invocation) {
  const DType target = parse_dtype(invocation.arguments().text("--to"));
  const Rule rule = read_rule(invocation.arguments());
  const QuantizedTensor tensor = read_quantized(invocation, "TENSOR");
  invocation.report().rule(rule);
  report_quantized(invocation, convert(tensor, target), rule);
}

}  // namespace

Command convert_command() {
  const OptionGroup target = {"Target", {{"--to", "TYPE", "The new dtype, of the same width"}}};
  return {.name = "convert",
          .summary = "Move codes between a signed and an unsigned dtype, keeping their values",
          .positionals = {{"TENSOR", "", "Integer codes"}},
          .groups = {target, params_options(), rule_options(), output_options()},
          .details = "--to and --scale are required.",
          .examples = {R"(convert "[0, 10, 255]" --scale 0.1 --zero-point 10 --to int8)"},
          .run = run_convert};
}

}  // namespace zeropoint::cli
