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

  /// As io::gather_elements, with the changes so far.
  std::string gather(const io::Placement& placement, const Shape& shape, std::size_t first,
                     std::size_t count) const;
  /// The copy of a storage that takes its changes.
  std::string& editable(std::size_t storage);
  /// The other tensors that may have an element at this place of the placement's storage.
  std::vector<std::string> sharers(std::size_t tensor, const io::Placement& placement,
                                   std::uint64_t place) const;

  /// `new_bits` is given the element's bits and its type.
  Change change(
      std::string_view name, const Index& index,
      const std::function<std::uint64_t(std::uint64_t, const io::ElementTraits&)>& new_bits);

  /// Null for a tensor that is not packed.
  const io::PackedTensor* packed(std::size_t tensor) const;
  /// For reading about so many of its values.
  numbers::Parts parts_of(const io::PackedTensor& tensor, std::size_t values) const;
  Change change_packed(
      std::size_t position, const Index& index,
      const std::function<std::uint64_t(const numbers::Element&, std::uint64_t)>& new_bits);

  io::File file;
  OpenOptions options;
  io::Contents contents;
  model::NameIndex tensors;
  model::NameIndex layers;
  io::ChangedStorages changed;
};

const Model::State& state_of(const Model& model);

/// "0x3f80", with digits for `width` bits.
std::string hexadecimal(std::uint64_t bits, unsigned width);

/// Opens what a model has saved, with the same data files. `file` must outlive the result.
Model open_again(const Model& model, std::string_view file);

/// The model's graph with its constants, as a session would run it.
std::shared_ptr<const runtime::Program> program_of(const Model& model,
                                                   const SessionOptions& options);

}  // namespace zeropoint
