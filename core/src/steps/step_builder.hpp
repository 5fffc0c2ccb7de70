#pragma once

// A *step* is one operation of the scalar reference, with its operands and result put into words. A
// *quantity* is one of those numbers, with its symbol and the digits that identify it.

#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/params.hpp>
#include <zeropoint/rule.hpp>
#include <zeropoint/steps.hpp>

#include "kernels/kernel.hpp"

namespace zeropoint::steps {

Quantity integer(std::string_view symbol, double value);
Quantity float32(std::string_view symbol, double value);
Quantity float64(std::string_view symbol, double value);

/// A float32 where the value is one, else a double: the digits that the user would recognise.
Quantity real(std::string_view symbol, double value);

/// In `pattern`, {0} stands for the first operand, {1} for the second, and so on.
Step make_step(std::string_view id, std::string_view title, std::string_view pattern,
               std::vector<Quantity> operands, Quantity result, std::string explanation);

// The steps that quantizing and requantizing share.

Step round_step(const Quantity& value, double rounded, Ties ties);
Step shift_step(const Quantity& value, const Quantity& zero_point, Quantity shifted);
Step clamp_step(const Quantity& value, Range range, std::int32_t code);
Step dequantize_step(std::int32_t code, const Params& params, const Rule& rule, std::size_t group);

Quantity zero_point_of(const Params& params, std::size_t group);

void append_steps(Steps& steps, Steps more);

}  // namespace zeropoint::steps
