// Runs, traces and exports a model's layers.

#include "from_js.hpp"
#include "guarded.hpp"
#include "host.hpp"
#include "model_handle.hpp"
#include "to_js.hpp"

namespace zeropoint::js {
namespace {

struct RunHandle {
  ModelHandle owner;
  LayerRun run;
};

std::string layer_name(const val& name) { return text_from(name, "the layer's name"); }

RunOptions run_options_from(const Model& model, const val& options) {
  return options_from(options, RunOptions{.rule = rule_of(model)});
}

val missing(const ModelHandle& handle, const val& layer, const val& options) {
  const Model& model = *handle.model;
  return to_js(
      missing_parameters(model.layer(layer_name(layer)), run_options_from(model, options)));
}

val example(const ModelHandle& handle, const val& layer, const val& options) {
  const Model& model = *handle.model;
  const std::string name = layer_name(layer);
  const RunOptions run = run_options_from(model, options);
  const val given = options[key("shape")];
  const Shape shape = is_set(given) ? shape_from(given) : example_input_shape(model, name, run);
  std::uint32_t seed = 0;
  if (const val value = options[key("seed")]; is_set(value)) {
    read(value, "seed", seed);
  }
  return to_js(example_input(model, name, shape, seed, run));
}

val run_layer(const ModelHandle& handle, const val& layer, const val& input, const val& options) {
  const Model& model = *handle.model;
  return val(
      RunHandle{handle, LayerRun(*handle.context, model, layer_name(layer),
                                 tensor_from<double>(input), run_options_from(model, options))});
}

val results(const RunHandle& handle) { return to_js(handle.run); }

val explain_output(const RunHandle& handle, const val& index) {
  return to_js(handle.run.explain(*handle.owner.context, position_from(index, handle.run.shape())));
}

val weight_positions(const RunHandle& handle, const val& index) {
  return plain_array(handle.run.weight_positions(position_from(index, handle.run.shape())));
}

val diagnose_outputs(const RunHandle& handle, const val& seen, const val& index) {
  std::optional<std::size_t> only;
  if (is_set(index)) {
    only = position_from(index, handle.run.shape());
  }
  return to_js(handle.run.diagnose(*handle.owner.context, tensor_from<double>(seen), only));
}

val export_layers(const ModelHandle& handle, const val& options, const val& write) {
  auto given = options_from(options, ExportOptions{.run = {.rule = rule_of(*handle.model)}});
  // It may name an engine, so it comes apart from the rule's `like`.
  if (const val name = options[key("ruleOrEngine")]; is_set(name)) {
    set_like(given, text_from(name, "like"));
  }
  if (const val inputs = options[key("inputs")]; is_set(inputs)) {
    given.inputs = any_tensors_from(inputs);
  }
  Writer writer(write);
  const ModelHandle kept = handle.kept();
  const ExportReport report = export_model(*kept.context, *kept.model, given, writer.sink());
  writer.flush();
  return to_js(report);
}

val quantize_floats(const ModelHandle& handle, const val& data, const val& options,
                    const val& write, const val& progress) {
  Writer writer(write);
  const QuantizeModelReport report = quantize_model(*handle.kept().model, any_tensors_from(data),
                                                    options_from<QuantizeModelOptions>(options),
                                                    writer.sink(), progress_from(progress));
  writer.flush();
  return to_js(report);
}

}  // namespace

EMSCRIPTEN_BINDINGS(runs) {
  emscripten::class_<RunHandle>("LayerRun");
  expose<missing>("missingParameters");
  expose<example>("exampleInput");
  expose<run_layer>("run");
  expose<results>("results");
  expose<explain_output>("explain");
  expose<weight_positions>("weightPositions");
  expose<diagnose_outputs>("diagnose");
  expose<export_layers>("export");
  expose<quantize_floats>("quantizeModel");
}

}  // namespace zeropoint::js
