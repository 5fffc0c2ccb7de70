#include "io/text/split_decimals.hpp"

#include <algorithm>

namespace zeropoint::io::text {
namespace {

/// Takes the next stretch of digits, with the commas that have a digit on both sides.
std::string_view take_run(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  const auto has_digit_at = [&](std::size_t at) { return at < text.size() && is_digit(text[at]); };
  std::size_t length = 0;
  while (has_digit_at(length) || (has_digit_at(length + 1) && text[length] == ',')) {
    ++length;
  }
  const std::string_view run = text.substr(0, length);
  text.remove_prefix(length);
  return run;
}

}  // namespace

void check_split_decimals(const Source& source, std::string_view numbers,
                          std::vector<std::string>& notes) {
  if (numbers.find_first_of(".xX") != std::string_view::npos) {
    return;
  }
  std::string_view first_pair;
  bool has_single = false;
  bool has_spaced_comma = false;
  for (std::string_view run = take_run(numbers); !run.empty(); run = take_run(numbers)) {
    const auto commas = std::count(run.begin(), run.end(), ',');
    if (commas > 1) {
      return;
    }
    first_pair = first_pair.empty() && commas == 1 ? run : first_pair;
    has_single = has_single || commas == 0;
    has_spaced_comma = has_spaced_comma || numbers.starts_with(", ");
  }
  if (first_pair.empty() || !has_spaced_comma) {
    return;
  }
  if (!has_single) {
    source.fail(first_pair, quote(first_pair) +
                                " is ambiguous: it may be one number or two; write decimals with a "
                                "point, or put a space after every comma");
  }
  notes.push_back("Read " + quote(first_pair) + " as two numbers. For one, write it with a point.");
}

}  // namespace zeropoint::io::text
