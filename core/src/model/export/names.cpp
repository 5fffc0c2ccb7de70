#include "model/export/names.hpp"

#include <algorithm>

#include "io/strings.hpp"
#include "model/export/json_text.hpp"

namespace zeropoint::model::exports {
namespace {

bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7F; }

/// Slashes stay, as in NumPy's own files, but no name leads out of a folder that it is unzipped to.
/// Even a leading one stays: most ONNX layers' names have it, and unzipping strips it.
std::string archive_name(std::string name) {
  std::replace_if(name.begin(), name.end(), [](char c) { return is_control(c) || c == '\\'; }, '_');
  for (std::size_t at = name.find("../"); at != std::string::npos; at = name.find("../", at)) {
    name.replace(at, 2, "__");
  }
  if (name.ends_with(".npy")) {
    // NumPy would take it for the entry of the array without that ending.
    name[name.size() - 4] = '_';
  }
  return name;
}

std::string fitting_name(const std::string& name, ExportFormat format) {
  switch (format) {
    case ExportFormat::npz: return archive_name(valid_utf8(name));
    case ExportFormat::csv: return spreadsheet_text(valid_utf8(name));
    case ExportFormat::json:
    case ExportFormat::safetensors: return valid_utf8(name);
    default: return name;
  }
}

}  // namespace

std::string csv_cell(const std::string& name) {
  const auto is_plain = [](char c) { return io::is_name_character(c) || io::contains("./", c); };
  if (std::all_of(name.begin(), name.end(), is_plain)) {
    return name;
  }
  std::string cell = "\"";
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    // A terminal would obey these.
    if ((byte < ' ' && !io::contains("\t\n\r", c)) || byte == 0x7F) {
      cell += {'\\', 'x', static_cast<char>('0' + (byte >> 4U)), "0123456789abcdef"[byte & 0xFU]};
    } else {
      cell.append(c == '"' ? 2 : 1, c);
    }
  }
  return cell + '"';
}

std::string spreadsheet_text(const std::string& name) {
  const bool could_be_formula = !name.empty() && io::contains("=+-@\t\r\n ", name.front());
  return could_be_formula ? "'" + name : name;
}

std::string UniqueNames::claim(const std::string& stem, const std::vector<std::string>& suffixes) {
  std::string name = stem;
  const auto is_taken = [&](const std::string& suffix) { return taken_.contains(name + suffix); };
  while (std::any_of(suffixes.begin(), suffixes.end(), is_taken)) {
    std::size_t& number = last_numbers_.try_emplace(stem, 1).first->second;
    name = stem + separator_ + std::to_string(++number);
  }
  for (const std::string& suffix : suffixes) {
    taken_.insert(name + suffix);
  }
  return name;
}

void make_names_fit(Groups& groups, ExportFormat format, std::vector<std::string>& notes) {
  UniqueNames names('#');
  if (format == ExportFormat::json) {
    names.claim(std::string(json_metadata_key), {""});
  } else if (format == ExportFormat::safetensors) {
    names.claim(std::string(safetensors_metadata_key), {""});
  }
  for (Group& group : groups) {
    std::vector<std::string> suffixes;
    suffixes.reserve(group.arrays.size());
    for (const Array& array : group.arrays) {
      suffixes.push_back(array.suffix);
    }
    const std::string fitting = fitting_name(group.name, format);
    const std::string name = names.claim(fitting, suffixes);
    if (name != group.name) {
      notes.push_back(
          concat(json_string(group.name), " is written as ", json_string(name),
                 name == fitting ? ", to be safe in this format" : ", since its name is taken"));
      group.name = name;
    }
  }
}

std::string identifier_part(std::string_view name) {
  std::string part;
  for (const char c : io::to_lower(name)) {
    if (io::is_letter(c) || io::is_digit(c)) {
      part += c;
    } else if (!part.empty() && part.back() != '_') {
      part += '_';
    }
  }
  if (part.ends_with('_')) {
    part.pop_back();
  }
  return part;
}

std::string comment_text(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string safe;
  char previous = ' ';
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool completes_mark = (previous == '*' && c == '/') || (previous == '/' && c == '*') ||
                                (previous == '?' && c == '?');
    if (is_control(c) || byte > 0x7F || c == '\\' || completes_mark) {
      safe += {'\\', 'x', digits[byte >> 4U], digits[byte & 0xFU]};
    } else {
      safe += c;
    }
    previous = c;
  }
  return safe;
}

}  // namespace zeropoint::model::exports
