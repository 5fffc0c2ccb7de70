#include <zeropoint/model_export.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/files.hpp"
#include "options/common_options.hpp"
#include "options/model_options.hpp"

namespace zeropoint::cli {
namespace {

void run(Invocation& invocation) { open_model_argument(invocation); }

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Write a model's integers, scales and biases for other tools",
          .positionals = {model_argument},
          .groups = {run_options(),
                     model_rule_options(),
                     {"Output", {{"--output", "FILE", "Where to save them", "-o"}, json_option}}},
          .examples = {"export mlp.pt -o weights.npz"},
          .run = run,
          .saves_tensor = false};
}

}  // namespace zeropoint::cli
