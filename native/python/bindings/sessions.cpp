// Runs whole models.

#include "model_handle.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

// A recording works with its session's context, so the two take turns together.
struct SessionHandle {
  Session session;
  std::shared_ptr<Turns> turns = std::make_shared<Turns>();
};

struct RecordingHandle {
  Recording recording;
  std::shared_ptr<Turns> turns;
};

/// The arrays say nothing of that, and many callers take them alone.
void warn_unless_exact(const RunResult& result) {
  if (!result.exact) {
    std::string text = "This run is not known to be exact for " + result.like + ".";
    for (const std::string& note : result.notes) {
      text += " " + note;
    }
    warn(text);
  }
}

nb::object graph_as_run(ModelHandle& self, const nb::kwargs& keywords) {
  const auto options = Options(keywords).only<SessionOptions>();
  return to_python(self.turns.take([&] { return self.model().graph_as_run(options); }));
}

SessionHandle make_session(ModelHandle& self, const nb::kwargs& keywords) {
  const auto options = Options(keywords).only<SessionOptions>();
  return {self.turns.take([&] { return self.model().session(options); })};
}

nb::object as_dump(ModelHandle& self) {
  return to_python(self.turns.take([&] { return read_dump(self.model()); }));
}

nb::object run_session(SessionHandle& self, nb::handle given, Optional on_progress) {
  const std::vector<AnyTensor> inputs = tensors_from(given);
  const auto progress = progress_from(on_progress);
  RunResult result = self.turns->take([&] { return self.session.run(inputs, progress); });
  warn_unless_exact(result);
  return from_package("_records", "Outputs")(to_python(std::move(result)));
}

RecordingHandle record(SessionHandle& self, nb::handle given, Optional on_progress) {
  const std::vector<AnyTensor> inputs = tensors_from(given);
  const auto progress = progress_from(on_progress);
  return {self.turns->take([&] { return self.session.record(inputs, progress); }), self.turns};
}

AnyTensor tensor_under(RecordingHandle& self, const std::string& key) {
  return self.turns->take([&] { return self.recording.tensor(key); });
}

std::string key_from(nb::handle key) {
  return value_from<std::string>(nb::isinstance<nb::int_>(key) ? nb::str(key) : key, "the key");
}

nb::object recorded_tensor(RecordingHandle& self, nb::handle key) {
  return to_python(tensor_under(self, key_from(key)));
}

nb::object recorded_dump(RecordingHandle& self) {
  return to_python(self.turns->take([&] { return self.recording.dump(); }));
}

nb::object explain_recorded(RecordingHandle& self, nb::handle given, nb::handle index) {
  const std::string key = key_from(given);
  const std::size_t flat = position_from(index, tensor_under(self, key).shape);
  return to_python(self.turns->take([&] { return self.recording.explain(key, flat); }));
}

nb::object compare_dump(RecordingHandle& self, nb::handle given) {
  const std::vector<AnyTensor> dump = tensors_from(given, false);
  return to_python(self.turns->take([&] { return self.recording.compare(dump); }));
}

}  // namespace

// `gather` of _arrays.py gives each tensor's name, elements and parameters.
std::vector<AnyTensor> tensors_from(nb::handle given, bool are_inputs) {
  std::vector<AnyTensor> tensors;
  for (const nb::handle each : from_package("_arrays", "gather")(given, are_inputs)) {
    AnyTensor& tensor = tensors.emplace_back(Array(nb::object(each[1])).any_tensor());
    read(nb::object(each[0]), "a tensor's key", tensor.name);
    if (const nb::object params = each[2]; is_set(params)) {
      tensor.params = value_from<Params>(params, "params");
    }
  }
  return tensors;
}

void define_sessions(nb::module_& module, ModelClass& model) {
  nb::class_<SessionHandle> session(
      module, "Session", "A whole model, ready for one engine. Later edits do not reach it.");
  nb::class_<RecordingHandle> recording(
      module, "Recording",
      "A run that kept every tensor. A tensor's key is the name of the layer that gives it, its "
      "own name, its index in the file, or 'input_0' and so on.");
  define(model, "graph_as_run(self, **options: Unpack[SessionOptions]) -> Graph",
         "The graph that a session runs: with QDQ groups fused, or as `order` gives it.",
         graph_as_run);
  define(model, "session(self, **options: Unpack[SessionOptions]) -> Session",
         "Makes the model ready to run. The error lists all layers that cannot.", make_session);
  define(model, "as_dump(self) -> list[AnyTensor]",
         "Every tensor of an archive such as an .npz file, as inputs or for `compare`.", as_dump);
  define(session, "run(self, inputs: Tensors, on_progress: Progress | None = None) -> Outputs",
         "Takes a tensor, or a list or a dict of them, and gives a list of arrays. Where codes are "
         "wanted, floats are quantized.",
         run_session);
  define(session, "record(self, inputs: Tensors, on_progress: Progress | None = None) -> Recording",
         "The same, keeping every tensor on the way.", record);
  define_rows<RunResult>(recording, [](const RecordingHandle& self, auto row) {
    return to_python(row.of(self.recording.result()));
  });
  define(recording, "tensor(self, key: str | int) -> AnyTensor", "A copy of one tensor.",
         recorded_tensor);
  define(recording, "dump(self) -> list[AnyTensor]",
         "The inputs, then each layer's output, named by their keys.", recorded_dump);
  define(recording, "explain(self, key: str | int, index: Index) -> Trace",
         "One element of a layer's output, traced to the bit.", explain_recorded);
  define(recording, "compare(self, dump: Tensors) -> DumpComparison",
         "Finds the first layer that differs from a dump. One tensor alone stands for the first "
         "output.",
         compare_dump);
}

}  // namespace zeropoint::python
