#pragma once

#include <memory>
#include <string_view>

#include "io/reader.hpp"
#include "io/zip/zip_archive.hpp"

namespace zeropoint::io::pytorch {

/// Reads what torch.export.save writes. `folder` is the archive's one folder, with its slash.
Contents open_export_archive(std::unique_ptr<zip::ZipArchive> archive, std::string_view folder,
                             const OpenOptions& options);

}  // namespace zeropoint::io::pytorch
