#include <algorithm>

#include "io/npy/npy_header.hpp"
#include "io/reader.hpp"
#include "io/strings.hpp"
#include "io/zip/zip_archive.hpp"

namespace zeropoint::io::npy {
namespace {

constexpr std::string_view kExtension = ".npy";
/// NumPy itself refuses a header of over 10,000 bytes.
constexpr std::size_t kLongestHeader = 16384;

/// Adds the array whose file starts with `start`.
void add_array(Contents& contents, std::string name, std::string_view start, std::size_t storage) {
  std::string_view data = start;
  const NpyHeader header = take_npy_header(data);
  Placement placement = placement_of(header);
  placement.storage = storage;
  placement.skipped_bytes = start.size() - data.size();
  contents.add_tensor({.name = std::move(name), .shape = header.shape}, std::move(placement));
}

Contents open_npy(std::string_view file, const OpenOptions& /*options*/) {
  auto container = std::make_unique<PlainContainer>(file);
  const std::size_t storage = container->add(file);
  Contents contents;
  contents.description.format = "npy";
  contents.container = std::move(container);
  add_array(contents, "tensor", file, storage);
  return contents;
}

bool is_npz(std::string_view file) {
  if (!zip::is_zip(file)) {
    return false;
  }
  const std::vector<zip::ZipEntry> entries = zip::read_zip_directory(file).entries;
  const auto any_ends_with = [&](std::string_view ending) {
    return std::any_of(entries.begin(), entries.end(),
                       [&](const zip::ZipEntry& entry) { return entry.name.ends_with(ending); });
  };
  return entries.empty() || (any_ends_with(kExtension) && !any_ends_with("/data.pkl"));
}

Contents open_npz(std::string_view file, const OpenOptions& options) {
  auto container = std::make_unique<zip::ZipArchive>(file, options);
  zip::ZipArchive& archive = *container;
  Contents contents;
  contents.description.format = "npz";
  contents.container = std::move(container);
  std::vector<std::string>& notes = contents.description.notes;
  const std::size_t count = archive.entries().size();
  for (std::size_t entry = 0; entry < count; ++entry) {
    options.on_progress(static_cast<double>(entry) / static_cast<double>(count));
    std::string_view name = archive.entries()[entry].name;
    if (!name.ends_with(kExtension)) {
      notes.push_back("Skipped " + quote(name) + ", which is no array.");
      continue;
    }
    name.remove_suffix(kExtension.size());
    const std::string_view start = archive.start_of(entry, kLongestHeader);
    if (!start.starts_with(npy_magic)) {
      fail("the archive is damaged: the array ", quote(name), " does not start as a .npy file");
    }
    try {
      add_array(contents, std::string(name), start, entry);
    } catch (const UnsupportedNpyType& error) {
      notes.push_back(concat("Skipped ", quote(name), ": ", error.what(), "."));
    }
  }
  add_layers_by_name(contents);
  return contents;
}

}  // namespace

Reader array_reader() {
  return {[](std::string_view file) { return file.starts_with(npy_magic); }, open_npy};
}

Reader archive_reader() { return {is_npz, open_npz}; }

}  // namespace zeropoint::io::npy
