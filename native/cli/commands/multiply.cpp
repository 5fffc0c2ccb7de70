#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/common_options.hpp"
#include "options/params_options.hpp"

namespace zeropoint::cli {
namespace {

void run_multiply(Invocation& invocation) {
  const QuantizedTensor tensor = read_quantized(invocation, "TENSOR");
  const double constant = invocation.arguments().number("CONSTANT").value_or(1);
  invocation.report().rule(default_rule());
  report_quantized(invocation, multiply(tensor, constant), default_rule());
}

}  // namespace

Command multiply_command() {
  return {.name = "multiply",
          .summary = "Multiply a quantized tensor by a constant, as PyTorch does",
          .positionals = {{"TENSOR", "", "Integer codes"}, {"CONSTANT", "", "A real number"}},
          .groups = {params_options(), output_options()},
          .details = "--scale is required. A positive constant changes the scale alone.",
          .examples = {R"(multiply "[0, 10, 20, 30]" 4 --scale 0.1 --zero-point 10)",
                       R"(multiply "[0, 10, 20, 30]" -2 --scale 0.1 --zero-point 10 --json)"},
          .run = run_multiply};
}

}  // namespace zeropoint::cli
