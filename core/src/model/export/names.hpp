#pragma once

// Names from a model file may hold anything. These make them fit a format, and keep them apart.

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/model_export.hpp>

#include "model/export/arrays.hpp"

namespace zeropoint::model::exports {

inline constexpr std::string_view json_metadata_key = "_meta";
inline constexpr std::string_view safetensors_metadata_key = "__metadata__";

class UniqueNames {
 public:
  /// `separator` precedes the number that tells a name from an earlier one.
  explicit UniqueNames(char separator) : separator_(separator) {}

  /// Returns `stem`, numbered if need be, such that it is new with each of the suffixes.
  std::string claim(const std::string& stem, const std::vector<std::string>& suffixes);

 private:
  char separator_;
  std::set<std::string> taken_;
  std::map<std::string, std::size_t> last_numbers_;
};

/// Renames the groups whose names the format cannot hold or an earlier group has, with a note.
void make_names_fit(Groups& groups, ExportFormat format, std::vector<std::string>& notes);

/// Quotes more than RFC 4180 asks, since a spreadsheet may split at semicolons or spaces too.
std::string csv_cell(const std::string& name);

/// With an apostrophe in front if a spreadsheet would take it for a formula.
std::string spreadsheet_text(const std::string& name);

/// Lower-case letters and digits, with single underscores between them. It may be empty.
std::string identifier_part(std::string_view name);

/// Printable ASCII on one line, which neither starts nor ends a comment of C or Verilog.
std::string comment_text(std::string_view text);

}  // namespace zeropoint::model::exports
