// A scale and a zero point as other tools print them.

#include <zeropoint/tensor_files.hpp>

#include "io/text/number_text.hpp"
#include "io/text/scanner.hpp"
#include "io/text/stated_dtype.hpp"

namespace zeropoint {
namespace io::text {
namespace {

/// What follows `key` and its colon in a printed dict.
std::optional<Scanner> after_key(std::string_view text, std::string_view key) {
  std::optional<Scanner> found;
  for (Scanner scanner(text); !scanner.at_end();) {
    if (unquote(scanner.take_token()) == key && scanner.accept(':')) {
      if (found) {
        fail("these are the details of several tensors; give those of one");
      }
      found = scanner;
    }
  }
  return found;
}

/// "(0.0039215689, 0)".
std::optional<StatedParams> read_pair(Scanner scanner) {
  if (!scanner.accept('(')) {
    return std::nullopt;
  }
  const std::optional<double> scale = try_number(scanner.take_token());
  const std::string_view zero_point = scanner.accept(',') ? scanner.take_token() : "";
  if (!scale || !is_digits(zero_point.substr(zero_point.starts_with('-') ? 1 : 0)) ||
      !scanner.accept(')') || !scanner.at_end()) {
    return std::nullopt;
  }
  return StatedParams{{*scale}, {try_number(zero_point).value_or(0)}};
}

/// TFLite's get_input_details() and its like.
std::optional<StatedParams> read_details(std::string_view text) {
  std::optional<Scanner> pair = after_key(text, "quantization");
  std::optional<StatedParams> params =
      pair ? read_pair(Scanner(pair->take_expression())) : std::nullopt;
  std::optional<Scanner> scales = after_key(text, "scales");
  std::optional<Scanner> zero_points = after_key(text, "zero_points");
  // The pair has every digit, but is (0.0, 0) where there are several scales.
  if (scales && zero_points && (!params || params->scale[0] == 0)) {
    params = {read_tensor(scales->take_expression()).tensor.values,
              read_tensor(zero_points->take_expression()).tensor.values};
    if (std::optional<Scanner> axis = after_key(text, "quantized_dimension");
        axis && params->scale.size() > 1) {
      params->axis = checked_code(try_number(axis->take_token()).value_or(0), DType::int8);
    }
  }
  if (params && (params->scale.empty() || params->scale[0] == 0)) {
    fail("these are the details of a tensor that is not quantized");
  }
  if (std::optional<Scanner> dtype = after_key(text, "dtype"); params && dtype) {
    params->dtype = find_stated_dtype(dtype->take_expression());
  }
  return params;
}

/// Netron's "-1 ≤ 0.0078125 * (q - 128) ≤ 0.99", with or without its bounds and its zero point.
std::optional<StatedParams> read_formula(std::string_view text) {
  constexpr std::string_view kAtMost = "≤";
  if (const std::size_t first = text.find(kAtMost); first != std::string_view::npos) {
    text.remove_prefix(first + kAtMost.size());
    text = text.substr(0, text.find(kAtMost));
  }
  std::string formula(text);
  std::erase_if(formula, is_space);
  const std::size_t times = formula.find('*');
  const std::optional<double> scale = try_number(std::string_view(formula).substr(0, times));
  if (times == std::string::npos || !scale) {
    return std::nullopt;
  }
  const std::string_view code = std::string_view(formula).substr(times + 1);
  const std::optional<double> shift =
      code == "q" ? 0
      : (code.starts_with("(q-") || code.starts_with("(q+")) && code.ends_with(')')
          ? try_number(code.substr(2, code.size() - 3))
          : std::nullopt;
  return shift ? std::optional(StatedParams{{*scale}, {0 - *shift}}) : std::nullopt;
}

}  // namespace
}  // namespace io::text

std::optional<StatedParams> read_stated_params(std::string_view text) {
  if (std::optional<StatedParams> pair = io::text::read_pair(io::text::Scanner(text))) {
    return pair;
  }
  return io::contains(text, ':') ? io::text::read_details(text) : io::text::read_formula(text);
}

}  // namespace zeropoint
