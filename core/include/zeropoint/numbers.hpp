#pragma once

#include <string>

namespace zeropoint {

/// The shortest digits that identify a float32: "0.1", "255", "1.1920929e-7", "-inf", "nan".
std::string format_number(float value);

/// The shortest digits that identify a double.
std::string format_number(double value);

/// Every digit of a value: the float32 nearest to 0.1 is "0.100000001490116119384765625".
std::string format_exact(double value);

}  // namespace zeropoint
