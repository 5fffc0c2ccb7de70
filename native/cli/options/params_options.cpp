#include "options/params_options.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <zeropoint/error.hpp>
#include <zeropoint/quantize.hpp>

#include "io/values.hpp"
#include "options/flags.hpp"
#include "options/printout.hpp"
#include "report/group_shape.hpp"

namespace zeropoint::cli {
namespace {

/// A matrix of scales must be laid out as the groups are, or a transposed one would pass unseen.
void check_layout(std::string_view name, const Tensor<double>& given, const Shape& groups) {
  if (given.shape != groups) {
    naming(std::string(name) + ", for groups of the shape " + format_shape(groups),
           [&] { return as_list(given); });
  }
}

}  // namespace

OptionGroup scheme_options() { return {"Parameters", flags_of<ParamsOptions>()}; }

OptionGroup params_options() {
  OptionGroup group = scheme_options();
  group.options.insert(group.options.begin(),
                       {{"--scale", "T", "s: one, or one for each channel or block"},
                        {"--zero-point", "T", "z: one, or one for each scale (default 0)"}});
  return group;
}

Params read_params(Invocation& invocation, const Shape& shape) {
  Arguments& arguments = invocation.arguments();
  const Tensor<double> scale = arguments.tensor("--scale");
  const Tensor<double> zero_point = arguments.has("--zero-point")
                                        ? arguments.tensor("--zero-point")
                                        : Tensor<double>{.shape = {}, .values = {0}};
  auto options = read_flags<ParamsOptions>(arguments);
  options.scale = scale.values;
  options.zero_point = zero_point.values;
  if (!arguments.has("--dtype") && !options.float_zero_point &&
      std::any_of(zero_point.values.begin(), zero_point.values.end(),
                  [](double z) { return z < 0; })) {
    throw Error(
        "a negative zero point is outside the range of uint8, which is the default: add --dtype "
        "int8");
  }
  Params params(std::move(options));
  params.check_fits(shape);
  check_layout("--scale", scale, group_shape(params, shape));
  check_layout("--zero-point", zero_point, group_shape(params, shape));
  if (arguments.has("--reduce-range")) {
    invocation.note(
        "Beside --scale, --reduce-range changes no code. It narrows only the range that "
        "calibration aims at; --quant-min and --quant-max narrow the clamp.");
  }
  if (arguments.has("--symmetric")) {
    invocation.note(
        "Beside --scale, --symmetric changes no code. The zero point is that of --zero-point, "
        "which is 0 unless given.");
  }
  return params;
}

QuantizedTensor read_quantized(Invocation& invocation, std::string_view name) {
  adopt_printed_codes(invocation, name, own_params);
  const Tensor<double> codes = invocation.arguments().tensor(name);
  return {read_params(invocation, codes.shape), codes};
}

void report_quantized(Invocation& invocation, const QuantizedTensor& tensor, const Rule& rule) {
  invocation.report().shape(tensor.shape());
  invocation.report().params(tensor.params(), tensor.shape());
  invocation.result("codes", tensor.shape(), tensor.codes());
  invocation.report().values("dequantized", dequantize(invocation.context(), tensor, rule));
}

}  // namespace zeropoint::cli
