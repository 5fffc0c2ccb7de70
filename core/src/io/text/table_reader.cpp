#include "io/text/table_reader.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <zeropoint/error.hpp>

#include "io/text/number_text.hpp"
#include "io/text/split_decimals.hpp"
#include "io/text/stated_dtype.hpp"
#include "io/text/table.hpp"
#include "io/text/table_labels.hpp"

namespace zeropoint::io::text {
namespace {

/// Whether the mark in "1,234" could as well separate thousands.
bool may_group_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) {
    cell.remove_prefix(1);
  }
  const std::size_t position = cell.find(mark);
  return position <= 3 && cell.size() == position + 4 && cell.front() != '0' &&
         is_digits(cell.substr(0, position)) && is_digits(cell.substr(position + 1));
}

/// How the numbers of a table use a point, or a comma.
struct MarkUse {
  std::string_view first;
  bool surely_decimal = false;

  bool seen() const { return !first.empty(); }
};

MarkUse find_use(const Table& table, char mark) {
  MarkUse use;
  for (const Row& row : table.rows) {
    for (const std::string_view cell : row.cells) {
      if (contains(cell, mark) && starts_like_number(cell) && try_number(cell, mark)) {
        use.first = use.seen() ? use.first : cell;
        use.surely_decimal = !may_group_thousands(cell, mark);
      }
      if (use.surely_decimal) {
        return use;
      }
    }
  }
  return use;
}

char find_decimal_mark(const Source& source, const Table& table) {
  const MarkUse point = find_use(table, '.');
  const MarkUse comma = find_use(table, ',');
  if (point.seen() && comma.seen()) {
    source.fail(comma.first, quote(comma.first) + " has a comma but " + quote(point.first) +
                                 " has a point; use one decimal mark and no thousands separators");
  }
  // Semicolons go with decimal commas, and other delimiters with points. The other mark must
  // prove itself.
  const MarkUse& unusual = table.delimiter == ';' ? point : comma;
  if (unusual.seen() && !unusual.surely_decimal) {
    source.fail(unusual.first, quote(unusual.first) +
                                   " is ambiguous: its mark may separate decimals or thousands; "
                                   "add a trailing 0 to a decimal, or remove the separator");
  }
  return comma.seen() ? ',' : '.';
}

double read_cell(const Source& source, const Table& table, const Row& row, std::size_t column,
                 char decimal_mark) {
  const std::string_view cell = row.cells[column];
  if (cell.empty()) {
    source.fail(cell, "this cell is empty; every cell needs a number");
  }
  if (table.delimiter == ',' && column > 0 && has_leading_zero(cell)) {
    source.fail(cell, quote(cell) +
                          " is ambiguous: the comma before it may be part of a number; write "
                          "decimals with a point, and no leading zeros or thousands separators");
  }
  if (table.delimiter == ' ' && column > 0 && has_leading_zero(cell) &&
      is_digits(row.cells[column - 1]) && cell.size() == 3 && row.cells[column - 1].size() < 3) {
    source.fail(cell, quote(cell) +
                          " is ambiguous: the space before it may separate thousands; write "
                          "numbers without leading zeros or thousands separators");
  }
  // In a longer table, "1/2" may be what a spreadsheet made a date of.
  const std::optional<double> fraction = table.rows.size() == 1 ? try_fraction(cell) : std::nullopt;
  return fraction ? *fraction : read_number(source, cell, decimal_mark);
}

/// Whether "1,5" over "2,25" could as well be one column with decimal commas.
bool may_be_one_column(const Table& table) {
  return table.delimiter == ',' &&
         std::all_of(table.rows.begin(), table.rows.end(), [](const Row& row) {
           const std::string_view text = trim(row.text);
           const std::size_t comma = text.find(',');
           const std::size_t start = text.starts_with('-') ? 1 : 0;
           return comma != std::string_view::npos && is_digits(text.substr(start, comma - start)) &&
                  is_digits(text.substr(comma + 1));
         });
}

}  // namespace

ParsedTensor read_table(const Source& source, const ReadOptions& options) {
  Table table = split_table(source);
  if (table.rows.empty()) {
    throw Error("the input holds no numbers; an empty tensor is written []");
  }
  const std::size_t lines = table.rows.size();
  remove_labels(source, table);
  const bool has_header = table.rows.size() < lines;
  const char decimal_mark = find_decimal_mark(source, table);
  if (decimal_mark == ',') {
    table.notes.emplace_back("Read commas as decimal marks.");
  }

  const std::size_t width = table.rows.front().cells.size();
  Tensor<double> tensor;
  TwosComplement twos_complement;
  for (const Row& row : table.rows) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const double value = read_cell(source, table, row, column, decimal_mark);
      tensor.values.push_back(
          twos_complement.read(value, row.cells[column], options.dtype, table.notes));
    }
    if (row.cells.size() != width) {
      source.fail(row.text, "this row has " + count_of(row.cells.size(), "value") +
                                " but the first has " + count_of(width, "value") +
                                "; all rows must have the same length");
    }
  }
  if (table.delimiter == ',' && decimal_mark == '.') {
    const std::string_view text = source.text();
    const auto start = static_cast<std::size_t>(table.rows.front().text.data() - text.data());
    check_split_decimals(source, text.substr(start), table.notes);
  }
  if (table.rows.size() > 1) {
    tensor.shape = {table.rows.size(), width};
    if (!has_header && may_be_one_column(table)) {
      table.notes.emplace_back(
          "Read two columns. If the commas are decimal marks, end each line with a semicolon.");
    }
  } else if (width > 1) {
    tensor.shape = {width};
  }
  return {std::move(tensor), std::move(table.notes)};
}

}  // namespace zeropoint::io::text
