#include <zeropoint/layers.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/values.hpp"
#include "options/common_options.hpp"
#include "options/layer_options.hpp"

namespace zeropoint::cli {
namespace {

/// Sets `field` from an option's numbers, if it was given.
template <class Field, class Convert>
void read_sizes(Arguments& arguments, std::string_view name, Convert convert, Field& field) {
  if (arguments.has(name)) {
    const std::vector<std::size_t> sizes = arguments.sizes(name);
    field = naming(name, [&] { return convert(sizes); });
  }
}

void run_conv2d(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  ConvGeometry geometry{.groups = arguments.size("--groups").value_or(1)};
  read_sizes(arguments, "--stride", as_pair, geometry.stride);
  read_sizes(arguments, "--padding", as_padding, geometry.padding);
  read_sizes(arguments, "--dilation", as_pair, geometry.dilation);
  run_static_layer(invocation, geometry);
}

}  // namespace

Command conv2d_command() {
  const OptionGroup window = {
      "Window",
      {{"--stride", "T", "One number, or height,width (default 1)"},
       {"--padding", "T", "The same, or top,left,bottom,right (default 0)"},
       {"--dilation", "T", "One number, or height,width (default 1)"},
       {"--groups", "N", "Groups of channels; one for each input is depthwise (default 1)"}}};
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
