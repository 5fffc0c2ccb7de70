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

/// Whether a line is empty, or the "A =" at the top.
bool precedes_values(std::string_view line) {
  line = trim(line);
  return line.empty() || line.ends_with('=') || line.starts_with(">>");
}

}  // namespace

std::optional<ParsedTensor> read_matlab_printout(const Source& source) {
  // Most text is no printout, which its start shows.
  constexpr std::size_t kLongestStart = 4096;
  const std::vector<std::string_view> start = split_lines(source.text().substr(0, kLongestStart));
  const auto filled = std::find_if_not(start.begin(), start.end(), precedes_values);
  const std::string_view top = filled == start.end() ? "" : trim(*filled);
  const std::optional<std::string_view> exponent = exponent_in(top);
  // "Column 1" may head a spreadsheet, but MATLAB's first block has several.
  if (!exponent && !(top.starts_with("Columns") && first_column_in(top) == 1U)) {
    return std::nullopt;
  }
  const std::vector<std::string_view> lines = split_lines(source.text());
  std::vector<std::vector<double>> rows;
  std::size_t row = 0;
  for (auto each = lines.begin() + (filled - start.begin()) + (exponent ? 1 : 0);
       each != lines.end(); ++each) {
    const std::string_view line = trim(*each);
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
