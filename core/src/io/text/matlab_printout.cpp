#include "io/text/matlab_printout.hpp"

#include "io/text/number_text.hpp"
#include "io/text/scanner.hpp"

namespace zeropoint::io::text {
namespace {

/// The first column that "Columns 4 through 6", "Columns 4 and 5:" or "Column 4" announces.
std::optional<std::size_t> first_column_in(std::string_view line) {
  Scanner scanner(line);
  const std::string_view word = scanner.take_token();
  const std::optional<std::size_t> first = try_length(scanner.take_token());
  const bool fits = word == "Column"
                        ? scanner.at_end() || scanner.rest() == ":"
                        : word == "Columns" && is_one_of(scanner.take_token(), {"through", "and"});
  return fits ? first : std::nullopt;
}

/// The "e-03" of "1.0e-03 *".
std::optional<std::string_view> exponent_in(std::string_view line) {
  const std::string_view factor = trim(line.substr(0, line.size() - 1));
  return line.ends_with('*') && factor.starts_with("1.0e") && try_number(factor)
             ? std::optional(factor.substr(3))
             : std::nullopt;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return trim(line);
}

/// The next line that is neither empty nor the "A =" at the top.
std::string_view take_filled_line(std::string_view& text) {
  std::string_view line;
  while (!text.empty() && (line.empty() || line.ends_with('=') || line.starts_with(">>"))) {
    line = take_line(text);
  }
  return line;
}

}  // namespace

std::optional<ParsedTensor> read_matlab_printout(const Source& source) {
  std::string_view rest = source.text();
  std::string_view line = take_filled_line(rest);
  const std::optional<std::string_view> exponent = exponent_in(line);
  // "Column 1" may head a spreadsheet, but MATLAB's first block has several.
  if (!exponent && !(line.starts_with("Columns") && first_column_in(line) == 1U)) {
    return std::nullopt;
  }
  std::vector<std::vector<double>> rows;
  std::size_t row = 0;
  for (line = exponent ? take_line(rest) : line; !line.empty() || !rest.empty();
       line = take_line(rest)) {
    if (const std::optional<std::size_t> first = first_column_in(line)) {
      if (*first != 1 + (rows.empty() ? 0 : rows.back().size())) {
        source.fail(line, "these columns do not follow the last ones; a part may be missing");
      }
      row = 0;
    } else if (!line.empty() && line != ">>") {
      rows.resize(std::max(rows.size(), row + 1));
      for (Scanner scanner(line); !scanner.at_end();) {
        const std::string_view cell = scanner.take_token();
        // Joining the texts rounds once, where multiplying would round twice.
        rows[row].push_back(
            try_number(concat(cell, exponent.value_or(""))).value_or(read_number(source, cell)));
      }
      ++row;
    }
  }
  ParsedTensor parsed{{{rows.size(), rows.empty() ? 0 : rows[0].size()}, {}},
                      {"Read a MATLAB printout, which rounds its values."}};
  for (const std::vector<double>& values : rows) {
    if (values.size() != rows[0].size()) {
      fail("the printout's rows differ in length; a part may be missing");
    }
    parsed.tensor.values.insert(parsed.tensor.values.end(), values.begin(), values.end());
  }
  return parsed;
}

}  // namespace zeropoint::io::text
