#include "io/text/table_labels.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string>

#include "io/text/number_text.hpp"

namespace zeropoint::io::text {
namespace {

using Rows = std::span<const Row>;
using Cells = std::span<const std::string_view>;

bool is_number(std::string_view cell) { return try_number(cell) || try_number(cell, ','); }

bool marks_missing_value(std::string_view cell) {
  return is_elision(cell) || (cell.starts_with('#') && cell.size() > 1) ||
         is_one_of(to_lower(cell), {"na", "n/a", "<na>", "null", "none", "-", "--", "—", "?"});
}

/// Whether a cell is a number but for a letter that resembles a digit, as in "O.5", or but for a
/// word in front, as in "about 0.5".
bool is_mistyped_number(std::string_view cell) {
  if (const std::size_t space = cell.find(' '); space != std::string_view::npos) {
    const std::string_view rest = cell.substr(space + 1);
    return is_number(rest) && !is_digits(rest);
  }
  std::string mended(cell);
  std::replace_if(mended.begin(), mended.end(), [](char c) { return contains("OolI", c); }, '0');
  return std::any_of(cell.begin(), cell.end(), is_digit) && is_number(mended);
}

bool is_word(std::string_view cell) {
  if (cell.empty() || is_number(cell) || marks_missing_value(cell)) {
    return false;
  }
  if (starts_like_number(cell)) {  // "2024 weights" is a title; "1.2.3" and "5 mV" are not
    return contains(cell, ' ') && std::count_if(cell.begin(), cell.end(), is_letter) > 3;
  }
  const bool has_letter = std::any_of(cell.begin(), cell.end(), is_letter);
  return has_letter || !std::any_of(cell.begin(), cell.end(), is_digit);
}

template <class Predicate>
std::size_t count_cells(const Row& row, Predicate predicate) {
  return static_cast<std::size_t>(std::count_if(row.cells.begin(), row.cells.end(), predicate));
}

bool is_filled(std::string_view cell) { return !cell.empty(); }

/// Whether a row is a title or a header, given a row that is known to hold data.
bool is_heading(const Row& row, const Row& data) {
  const auto first = std::find_if(row.cells.begin(), row.cells.end(), is_filled);
  const std::size_t filled = count_cells(row, is_filled);
  if (first == row.cells.end() || !is_word(*first)) {
    return false;
  }
  const std::size_t numbers = count_cells(row, is_number);
  if (data.cells.size() == 1 && is_mistyped_number(trim(row.text))) {
    return false;
  }
  if (numbers == 0) {
    return count_cells(row, is_mistyped_number) < filled;
  }
  // A title such as "Layer 1 weights" holds a number, but is not as wide as the data.
  const bool labelled_rows = is_word(data.cells.front());
  return !labelled_rows && count_cells(row, is_word) >= numbers && filled != data.cells.size();
}

bool counts_up(Cells cells, std::size_t start) {
  return std::all_of(cells.begin(), cells.end(),
                     [&start](std::string_view cell) { return cell == std::to_string(start++); });
}

bool first_column_counts_up(Rows rows) {
  std::vector<std::string_view> column;
  column.reserve(rows.size());
  for (const Row& row : rows) {
    column.push_back(row.cells.front());
  }
  return counts_up(column, 0) || counts_up(column, 1);
}

/// Whether `header` leaves out the corner above an index, as R and printed data frames do.
bool lacks_corner(const Row& header, Rows data, char delimiter) {
  const bool unlike_title =
      delimiter == ' ' ? header.text.starts_with(' ') : header.cells.size() > 1;
  return unlike_title && header.cells.size() + 1 == data.front().cells.size() &&
         first_column_counts_up(data);
}

/// pandas heads unnamed columns with their numbers: ",0,1,2". R and people count from 1.
bool is_numbered_header(const Row& row, Rows data, char delimiter) {
  const Cells cells = row.cells;
  if (cells.front().empty()) {
    return cells.size() > 1 && (counts_up(cells.subspan(1), 0) || counts_up(cells.subspan(1), 1)) &&
           (first_column_counts_up(data) || is_word(data.front().cells.front()));
  }
  return data.size() > 1 && counts_up(cells, 0) && lacks_corner(row, data, delimiter);
}

bool heads_index(const Row& header, Rows data, char delimiter) {
  if (header.cells.size() != data.front().cells.size()) {
    return lacks_corner(header, data, delimiter);
  }
  const std::string name = to_lower(header.cells.front());
  if (name.empty()) {
    return count_cells(header, is_filled) + 1 == header.cells.size();
  }
  return is_one_of(name, {"index", "idx", "unnamed: 0"}) ||
         (is_one_of(name, {"#", "id", "row", "no", "no.", "nr"}) && first_column_counts_up(data));
}

bool first_column_is_words(Rows data) {
  return std::all_of(data.begin(), data.end(), [](const Row& row) {
    return is_word(row.cells.front()) && !is_mistyped_number(row.cells.front());
  });
}

void refuse_summary_rows(const Source& source, Rows data) {
  for (const Row& row : data) {
    const std::string_view label = row.cells.front();
    if (is_one_of(to_lower(label), {"total", "totals", "sum", "mean", "average"})) {
      source.fail(label, "the row " + quote(label) + " seems to sum up the others; remove it");
    }
  }
}

/// Under one name, "0,5" may be one number as well as two.
void refuse_split_decimals(const Source& source, const Row& header, Rows data) {
  const auto may_be_decimal = [](const Row& row) {
    return row.cells.size() == 2 && try_number(trim(row.text), ',');
  };
  if (header.cells.size() == 1 && std::all_of(data.begin(), data.end(), may_be_decimal)) {
    const std::string_view row = trim(data.front().text);
    source.fail(row, quote(row) + " is ambiguous: under the heading " +
                         quote(header.cells.front()) +
                         " it may be one number or two; write decimals with a point, or name "
                         "both columns");
  }
}

/// The last row is always kept, so that text without any number is reported as such.
std::size_t count_headings(const Table& table) {
  const Rows rows = table.rows;
  std::size_t count = 0;
  for (std::size_t index = 0; index + 1 < rows.size(); ++index) {
    if (is_heading(rows[index], rows.back())) {
      count = index + 1;
    } else if (count_cells(rows[index], is_filled) > 0) {  // an empty cell may follow a title
      break;
    } else if (count == index && count > 0 && contains(trim(rows[index - 1].text), ' ')) {
      // Under a header of one word, it is more likely a value that is missing.
      ++count;
    }
  }
  if (count + 1 < rows.size() &&
      is_numbered_header(rows[count], rows.subspan(count + 1), table.delimiter)) {
    ++count;
  }
  return count;
}

void note_headings(const Source& source, Rows headings, std::vector<std::string>& notes) {
  constexpr std::size_t most_named = 5;
  for (const Row& row : headings.first(std::min(headings.size(), most_named))) {
    notes.push_back("Skipped line " + std::to_string(source.line_of(row.text)) +
                    " as a heading: " + quote(trim(row.text)) + ".");
  }
  if (headings.size() > most_named) {
    notes.push_back("Skipped " + count_of(headings.size() - most_named, "more heading") + ".");
  }
}

/// Numbers that may be labels stay data, but never without a word.
void note_possible_labels(Rows data, bool has_header, std::vector<std::string>& notes) {
  const Cells first_row = data.front().cells;
  if (!has_header && data.size() > 1 && first_row.size() > 2 && counts_up(first_row, 0)) {
    notes.emplace_back("Read the first row as data, though it counts 0, 1, 2 as a header might.");
  }
  const std::size_t fewest_rows = has_header ? 2 : 3;
  if (data.size() >= fewest_rows && first_row.size() > 1 && first_column_counts_up(data)) {
    notes.emplace_back("Read the first column as data, though it counts up as an index might.");
  }
}

}  // namespace

void remove_labels(const Source& source, Table& table) {
  const std::size_t heading_count = count_headings(table);
  const Rows headings = Rows(table.rows).first(heading_count);
  const Rows data = Rows(table.rows).subspan(heading_count);
  note_headings(source, headings, table.notes);

  const bool has_header = !headings.empty();
  if (has_header) {
    refuse_split_decimals(source, headings.back(), data);
  }
  const bool several_columns =
      std::all_of(data.begin(), data.end(), [](const Row& row) { return row.cells.size() > 1; });
  const bool has_index = (has_header && heads_index(headings.back(), data, table.delimiter)) ||
                         ((has_header || data.size() > 1) && first_column_is_words(data));
  const bool drops_index = several_columns && has_index;
  if (drops_index) {
    refuse_summary_rows(source, data);
    table.notes.push_back("Skipped the first column, which starts with " +
                          quote(data.front().cells.front()) + ", as an index.");
  } else {
    note_possible_labels(data, has_header, table.notes);
  }

  table.rows.erase(table.rows.begin(),
                   table.rows.begin() + static_cast<std::ptrdiff_t>(heading_count));
  if (drops_index) {
    for (Row& row : table.rows) {
      row.cells.erase(row.cells.begin());
    }
  }
}

}  // namespace zeropoint::io::text
