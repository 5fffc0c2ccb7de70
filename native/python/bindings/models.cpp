// Opens a model, and reads, changes, audits and saves its tensors.

#include "model_handle.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

std::string tensor_name(nb::handle name) {
  return value_from<std::string>(name, "the tensor's name");
}

const ModelTensor& tensor_named(ModelHandle& self, nb::handle name) {
  return self.model().tensor(tensor_name(name));
}

FileBytes kept_by(ModelHandle& handle, const nb::bytes& content) {
  handle.files.append(content);
  return {{content.c_str(), content.size()}};
}

ModelHandle* open_bytes(const nb::bytes& content, nb::handle read_external, nb::handle notes,
                        nb::handle on_progress, nb::handle packing) {
  auto handle = std::make_unique<ModelHandle>();
  read(notes, "notes", handle->notes);
  const FileBytes file = kept_by(*handle, content);
  // The model may call either long after this.
  handle->files.append(read_external);
  handle->files.append(on_progress);
  const OpenOptions options = {.open_external =
                                   [read_external, &self = *handle](std::string_view name) {
                                     const nb::gil_scoped_acquire gil;
                                     const nb::object found = read_external(text_to_python(name));
                                     if (!nb::isinstance<nb::bytes>(found)) {
                                       throw Error(value_from<std::string>(found, "the reason"));
                                     }
                                     return kept_by(self, nb::borrow<nb::bytes>(found));
                                   },
                               .on_progress = progress_from(on_progress),
                               .packing = Options(packing).only<PackingOptions>()};
  handle->opened = without_gil([&] { return open_model(file, options); });
  return handle.release();
}

nb::object description_of(ModelHandle& self) {
  if (!self.described.is_valid()) {
    ModelDescription description = self.model().description();
    description.notes.insert(description.notes.begin(), self.notes.begin(), self.notes.end());
    self.described =
        from_package("_records", "with_tensor_names")(to_python(std::move(description)));
  }
  return self.described;
}

nb::object layer_named(ModelHandle& self, nb::handle name) {
  const Model& model = self.model();
  const ModelLayer& layer = model.layer(value_from<std::string>(name, "the layer's name"));
  return description_of(self).attr("layers")[&layer - model.description().layers.data()];
}

nb::object described_tensor(ModelHandle& self, nb::handle name) {
  return to_python(tensor_named(self, name));
}

nb::object params_of(ModelHandle& self, nb::handle name) {
  return to_python(tensor_named(self, name).params);
}

std::size_t group_in_model(ModelHandle& self, nb::handle name, nb::handle index) {
  const ModelTensor& tensor = tensor_named(self, name);
  const std::size_t flat = position_from(index, tensor.shape);
  return tensor.params ? tensor.params->group_of(tensor.shape, flat) : 0;
}

Quantized codes_in_model(ModelHandle& self, nb::handle given) {
  const std::string name = tensor_name(given);
  Quantized tensor(self.turns.take([&] { return self.model().codes(name); }));
  tensor.make_read_only();
  return tensor;
}

nb::object values_in_model(ModelHandle& self, nb::handle given) {
  const std::string name = tensor_name(given);
  return to_python(self.turns.take([&] { return self.model().values(name); }));
}

nb::object unpack_in_model(ModelHandle& self, nb::handle given) {
  const std::string name = tensor_name(given);
  return to_python(self.turns.take([&] { return self.model().unpack(name); }));
}

nb::object decoding_in_model(ModelHandle& self, nb::handle name, nb::handle index) {
  const ModelTensor& tensor = tensor_named(self, name);
  const Index at = unflatten_index(tensor.shape, position_from(index, tensor.shape));
  return to_python(self.turns.take([&] { return self.model().explain_decode(tensor.name, at); }));
}

nb::object elements_of(ModelHandle& self, nb::handle given, nb::handle first, nb::handle count) {
  const std::string name = tensor_name(given);
  const auto start = value_from<std::size_t>(first, "first");
  const auto most = value_from<std::size_t>(count, "count");
  return array_of(self.turns.take([&] { return self.model().elements(name, start, most); }));
}

template <auto Method, class Number>
nb::object change_code(ModelHandle& self, nb::handle name, nb::handle index, Number number) {
  const ModelTensor& tensor = tensor_named(self, name);
  const Index at = unflatten_index(tensor.shape, position_from(index, tensor.shape));
  return to_python(self.turns.take(
      [&] { return self.changes.emplace_back((self.model().*Method)(tensor.name, at, number)); }));
}

nb::object set_model_code(ModelHandle& self, nb::handle name, nb::handle index, nb::handle code) {
  return change_code<&Model::set_code>(self, name, index, value_from<std::int64_t>(code, "code"));
}

nb::object set_model_value(ModelHandle& self, nb::handle name, nb::handle index, nb::handle value) {
  return change_code<&Model::set_value>(self, name, index, value_from<double>(value, "value"));
}

nb::object flip_model_bit(ModelHandle& self, nb::handle name, nb::handle index, nb::handle bit) {
  return change_code<&Model::flip_bit>(self, name, index, value_from<int>(bit, "bit"));
}

nb::object audit_model(ModelHandle& self, Optional on_progress) {
  const auto progress = progress_from(on_progress);
  return to_python(self.turns.take([&] { return audit(self.model(), progress); }));
}

nb::object save_model(ModelHandle& self, Optional to) {
  if (path_from(to)) {
    const nb::object names = description_of(self).attr("external_files");
    warn(value_from<std::string>(from_package("_models", "check_data_files")(names, to), "text"));
  }
  return write_to(self, to,
                  [&](Context& /*context*/, const Sink& write) { self.model().save(write); });
}

}  // namespace

std::optional<std::string> path_from(nb::handle to) {
  if (!nb::isinstance<nb::str>(to) && !nb::hasattr(to, "__fspath__")) {
    return std::nullopt;
  }
  const nb::bytes path(nb::module_::import_("os").attr("fsencode")(to));
  if (std::string_view(path.c_str()).size() != path.size()) {
    refuse(to, "the path", "free of null characters");
  }
  return path.c_str();
}

nb::object write_to(ModelHandle& handle, nb::handle to,
                    const std::function<void(Context&, const Sink&)>& produce) {
  const auto produce_into = [&](Context& context, const Sink& write) {
    produce(context, [&](std::string_view piece) {
      Interruption::poll();
      write(piece);
    });
  };
  if (const std::optional<std::string> path = path_from(to)) {
    handle.turns.take([&](Context& context) {
      write_file(*path, [&](const Sink& write) { produce_into(context, write); });
    });
    return nb::none();
  }
  const nb::object function = nb::getattr(to, "write", to);
  if (is_set(to) && PyCallable_Check(function.ptr()) == 0) {
    refuse(to, "to", "a path, an open file or a function");
  }
  constexpr std::size_t kLeastPiece = std::size_t{1} << 20U;
  const bool is_in_pieces = is_set(to);
  std::string waiting;
  const auto flush = [&] {
    const nb::gil_scoped_acquire gil;
    function(nb::bytes(waiting.data(), waiting.size()));
    waiting.clear();
  };
  handle.turns.take([&](Context& context) {
    produce_into(context, [&](std::string_view piece) {
      waiting += piece;
      if (is_in_pieces && waiting.size() >= kLeastPiece) {
        flush();
      }
    });
  });
  if (!is_in_pieces) {
    return nb::bytes(waiting.data(), waiting.size());
  }
  flush();
  return nb::none();
}

void define_models(nb::module_& module) {
  ModelClass model(module, "Model",
                   "An open model. A tensor goes by its name in the file, or as 'LAYER.weight' or "
                   "'LAYER.bias'. None means that the file does not record it.");
  define(module,
         "open_bytes(content: bytes, read_external: Callable[[str], bytes | str], "
         "notes: list[str], on_progress: Progress | None, packing: PackingOptions) -> Model",
         "`read_external` gives a data file's content, or else the reason why it cannot.",
         open_bytes);
  define_rows<ModelDescription>(model, [](ModelHandle& self, auto row) {
    return nb::getattr(description_of(self), row.name);
  });
  define_property(
      model, "like", "str", [](ModelHandle& self) { return to_python(rule_of(self.model()).name); },
      "The rule that layers run under, unless another is asked for.");
  define_property(
      model, "changes", "list[Change]",
      [](ModelHandle& self) { return to_python(self.turns.take([&] { return self.changes; })); },
      "The edits so far, in order.");
  define_property(
      model, "original_bytes", "bytes", [](ModelHandle& self) { return nb::object(self.files[0]); },
      "The file as it was opened, without the edits.");
  define(model, "layer(self, name: str) -> ModelLayer",
         "One of `layers`. The error for any other name suggests some.", layer_named);
  define(model, "tensor(self, name: str) -> ModelTensor", "One of `tensors`.", described_tensor);
  define(model, "params(self, tensor: str) -> Params | None",
         "The parameters of a quantized tensor; None for any other.", params_of);
  define(model, "group_of(self, tensor: str, index: Index) -> int",
         "The channel or block of one element: the position of its scale.", group_in_model);
  define(model, "codes(self, tensor: str) -> QuantizedTensor",
         "A read-only copy of a tensor's integers; `set_code` changes the model's own. Without a "
         "scale in "
         "the file, it is 1.",
         codes_in_model);
  define(model, "values(self, tensor: str) -> NDArray[numpy.float32]",
         "A tensor as float32, dequantized as its framework does if it has a scale.",
         values_in_model);
  define(model, "unpack(self, tensor: str) -> UnpackedTensor",
         "A copy of the codes and scales of a tensor that has a `packing`.", unpack_in_model);
  define(model, "explain_decode(self, tensor: str, index: Index) -> Decoding",
         "One value of such a tensor: where its bits lie, and how they combine.",
         decoding_in_model);
  define(model, "elements(self, tensor: str, first: int, count: int) -> NDArray[numpy.float64]",
         "Up to `count` elements as they are stored, codes or floats, from a flat position on.",
         elements_of);
  define(model, "set_code(self, tensor: str, index: Index, code: int) -> Change",
         "Changes one integer in memory. Later sessions, `save` and `write_back` have it.",
         set_model_code);
  define(model, "flip_bit(self, tensor: str, index: Index, bit: int) -> Change",
         "The same for one bit of an element of any type. Bit 0 is the lowest.", flip_model_bit);
  define(model, "set_value(self, tensor: str, index: Index, value: float) -> Change",
         "The same for an element of float32 or float64.", set_model_value);
  define(model, "audit(self, on_progress: Progress | None = None) -> Audit",
         "What the model was made for, and where it is safe to run. It reads every weight.",
         audit_model);
  define(model, "save(self, to: Destination | None = None) -> Any",
         "Writes the file in its own format, with the changes and nothing else changed. Without "
         "`to`, it gives the bytes.",
         save_model);
  define_layer_runs(module, model);
  define_sessions(module, model);
  define_campaigns(module, model);
}

}  // namespace zeropoint::python
