#pragma once

#include <span>
#include <string>
#include <string_view>

namespace zeropoint::cli {

/// Calibration gives float32 scales, which a double's digits would make look noisy.
std::string format_parameter(double value);

/// "0.1 to 0.4", or one number if all are equal.
std::string format_span(std::span<const double> values);

/// Spells out control characters, so that text from a file cannot steer the terminal.
std::string printable(std::string_view text);

/// The same, but lines stay lines.
std::string printable_lines(std::string_view text);

}  // namespace zeropoint::cli
