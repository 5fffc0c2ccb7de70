// What joins a model file to the runtime: its session, its tensors as constants, and dumps.

#include <algorithm>
#include <zeropoint/model.hpp>

#include "base/buffer.hpp"
#include "base/message.hpp"
#include "model/chain.hpp"
#include "model/export/names.hpp"
#include "model/export/writers.hpp"
#include "model/model_state.hpp"

namespace zeropoint {

AnyTensor Model::stored(std::string_view name) const {
  const ModelTensor& described = tensor(name);
  const std::size_t position = state_->readable(name);
  if (state_->contents.has_scales_of_its_own(position)) {
    fail("the tensor \"", name, "\" is ", described.dtype, ", which is decoded here but not run");
  }
  if (described.packing) {
    return {.shape = described.shape, .elements = values(name).values, .name = described.name};
  }
  const io::ElementTraits& traits = io::traits_of(state_->contents.placements[position].type);
  const std::string_view held_as = traits.dtype ? name_of(storage_of(*traits.dtype)) : traits.name;
  AnyTensor result;
  if (const std::optional<ValueType> type = value_type_named(held_as)) {
    const std::string elements = bytes(name);
    result = zeros_of(*type, described.shape);
    // Every target that the kernels support is little-endian.
    std::copy(elements.begin(), elements.end(), static_cast<char*>(buffer_of(result).data));
  } else if (traits.kind == 'f') {
    result = {described.shape, values(name).values};
  } else {
    fail("the tensor \"", name, "\" is ", described.dtype, ", which is not supported");
  }
  result.params = described.params;
  result.name = described.name;
  return result;
}

Graph Model::graph_as_run(const SessionOptions& options) const {
  const ModelDescription& model = description();
  if (model.graph && !options.order.empty()) {
    fail("an order is for a file with no graph, and this ", model.format, " file has one");
  }
  return model.graph ? fuse_conversions(*model.graph) : model::chain_of(*this, options.order);
}

Session Model::session(const SessionOptions& options) const {
  check_described();
  return {graph_as_run(options),
          [&](std::size_t position) { return stored(description().tensors[position].name); },
          options};
}

std::shared_ptr<const runtime::Program> program_of(const Model& model,
                                                   const SessionOptions& options) {
  model.check_described();
  return std::make_shared<runtime::Program>(
      model.graph_as_run(options),
      [&](std::size_t position) {
        return model.stored(model.description().tensors[position].name);
      },
      options.until);
}

std::vector<AnyTensor> read_dump(const Model& archive) {
  std::vector<AnyTensor> tensors;
  for (const ModelTensor& tensor : archive.description().tensors) {
    AnyTensor& read = tensors.emplace_back(archive.stored(tensor.name));
    // A file states its type, so its doubles are real values however whole they are.
    if (buffer_of(read).type == ValueType::float64) {
      read.elements = archive.values(tensor.name).values;
    }
  }
  return tensors;
}

void write_dump(std::span<const AnyTensor> tensors, const Sink& write) {
  model::exports::Groups groups;
  for (const AnyTensor& tensor : tensors) {
    const auto bytes = [&tensor] {
      const Buffer buffer = buffer_of(tensor);
      const auto* const first = static_cast<const char*>(buffer.data);
      return std::string(first, first + tensor.size() * size_of(buffer.type));
    };
    check_size(tensor.size(), tensor.shape, tensor.name);
    groups.push_back({.name = tensor.name,
                      .arrays = {{"", model::exports::element_type_of(tensor.dtype()), tensor.shape,
                                  "", bytes}}});
  }
  std::vector<std::string> renamings;
  model::exports::make_names_fit(groups, ExportFormat::npz, renamings);
  model::exports::write_npz(groups, write);
}

}  // namespace zeropoint
