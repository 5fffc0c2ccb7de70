#pragma once

// Alignment of text for a terminal.

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/tensor.hpp>

namespace zeropoint::cli {

inline constexpr std::size_t line_width = 100;

using Cells = std::vector<std::string>;

/// The characters of UTF-8 text.
std::size_t width_of(std::string_view text);

std::string pad_right(std::string_view text, std::size_t width);

/// Breaks prose that starts in column `indent`, and indents the lines after the first.
std::string wrap(std::string_view text, std::size_t indent);

/// Indented rows in columns. `alignments` has an 'l' or an 'r' for each column.
std::string format_table(const std::vector<Cells>& rows, std::string_view alignments);

/// Nested brackets that start in column `indent`. A large tensor shows only its edges.
std::string format_tensor(const Shape& shape, std::size_t indent,
                          const std::function<std::string(std::size_t)>& element);

/// Whether format_tensor leaves values out.
bool is_elided(const Shape& shape);

}  // namespace zeropoint::cli
