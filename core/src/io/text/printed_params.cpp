#include "io/text/printed_params.hpp"

#include <algorithm>

#include "io/strings.hpp"

namespace zeropoint::io::text {
namespace {

/// PyTorch prints four decimals, which tell codes apart only if these are further apart.
constexpr double kFinestPrintedScale = 2e-4;

}  // namespace

Params params_of(const PrintedParams& printed, const Shape& shape,
                 std::vector<std::string>& notes) {
  if (printed.dtype.empty() || printed.scale.empty() || printed.zero_point.empty()) {
    fail("a quantized tensor's printout has dtype=, scale= and zero_point=; one is missing");
  }
  ParamsOptions options{.dtype = parse_dtype(printed.dtype),
                        .scale = printed.scale,
                        .zero_point = printed.zero_point,
                        .float_zero_point = printed.float_zero_point};
  if (!printed.axis.empty()) {
    options.axis = checked_code(printed.axis.front(), DType::int8);
    if (std::count(printed.scale.begin(), printed.scale.end(), 0.0) > 0) {
      fail("a scale was printed as 0; print q_per_channel_scales().tolist() and int_repr()");
    }
  }
  Params params(std::move(options));
  params.check_fits(shape);

  if (!params.is_per_tensor()) {
    notes.emplace_back(
        "This is a quantized tensor's printout. Its values and its scales are both rounded, so the "
        "codes that follow from them may be off; int_repr() prints the true ones.");
  } else if (params.scale() < kFinestPrintedScale) {
    notes.emplace_back(
        "This is a quantized tensor's printout. Its values are rounded more coarsely than its "
        "scale, so the codes that follow from them may be off; int_repr() prints the true ones.");
  } else {
    notes.emplace_back(
        "This is a quantized tensor's printout: it shows real values, rounded, and not its codes.");
  }
  return params;
}

}  // namespace zeropoint::io::text
