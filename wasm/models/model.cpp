// Opens a model, and reads, changes, audits and saves its tensors.

#include "from_js.hpp"
#include "guarded.hpp"
#include "host.hpp"
#include "model_handle.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

std::string tensor_name(const val& name) { return text_from(name, "the tensor's name"); }

Shape index_from(const val& index, const ModelTensor& tensor) {
  return unflatten_index(tensor.shape, position_from(index, tensor.shape));
}

val open_file(const FileBytes& file, const val& host) {
  return val(ModelHandle{std::make_shared<Model>(open_model(file, open_options_from(host))),
                         std::make_shared<Context>()});
}

val open_slices(double size, const val& read, const val& host) {
  return val(ModelHandle{std::make_shared<Model>(open_model_in_slices(slices_from(size, read),
                                                                      open_options_from(host))),
                         std::make_shared<Context>()});
}

val describe_model(const ModelHandle& handle) {
  const ModelDescription& description = handle.model->description();
  // JavaScript knows a tensor by its name, where C++ has its position.
  const auto name_of_tensor = [&](std::optional<std::size_t> position) {
    return position ? to_js(description.tensors.at(*position).name) : val::null();
  };
  val object = to_js(description);
  for (std::size_t position = 0; position < description.layers.size(); ++position) {
    val layer = object[key("layers")][position];
    layer.set(key("weight"), name_of_tensor(description.layers[position].weight));
    layer.set(key("bias"), name_of_tensor(description.layers[position].bias));
  }
  object.set(key("like"), to_js(rule_of(*handle.model).name));
  return object;
}

val position_of_layer(const ModelHandle& handle, const val& name) {
  const Model& model = *handle.model;
  return val(&model.layer(text_from(name, "layer")) - model.description().layers.data());
}

val position_of_tensor(const ModelHandle& handle, const val& name) {
  const Model& model = *handle.model;
  return val(&model.tensor(tensor_name(name)) - model.description().tensors.data());
}

val params(const ModelHandle& handle, const val& name) {
  return to_js(handle.model->tensor(tensor_name(name)).params);
}

val group_of(const ModelHandle& handle, const val& name, const val& index) {
  const ModelTensor& tensor = handle.model->tensor(tensor_name(name));
  const std::size_t flat = position_from(index, tensor.shape);
  return val(tensor.params ? tensor.params->group_of(tensor.shape, flat) : 0);
}

val codes(const ModelHandle& handle, const val& name) {
  return to_js(handle.model->codes(tensor_name(name)));
}

val values(const ModelHandle& handle, const val& name) {
  return to_js(handle.model->values(tensor_name(name)));
}

val unpack_tensor(const ModelHandle& handle, const val& name) {
  return to_js(handle.model->unpack(tensor_name(name)));
}

val explain_element(const ModelHandle& handle, const val& name, const val& index) {
  const ModelTensor& tensor = handle.model->tensor(tensor_name(name));
  return to_js(handle.model->explain_decode(tensor.name, index_from(index, tensor)));
}

val elements(const ModelHandle& handle, const val& name, const val& first, const val& count) {
  return typed_array(handle.model->elements(tensor_name(name), count_from(first, "first"),
                                            count_from(count, "count")));
}

val set_code(const ModelHandle& handle, const val& name, const val& index, const val& code) {
  const ModelTensor& tensor = handle.model->tensor(tensor_name(name));
  return to_js(
      handle.model->set_code(tensor.name, index_from(index, tensor), int_from(code, "code")));
}

val set_value(const ModelHandle& handle, const val& name, const val& index, const val& value) {
  const ModelTensor& tensor = handle.model->tensor(tensor_name(name));
  return to_js(
      handle.model->set_value(tensor.name, index_from(index, tensor), number_from(value, "value")));
}

val flip_code_bit(const ModelHandle& handle, const val& name, const val& index, const val& bit) {
  const ModelTensor& tensor = handle.model->tensor(tensor_name(name));
  return to_js(
      handle.model->flip_bit(tensor.name, index_from(index, tensor), int_from(bit, "bit")));
}

val audit_model(const ModelHandle& handle, const val& progress) {
  return to_js(audit(*handle.kept().model, progress_from(progress)));
}

val save(const ModelHandle& handle, const val& write) {
  Writer writer(write);
  handle.kept().model->save(writer.sink());
  writer.flush();
  return val::undefined();
}

}  // namespace

EMSCRIPTEN_BINDINGS(model) {
  emscripten::class_<ModelHandle>("Model");
  expose<open_file>("open");
  expose<open_slices>("openSlices");
  expose<describe_model>("describe");
  expose<position_of_layer>("positionOfLayer");
  expose<position_of_tensor>("positionOfTensor");
  expose<params>("params");
  expose<group_of>("groupOf");
  expose<codes>("codes");
  expose<values>("values");
  expose<unpack_tensor>("unpackTensor");
  expose<explain_element>("explainElement");
  expose<elements>("elements");
  expose<set_code>("setCode");
  expose<set_value>("setValue");
  expose<flip_code_bit>("flipBit");
  expose<audit_model>("audit");
  expose<save>("save");
}

}  // namespace zeropoint::js
