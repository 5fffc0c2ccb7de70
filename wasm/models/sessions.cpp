// Runs whole models.

#include "any_tensor.hpp"
#include "from_js.hpp"
#include "guarded.hpp"
#include "model_handle.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

struct SessionHandle {
  std::shared_ptr<Session> session;
};

val graph_as_run(const ModelHandle& handle, const val& options) {
  return to_js(handle.model->graph_as_run(options_from<SessionOptions>(options)));
}

val make_session(const ModelHandle& handle, const val& options) {
  return val(SessionHandle{
      std::make_shared<Session>(handle.model->session(options_from<SessionOptions>(options)))});
}

val run_session(const SessionHandle& handle, const val& inputs) {
  return to_js(handle.session->run(any_tensors_from(inputs)));
}

val record(const SessionHandle& handle, const val& inputs) {
  return val(handle.session->record(any_tensors_from(inputs)));
}

val recorded_result(const Recording& recording) { return to_js(recording.result()); }

val recorded_tensor(const Recording& recording, const val& name) {
  return to_js(recording.tensor(text_from(name, "the key")));
}

val recorded_dump(const Recording& recording) { return to_js(recording.dump()); }

val explain_recorded(const Recording& recording, const val& name, const val& index) {
  const std::string layer = text_from(name, "the key");
  return to_js(recording.explain(layer, position_from(index, recording.tensor(layer).shape)));
}

val compare_dump(const Recording& recording, const val& dump) {
  return to_js(recording.compare(any_tensors_from(dump)));
}

val tensors_of_archive(const ModelHandle& handle) { return to_js(read_dump(*handle.model)); }

}  // namespace

std::vector<AnyTensor> any_tensors_from(const val& list) {
  std::vector<AnyTensor> tensors(length_of(list));
  for (std::size_t position = 0; position < tensors.size(); ++position) {
    tensors[position] = any_tensor_from(list[position]);
  }
  return tensors;
}

EMSCRIPTEN_BINDINGS(sessions) {
  emscripten::class_<SessionHandle>("Session");
  emscripten::class_<Recording>("Recording");
  expose<graph_as_run>("graphAsRun");
  expose<make_session>("session");
  expose<run_session>("runSession");
  expose<record>("record");
  expose<recorded_result>("recordedResult");
  expose<recorded_tensor>("recordedTensor");
  expose<recorded_dump>("recordedDump");
  expose<explain_recorded>("explainRecorded");
  expose<compare_dump>("compareDump");
  expose<tensors_of_archive>("readDump");
}

}  // namespace zeropoint::js
