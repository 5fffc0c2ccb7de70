#include "io/pytorch/script/code_library.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "io/limits.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

constexpr std::size_t max_code_bytes = 20'000'000;

/// The name that follows "class " or "def ".
std::string_view defined_name(std::string_view line) {
  line.remove_prefix(line.find(' ') + 1);
  return line.substr(0, line.find_first_of("(:"));
}

}  // namespace

void CodeLibrary::load(std::string_view package, File& file) {
  if (code_bytes_ > max_code_bytes) {
    return;
  }
  std::string entry = concat("code/", package);
  std::replace(entry.begin(), entry.end(), '.', '/');
  // A file that fails is charged in full, so that there cannot be many of them.
  const std::size_t bytes_before = std::exchange(code_bytes_, max_code_bytes + 1);
  file.code = read_(entry + ".py").value_or("");
  if (bytes_before + file.code.size() > max_code_bytes) {
    fail("the code is longer than ", max_code_bytes, " bytes");
  }
  code_bytes_ = bytes_before + file.code.size();
  file.lines = split_lines(file.code);

  std::string_view type;
  for (std::size_t first = 0, end = 1; first < file.lines.size(); first = end++) {
    const Line& line = file.lines[first];
    if (line.indent == 0) {
      type = line.text.starts_with("class ") ? defined_name(line.text) : "";
    }
    if (line.text.starts_with("def ")) {
      while (end < file.lines.size() && file.lines[end].indent > line.indent) {
        ++end;
      }
      file.definitions[{type.substr(0, max_name_bytes), defined_name(line.text)}] = {
          std::span(file.lines).subspan(first, end - first)};
    }
  }
}

const Function* CodeLibrary::find(std::string_view package, std::string_view type,
                                  std::string_view name) {
  try {
    const auto [file, is_new] = files_.try_emplace(package.substr(0, max_name_bytes));
    if (is_new) {
      load(file->first, file->second);
    }
    const auto found = file->second.definitions.find({type, name});
    if (found == file->second.definitions.end()) {
      return nullptr;
    }
    Definition& definition = found->second;
    if (!definition.lines.empty()) {
      // Emptied first, so that a function that fails is tried once.
      definition.function = parse_function(std::exchange(definition.lines, {}), arena_);
    }
    return definition.function ? &*definition.function : nullptr;
  } catch (const Error& error) {
    if (problem_.empty()) {
      problem_ = concat("in ", quote(name), ", ", error.what());
    }
    return nullptr;
  }
}

}  // namespace zeropoint::io::pytorch::script
