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
#include "runtime/program.hpp"

namespace zeropoint {

struct Model::State {
  /// The position of a tensor that can be read.
  std::size_t readable(std::string_view name) const;

  /// The storage of a tensor, with the changes so far.
  std::string_view storage_of(std::size_t tensor) const;

  /// `new_bits` is given the element's bits and its type.
  Change change(
      std::string_view name, const Index& index,
      const std::function<std::uint64_t(std::uint64_t, const io::ElementTraits&)>& new_bits);

  FileBytes file;
  OpenOptions options;
  io::Contents contents;
  model::NameIndex tensors;
  model::NameIndex layers;
  io::ChangedStorages changed;
};

const Model::State& state_of(const Model& model);

/// Opens what a model has saved, with the same data files. `file` must outlive the result.
Model open_again(const Model& model, std::string_view file);

/// The model's graph with its constants, as a session would run it.
std::shared_ptr<const runtime::Program> program_of(const Model& model,
                                                   const SessionOptions& options);

}  // namespace zeropoint
