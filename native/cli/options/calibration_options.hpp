#pragma once

// The options that say how a scale and zero point are chosen from data.

#include <cstddef>
#include <string_view>
#include <vector>
#include <zeropoint/calibration.hpp>

#include "command.hpp"
#include "invocation.hpp"

namespace zeropoint::cli {

OptionGroup calibration_options();

/// Reads these options and those of scheme_options(). The rule is left at its default.
CalibrationOptions read_calibration(Arguments& arguments);

/// Throws if one of these options but `except` was given. `reason` is as for Arguments::refuse.
void refuse_calibration(const Arguments& arguments, std::string_view reason,
                        std::string_view except = {});

/// Reports how the parameters of some groups were chosen.
void report_calibration(Report& report, const Observer& observer, std::vector<std::size_t> groups);

}  // namespace zeropoint::cli
