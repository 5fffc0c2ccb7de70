#include "io/external_data.hpp"

#include <system_error>
#include <zeropoint/error.hpp>

#include "io/files.hpp"

namespace zeropoint::cli {

namespace fs = std::filesystem;

std::vector<std::string> carry_external_data(const std::vector<std::string>& names,
                                             const fs::path& input, const fs::path& output) {
  std::vector<std::string> notes;
  std::error_code ignored;
  for (const std::string& name : names) {
    const fs::path source = input.parent_path() / name;
    const fs::path target = output.parent_path() / name;
    if (fs::equivalent(source, output, ignored) || target == output) {
      throw Error("cannot save the model as \"" + output.string() + "\": that is its data file");
    }
    if (fs::equivalent(source, target, ignored)) {
      continue;
    }
    // The name comes from the model, so it may make neither a folder nor a hidden file.
    const bool is_plain = fs::path(name).filename() == name && !name.starts_with('.');
    if (is_plain && fs::is_regular_file(source, ignored) &&
        !fs::exists(fs::symlink_status(target, ignored))) {
      copy_file_whole(source, target);
      notes.push_back("Copied the model's data file, \"" + name + "\", beside the saved model.");
    } else {
      notes.push_back("The saved model needs the original's data file, \"" + name +
                      "\", beside it.");
    }
  }
  return notes;
}

}  // namespace zeropoint::cli
