#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/values.hpp"
#include "options/common_options.hpp"
#include "options/format_options.hpp"
#include "options/params_options.hpp"

namespace zeropoint::cli {
namespace {

QuantizedTensor read_packed(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  if (!arguments.has("--shape")) {
    throw Error("--packed needs --shape, since bytes do not tell how many codes they hold");
  }
  const Shape shape = arguments.sizes("--shape");
  return unpack_codes(as_bytes(arguments.tensor("TENSOR").values), read_params(invocation, shape),
                      shape);
}

void run_dequantize(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  Report& report = invocation.report();
  if (arguments.has("--format")) {
    return decode_from_format(invocation);
  }
  arguments.refuse({"--flip"}, "goes with --format");
  const bool packed = arguments.has("--packed");
  if (!packed) {
    arguments.refuse({"--shape"}, "goes with --packed");
  }
  const QuantizedTensor tensor =
      packed ? read_packed(invocation) : read_quantized(invocation, "TENSOR");
  const Rule rule = choose_rule(invocation, [&](const Rule& candidate) {
    dequantize(invocation.context(), tensor, candidate);
  });

  invocation.note_caveat(dequantize_caveat(tensor.params(), tensor.size(), rule));
  report.rule(rule);
  report.shape(tensor.shape());
  report.params(tensor.params(), tensor.shape());
  if (packed) {
    report.integers("codes", tensor.shape(), tensor.codes());
  }
  invocation.result("values", dequantize(invocation.context(), tensor, rule));

  StepSelection(invocation, tensor.shape()).report_steps(report, [&](std::size_t flat) {
    return explain_dequantize(tensor.code(flat), tensor.params(), rule,
                              tensor.params().group_of(tensor.shape(), flat));
  });
  if (arguments.has("--expect")) {
    invocation.conclude(
        diagnose_dequantize(invocation.context(), tensor, arguments.tensor("--expect")));
  }
}

}  // namespace

Command dequantize_command() {
  const OptionGroup packing = {
      "Packed codes",
      {{"--packed", "", "TENSOR holds bytes: of 4-bit or 2-bit codes, or of a format"},
       {"--shape", "T", "The shape of those codes, such as 2,3"}}};
  OptionGroup parameters = params_options();
  parameters.options.push_back(
      {"--symmetric", "", "Accepted as for quantize; it changes no value"});
  return {.name = "dequantize",
          .summary = "Turn integer codes back into real values: x = (q - z) × s",
          .positionals = {{"TENSOR", "", "Integer codes"}},
          .groups = {parameters, packing, format_options(), rule_options(), explanation_options(),
                     output_options()},
          .details = "--scale is required, unless --format names a number format.",
          .examples = {R"(dequantize "[0, 10, 20, 30]" --scale 0.1 --zero-point 10)",
                       "dequantize -3 --scale 0.5 --zero-point 1 --dtype int8 --steps",
                       "dequantize 0x42,0x86 --packed --shape 2,2 --dtype uint4 --scale 0.5",
                       "dequantize 0x7E,0x7F --format float8_e4m3fn"},
          .run = run_dequantize};
}

}  // namespace zeropoint::cli
