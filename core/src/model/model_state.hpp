#pragma once

// A *model* is an open file: what its reader found, and the *changes* made to its storages since.
// Tensors are decoded on demand. run/ runs one layer, audit/ infers the engine that the model was
// quantized for, and export/ writes its integers for other tools.

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <zeropoint/model.hpp>

#include "io/reader.hpp"
#include "model/names.hpp"

namespace zeropoint {

struct Model::State {
  /// The position of a tensor that can be read.
  std::size_t readable(std::string_view name) const;

  /// The storage of a tensor, with the changes so far.
  std::string_view storage_of(std::size_t tensor) const;

  Change change(std::string_view name, const Index& index,
                const std::function<std::int32_t(std::int32_t, DType)>& new_code);

  FileBytes file;
  OpenOptions options;
  io::Contents contents;
  model::NameIndex tensors;
  model::NameIndex layers;
  io::ChangedStorages changed;
};

}  // namespace zeropoint
