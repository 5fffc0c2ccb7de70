#include <zeropoint/model_audit.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/common_options.hpp"
#include "options/model_options.hpp"

namespace zeropoint::cli {
namespace {

void run_audit(Invocation& invocation) {
  invocation.report().audit(audit(open_model_argument(invocation)));
}

}  // namespace

Command audit_command() {
  return {.name = "audit",
          .summary = "Find what a model was quantized for, and where it is safe to run",
          .positionals = {model_argument},
          .groups = {{"Output", {json_option, save_json_option}}},
          .details =
              "A pair of weights is unsafe if |w0 + w1| > 128: without VNNI, x86 adds their two "
              "products\nin 16 bits, and large inputs saturate that sum.",
          .examples = {"audit convnet.pt"},
          .run = run_audit,
          .saves = Saves::json_report};
}

}  // namespace zeropoint::cli
