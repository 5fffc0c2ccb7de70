#include <zeropoint/layers.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/common_options.hpp"
#include "options/flags.hpp"
#include "options/layer_options.hpp"

namespace zeropoint::cli {
namespace {

void run_conv2d(Invocation& invocation) {
  run_static_layer(invocation, read_flags<ConvGeometry>(invocation.arguments()));
}

}  // namespace

Command conv2d_command() {
  const OptionGroup window = {"Window", flags_of<ConvGeometry>()};
  return {.name = "conv2d",
          .summary = "Run a quantized two-dimensional convolution",
          .positionals = {{"INPUT", "", "Codes of the shape [batch, in, height, width]"},
                          {"WEIGHT", "", "Codes of the shape [out, in / groups, height, width]"}},
          .groups = {window, operand_options(), rescaling_options(), rule_options(),
                     explanation_options(), output_options()},
          .details =
              "Padding holds the input's zero point, which stands for 0.\n"
              "With --trace, --expect may be that one output.",
          .examples =
              {R"(conv2d "[[[[1, 2], [3, 4]]]]" "[[[[1, 1], [1, 1]]]]" --padding 1)",
               R"(conv2d "[[[[5, 6, 7]]]]" "[[[[2, 1]]]]" --input-zero-point 5 --trace 0,0,0,1)"},
          .run = run_conv2d};
}

}  // namespace zeropoint::cli
