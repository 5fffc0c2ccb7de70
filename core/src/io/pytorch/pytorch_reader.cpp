#include <memory>
#include <utility>

#include "base/message.hpp"
#include "graph/wiring.hpp"
#include "io/pytorch/engine_clues.hpp"
#include "io/pytorch/export_archive.hpp"
#include "io/pytorch/graph_layers.hpp"
#include "io/pytorch/legacy_container.hpp"
#include "io/pytorch/module_layers.hpp"
#include "io/pytorch/object_walk.hpp"
#include "io/pytorch/script/script_walk.hpp"
#include "io/reader.hpp"
#include "io/strings.hpp"
#include "io/zip/zip_archive.hpp"

namespace zeropoint::io::pytorch {
namespace {

/// The one folder of the archive, with its slash, if it holds this entry.
std::optional<std::string_view> folder_with(const std::vector<zip::ZipEntry>& entries,
                                            std::string_view name) {
  for (const zip::ZipEntry& entry : entries) {
    const std::size_t start = entry.name.find('/') + 1;
    if (start > 0 && entry.name.substr(start) == name) {
      return entry.name.substr(0, start);
    }
  }
  return std::nullopt;
}

/// Why this is an archive of PyTorch's that cannot be read. Empty if it is none of those.
std::string_view other_archive(const std::vector<zip::ZipEntry>& entries) {
  if (std::any_of(entries.begin(), entries.end(), [](const zip::ZipEntry& entry) {
        return entry.name == "serialized_exported_program.json";
      })) {
    return "this torch.export archive is from before PyTorch 2.9: load it with torch.export.load "
           "and save it again";
  }
  if (folder_with(entries, ".data/extern_modules")) {
    return "this is a torch.package archive, which is not supported: save the model's "
           "state_dict() with torch.save";
  }
  return "";
}

/// The steps that both containers share.
class Reading {
 public:
  Reading(std::string_view file, std::unique_ptr<Container> container, const OpenOptions& options)
      : options_(options),
        tensors_(contents_, file.size()),
        catalogue_(tensors_, modules_, options),
        walk_(tensors_, catalogue_) {
    contents_.container = std::move(container);
  }

  void read_object(const Pickle& pickle, const FindStorage& find) {
    tensors_.use_storages(pickle, find);
    catalogue_.expect_storages(pickle);
    walk_.visit(pickle.root(), "");
  }

  /// Freezing drops the names of modules, so a constant goes by the name that the code gives it.
  void read_constants(const Pickle& pickle, const FindStorage& find) {
    tensors_.use_storages(pickle, find);
    catalogue_.expect_storages(pickle);
    for (std::size_t index = 0; index < pickle.root().items.size(); ++index) {
      walk_.visit(pickle.root()[index], concat("c", index));
    }
  }

  Contents finish(std::string_view format, const std::optional<script::Script>& script = {}) {
    ModelDescription& description = contents_.description;
    description.format = format;
    description.framework = "pytorch";
    for (std::string& note : walk_.notes()) {
      description.notes.push_back(std::move(note));
    }
    ModuleLayers layers = layers_of_modules(modules_, tensors_, contents_);
    if (script) {
      script::follow_code(*script, modules_, tensors_, layers, contents_);
    }
    if (contents_.graph && contents_.graph->framework == decomposed_framework) {
      // The modules that it never calls are those whose float weights PT2E has left behind.
      add_layers_of_graph(*contents_.graph, contents_);
      return std::move(contents_);
    }
    for (auto& entry : layers) {
      description.layers.push_back(std::move(entry.second));
    }
    settle_activation_dtypes(description.layers);
    add_engine_clues(contents_, tensors_);
    packings::read_packings(contents_, options_, modules_.subclasses);
    add_layers_by_name(contents_);
    mark_unconverted_layers(contents_);
    return std::move(contents_);
  }

 private:
  const OpenOptions& options_;
  Contents contents_;
  Modules modules_;
  TensorReader tensors_;
  Catalogue catalogue_;
  ObjectWalk walk_;
};

Contents open_legacy(std::string_view file, const OpenOptions& options) {
  const Pickle pickle(skip_legacy_header(file), "the pickle");
  auto container = std::make_unique<PlainContainer>(file);
  const auto storages = add_legacy_storages(file, pickle, *container);
  Reading reading(file, std::move(container), options);
  reading.read_object(pickle, [&](std::string_view key) -> std::optional<StorageLocation> {
    const auto found = storages.find(key);
    return found == storages.end() ? std::nullopt : std::optional(StorageLocation{found->second});
  });
  return reading.finish("pytorch-legacy");
}

Contents open_archive(std::string_view file, const OpenOptions& options) {
  auto container = std::make_unique<zip::ZipArchive>(file, options);
  zip::ZipArchive& archive = *container;
  if (const std::optional<std::string_view> exported =
          folder_with(archive.entries(), "archive_format")) {
    return open_export_archive(std::move(container), *exported, options);
  }
  const std::optional<std::string_view> folder = folder_with(archive.entries(), "data.pkl");
  if (!folder) {
    fail(other_archive(archive.entries()));
  }
  const auto find = [&](std::string_view name) { return archive.find(concat(*folder, name)); };
  const auto read = [&](std::string_view name) -> std::optional<std::string> {
    const std::optional<std::size_t> entry = find(name);
    return entry ? std::optional(archive.read_metadata(*entry)) : std::nullopt;
  };
  const std::string byte_order = read("byteorder").value_or("little");
  if (byte_order != "little" && byte_order != "big") {
    fail("the byte order ", quote(byte_order), " is neither \"little\" nor \"big\"");
  }
  const auto storages_in = [&](std::string_view subfolder) -> FindStorage {
    return [&, subfolder](std::string_view key) -> std::optional<StorageLocation> {
      const std::optional<std::size_t> entry = find(concat(subfolder, key));
      if (!entry) {
        return std::nullopt;
      }
      return StorageLocation{*entry, archive.entries()[*entry].method.value != 0,
                             byte_order == "big"};
    };
  };

  Reading reading(file, std::move(container), options);
  const std::string data_bytes = read("data.pkl").value_or("");
  const Pickle data(data_bytes, "data.pkl");
  reading.read_object(data, storages_in("data/"));
  const std::optional<std::string> constant_bytes = read("constants.pkl");
  if (!constant_bytes) {
    return reading.finish("pytorch");
  }
  const Pickle constants(*constant_bytes, "constants.pkl");
  reading.read_constants(constants, storages_in("constants/"));
  return reading.finish("torchscript", script::Script{data.root(), constants.root(), read});
}

bool recognises(std::string_view file) {
  if (!zip::is_zip(file)) {
    return is_legacy(file) || is_tar_checkpoint(file);
  }
  const std::vector<zip::ZipEntry> entries = zip::read_zip_directory(file).entries;
  return folder_with(entries, "data.pkl") || folder_with(entries, "archive_format") ||
         !other_archive(entries).empty();
}

Contents open(std::string_view file, const OpenOptions& options) {
  if (zip::is_zip(file)) {
    return open_archive(file, options);
  }
  if (!is_legacy(file)) {
    fail(
        "this is the tar format of PyTorch's first releases, which is not supported: load it "
        "with torch.load and save it again");
  }
  return open_legacy(file, options);
}

}  // namespace

Reader reader() { return {.recognises = recognises, .open = open}; }

}  // namespace zeropoint::io::pytorch
