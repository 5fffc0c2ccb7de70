#include <zeropoint/context.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/common_options.hpp"

namespace zeropoint::cli {
namespace {

void run_kernels(Invocation& invocation) {
  invocation.report().names("available", available_kernels());
  invocation.report().name("selected", invocation.context().kernel());
}

}  // namespace

Command kernels_command() {
  return {.name = "kernels",
          .summary = "List the kernels that this CPU can run, fastest first",
          .groups = {{"Output", {json_option}}},
          .details = "ZEROPOINT_KERNEL=NAME forces one in any command. All give the same bits.",
          .examples = {"kernels", "kernels --json"},
          .run = run_kernels};
}

}  // namespace zeropoint::cli
