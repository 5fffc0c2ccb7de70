#pragma once

// Text that people paste is either *nested* in brackets, as JSON, Python and C write it, or a
// *table* of rows and *cells*, as spreadsheets do. A *preamble* is whatever precedes the first
// bracket.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/strings.hpp"

namespace zeropoint::io::text {

struct Row {
  /// The whole line, with its indentation.
  std::string_view text;
  /// Views into the source, without spaces and quotes around them.
  std::vector<std::string_view> cells;
};

/// Lines of text cut into cells, none of them read as a number yet.
struct Table {
  /// A space stands for any run of spaces and tabs.
  char delimiter = ' ';
  std::vector<Row> rows;
  std::vector<std::string> notes;
};

/// Finds the delimiter and splits the lines. Comments, empty rows and empty margins are left out.
Table split_table(const Source& source);

}  // namespace zeropoint::io::text
