#pragma once

#include <optional>
#include <string_view>

#include "io/strings.hpp"

namespace zeropoint::io::text {

/// Reads a decimal, hexadecimal or binary number, an infinity or NaN, with a C suffix or without.
/// Gives nothing for other text and for a number that a double cannot hold.
std::optional<double> try_number(std::string_view text, char decimal_mark = '.');

/// The same for a part of `source`, with a message on what is wrong with it.
double read_number(const Source& source, std::string_view text, char decimal_mark = '.');

/// Reads "1/255", "2^-7" or "1 / 2**7", and nothing else.
std::optional<double> try_fraction(std::string_view text);

/// Whether `text` starts as a number does, whatever follows.
bool starts_like_number(std::string_view text);

/// Whether `text` is an integer such as "05", which hints at octal or at a comma inside a number.
bool has_leading_zero(std::string_view text);

/// Whether `text` is the "..." of a shortened printout.
bool is_elision(std::string_view text);

}  // namespace zeropoint::io::text
