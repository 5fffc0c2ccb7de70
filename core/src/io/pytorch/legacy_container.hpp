#pragma once

// What torch.save wrote before it took to ZIP: five pickles in a row, and then the storages.

#include <cstddef>
#include <map>
#include <string_view>

#include "io/file.hpp"
#include "io/pytorch/pickle.hpp"

namespace zeropoint::io::pytorch {

bool is_legacy(std::string_view file);

/// The tar archive that came before it.
bool is_tar_checkpoint(std::string_view file);

/// The rest of the file, from the pickle of the saved object on.
std::string_view skip_legacy_header(std::string_view file);

/// Adds the storages that follow that pickle, and returns their numbers by key.
std::map<std::string_view, std::size_t> add_legacy_storages(std::string_view file,
                                                            const Pickle& pickle,
                                                            PlainContainer& container);

}  // namespace zeropoint::io::pytorch
