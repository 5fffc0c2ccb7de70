#include <zeropoint/number_formats.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/common_options.hpp"

namespace zeropoint::cli {
namespace {

void run_formats(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  if (!arguments.has("--rank")) {
    return invocation.report().formats(number_formats());
  }
  const Tensor<float> tensor = to_float32(arguments.tensor("--rank"));
  invocation.report().shape(tensor.shape);
  invocation.report().ranking(rank_formats(invocation.context(), tensor));
}

}  // namespace

Command formats_command() {
  return {.name = "formats",
          .summary = "List the number formats, or rank them on a tensor",
          .groups = {{"Ranking", {{"--rank", "T", "Try every format on these real values"}}},
                     {"Output", {json_option, save_json_option}}},
          .details = "quantize and dequantize take one of them as --format.",
          .examples = {"formats", "formats --rank 0.02,-0.5,0.11,3"},
          .run = run_formats,
          .saves = Saves::json_report};
}

}  // namespace zeropoint::cli
