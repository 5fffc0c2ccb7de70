#pragma once

#include <optional>
#include <zeropoint/model.hpp>

#include "long_calls.hpp"

namespace zeropoint::python {

/// The description never changes, and is read without a turn.
struct ModelHandle {
  /// The bytes objects that the model reads from. They come first, so that they go last.
  nb::list files;
  std::optional<Model> opened;
  Turns turns;
  std::vector<Change> changes;
  /// The description as a dataclass, once it has been asked for.
  nb::object described;
  /// What the package assumed before the reader got the bytes.
  std::vector<std::string> notes;

  Model& model() { return *opened; }  // NOLINT(bugprone-unchecked-optional-access): set on opening
};

using ModelClass = nb::class_<ModelHandle>;

void define_layer_runs(nb::module_& module, ModelClass& model);
void define_sessions(nb::module_& module, ModelClass& model);
void define_campaigns(nb::module_& module, ModelClass& model);

/// One tensor, or a list or a dict of them, as a model's inputs or else as a dump.
std::vector<AnyTensor> tensors_from(nb::handle given, bool are_inputs = true);

/// Runs `produce` in the model's turn, and sends what it writes to a path, a function or an open
/// file. Without any, it gives the bytes, and else None.
nb::object write_to(ModelHandle& handle, nb::handle to,
                    const std::function<void(Context&, const Sink&)>& produce);

/// The path that `to` is, if it is one.
std::optional<std::string> path_from(nb::handle to);

}  // namespace zeropoint::python
