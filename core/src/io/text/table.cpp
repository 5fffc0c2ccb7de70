#include "io/text/table.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "io/text/number_text.hpp"
#include "io/text/scanner.hpp"

namespace zeropoint::io::text {
namespace {

bool is_comment(std::string_view line) {
  line = trim(line);
  if (line.starts_with('#')) {
    // "#N/A" is a spreadsheet's error, and "#,a,b" heads an index column.
    const char next = line.size() > 1 ? line[1] : ' ';
    return next == ' ' || next == '#' || (next >= 'a' && next <= 'z');
  }
  return line.starts_with("//") || line.starts_with("```");
}

/// Nothing but delimiters, or the rule under the header of a Markdown table.
bool is_empty_row(std::string_view line) {
  if (trim(line) == R"("")") {
    return false;  // how CSV writes the empty cell of a single column
  }
  const bool has_rule = line.find("---") != std::string_view::npos;
  return line.find_first_not_of(has_rule ? " \t|:-+" : " \t,;|\"") == std::string_view::npos;
}

std::size_t find_unquoted(std::string_view line, char wanted) {
  bool quoted = false;
  for (std::size_t index = 0; index < line.size(); ++index) {
    if (line[index] == '"') {
      quoted = !quoted;
    } else if (!quoted && (line[index] == wanted || (wanted == ' ' && line[index] == '\t'))) {
      return index;
    }
  }
  return std::string_view::npos;
}

std::optional<char> delimiter_of(std::string_view line) {
  line = trim(line);
  const bool tabs_only_align = line.find(",\t") != std::string_view::npos;
  // The comma is last, since beside any other it may be a decimal mark.
  for (const char candidate : {';', '|', '\t', ','}) {
    if (find_unquoted(line, candidate) != std::string_view::npos &&
        (candidate != '\t' || !tabs_only_align)) {
      return candidate;
    }
  }
  return std::nullopt;
}

/// Asks the last line and lines of numbers, since a title may hold any punctuation.
char find_delimiter(const std::vector<Row>& rows) {
  if (const auto delimiter = delimiter_of(rows.back().text)) {
    return *delimiter;
  }
  for (const Row& row : rows) {
    const auto delimiter = delimiter_of(row.text);
    if (delimiter && starts_like_number(trim(row.text))) {
      return *delimiter;
    }
  }
  // A tab at either end of a line is all that shows an empty cell there.
  const bool ends_with_tab = std::any_of(rows.begin(), rows.end(), [](const Row& row) {
    return row.text.ends_with('\t') && !contains(trim(row.text), ' ');
  });
  return ends_with_tab ? '\t' : ' ';
}

std::vector<std::string_view> split_cells(std::string_view line, char delimiter) {
  std::vector<std::string_view> cells;
  while (true) {
    const std::size_t end = find_unquoted(line, delimiter);
    const std::string_view cell = trim(line.substr(0, end));
    if (!cell.empty() || delimiter != ' ') {
      cells.push_back(trim(unquote(cell)));
    }
    if (end == std::string_view::npos) {
      return cells;
    }
    line.remove_prefix(end + 1);
  }
}

/// Drops the columns left and right of the table that are empty in every row.
void drop_empty_margins(Table& table) {
  std::size_t first = std::numeric_limits<std::size_t>::max();
  std::size_t end = 0;
  for (const Row& row : table.rows) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (!row.cells[column].empty()) {
        first = std::min(first, column);
        end = std::max(end, column + 1);
      }
    }
  }
  // In a lone ",5" the comma may be a decimal mark, or a value may be missing.
  if (end == 0 || (table.rows.size() == 1 && table.delimiter == ',')) {
    first = 0;
  }
  bool dropped = first > 0;
  for (Row& row : table.rows) {
    if (end > 0 && row.cells.size() > end) {
      row.cells.resize(end);
      dropped = true;
    }
    const auto margin = static_cast<std::ptrdiff_t>(std::min(first, row.cells.size() - 1));
    row.cells.erase(row.cells.begin(), row.cells.begin() + margin);
  }
  if (dropped && table.delimiter != '|') {
    table.notes.emplace_back("Skipped the empty columns beside the table.");
  }
}

/// Counts skipped lines of one kind, to report them in one note.
struct SkippedLines {
  std::size_t count = 0;
  std::size_t first = 0;

  void add(std::size_t line) {
    first = count == 0 ? line : first;
    ++count;
  }

  void report(std::string_view kind, std::vector<std::string>& notes) const {
    if (count > 0) {
      notes.push_back("Skipped " + count_of(count, kind) + (count == 1 ? "" : ", the first") +
                      " on line " + std::to_string(first) + ".");
    }
  }
};

}  // namespace

Table split_table(const Source& source) {
  std::vector<std::string_view> lines = split_lines(source.text());
  while (!lines.empty() && trim(lines.back()).empty()) {
    lines.pop_back();
  }
  Table table;
  std::optional<char> stated_delimiter;
  SkippedLines comments;
  SkippedLines empty_rows;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    if (index == 0 && line.size() == 5 && line.starts_with("sep=")) {  // Excel's convention
      stated_delimiter = line.back();
    } else if (is_comment(line)) {
      comments.add(index + 1);
    } else if (is_empty_row(line)) {
      empty_rows.add(index + 1);
    } else {
      table.rows.push_back({.text = line, .cells = {}});
    }
  }
  if (table.rows.empty()) {
    return table;
  }
  comments.report("comment", table.notes);
  empty_rows.report("empty row", table.notes);
  table.delimiter = stated_delimiter ? *stated_delimiter : find_delimiter(table.rows);
  for (Row& row : table.rows) {
    row.cells = split_cells(row.text, table.delimiter);
  }
  drop_empty_margins(table);
  return table;
}

}  // namespace zeropoint::io::text
