// Runs, traces and exports a model's layers.

#include "model_handle.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

std::string layer_name(nb::handle name) {
  return value_from<std::string>(name, "the layer's name");
}

RunOptions defaults_of(ModelHandle& self) { return {.rule = rule_of(self.model())}; }

nb::object missing(ModelHandle& self, nb::handle layer, const nb::kwargs& keywords) {
  return to_python(missing_parameters(self.model().layer(layer_name(layer)),
                                      Options(keywords).only(defaults_of(self))));
}

nb::object example(ModelHandle& self, nb::handle layer, const nb::kwargs& keywords) {
  const std::string name = layer_name(layer);
  Options options(keywords);
  const auto shape = options.take_or<std::optional<Shape>>("shape", std::nullopt);
  const auto seed = options.take_or<std::uint32_t>("seed", 0);
  const RunOptions run = options.only(defaults_of(self));
  return to_python(self.turns.take([&] {
    return example_input(self.model(), name,
                         shape ? *shape : example_input_shape(self.model(), name, run), seed, run);
  }));
}

LayerRun run_model_layer(ModelHandle& self, nb::handle layer, nb::handle input,
                         const nb::kwargs& keywords) {
  const std::string name = layer_name(layer);
  RunOptions implied = defaults_of(self);
  const std::optional<Quantized> tensor = as_quantized(input);
  if (tensor && !tensor->is_per_tensor()) {
    throw Error("a layer's input has one scale, but this tensor has one per channel or block");
  }
  if (tensor) {
    implied.input_dtype = tensor->dtype();
    implied.input_scale = tensor->scale();
    implied.input_zero_point = tensor->zero_point();
  }
  Options options(keywords);
  const Array data = data_from(tensor ? tensor->view() : nb::borrow(input), options);
  const RunOptions run = options.only(implied);
  return self.turns.take([&](Context& context) {
    return LayerRun(context, self.model(), name, data.tensor<double>(), run);
  });
}

nb::object explain_run(const LayerRun& self, nb::handle index) {
  const std::size_t flat = position_from(index, self.shape());
  return to_python(without_gil([&](Context& context) { return self.explain(context, flat); }));
}

nb::object weight_positions(const LayerRun& self, nb::handle index) {
  return to_python(self.weight_positions(position_from(index, self.shape())));
}

nb::object diagnose_run(const LayerRun& self, nb::handle expected, Optional index) {
  const Tensor<double> seen = seen_from(expected);
  const auto only =
      is_set(index) ? std::optional(position_from(index, self.shape())) : std::nullopt;
  return to_python(
      without_gil([&](Context& context) { return self.diagnose(context, seen, only); }));
}

template <class Report>
nb::object with_bytes(Report& report, const nb::object& bytes) {
  nb::dict fields;
  set_fields(fields, report);
  fields["bytes"] = bytes;
  return make_record(fields::Table<Report>::name, fields);
}

nb::object export_layers(ModelHandle& self, Optional to, const nb::kwargs& keywords) {
  Options given(keywords);
  ExportOptions options{.run = defaults_of(self)};
  if (const std::optional<std::string> path = path_from(to); path && !given.has("format")) {
    options.format = export_format_of_file(*path);
  }
  if (const nb::handle name = given.take("like")) {
    set_like(options, value_from<std::string>(name, "like"));
    given.forget("like");
  }
  if (const nb::handle inputs = given.take("inputs")) {
    options.inputs = tensors_from(inputs);
  }
  options = given.only(options);
  ExportReport report;
  const nb::object bytes = write_to(self, to, [&](Context& context, const Sink& write) {
    report = export_model(context, self.model(), options, write);
  });
  return with_bytes(report, bytes);
}

nb::object quantize_floats(ModelHandle& self, nb::handle given, Optional to, Optional on_progress,
                           const nb::kwargs& keywords) {
  const std::vector<AnyTensor> data = tensors_from(given);
  const auto options = Options(keywords).only<QuantizeModelOptions>();
  const auto progress = progress_from(on_progress);
  QuantizeModelReport report;
  const nb::object bytes = write_to(self, to, [&](Context& /*context*/, const Sink& write) {
    report = quantize_model(self.model(), data, options, write, progress);
  });
  return with_bytes(report, bytes);
}

}  // namespace

void define_layer_runs(nb::module_& module, ModelClass& model) {
  nb::class_<LayerRun> run(module, "LayerRun", "One layer of a model, run on one input.");
  define_rows<LayerRun>(run,
                        [](const LayerRun& self, auto row) { return to_python(row.of(self)); });
  define(run, "explain(self, index: Index) -> Trace", "One output, traced to the bit.",
         explain_run);
  define(run, "weight_positions(self, index: Index) -> tuple[int, ...]",
         "For each term of that trace, the flat position of its weight in the file's tensor.",
         weight_positions);
  define(run,
         "diagnose(self, expected: QuantizedLike | TensorLike, index: Index | None = None) "
         "-> Diagnosis",
         "Tries every rule. With `index`, `expected` is that one output.", diagnose_run);

  define(model, "missing_parameters(self, layer: str, **options: Unpack[RunOptions]) -> list[str]",
         "The options that a layer needs and its file lacks, such as 'input_scale'.", missing);
  define(model,
         "example_input(self, layer: str, **options: Unpack[ExampleOptions]) "
         "-> NDArray[numpy.float64]",
         "A small seeded input, spread over all that the layer takes.", example);
  define(model,
         "run(self, layer: str, input: QuantizedLike | TensorLike, "
         "**options: Unpack[LayerRunOptions]) -> LayerRun",
         "Runs a Linear or Conv2d on codes, or a dynamic one on real values. A quantized tensor "
         "brings its own dtype, scale and zero point.",
         run_model_layer);
  define(model,
         "export(self, to: Destination | None = None, **options: Unpack[ExportOptions]) "
         "-> ExportReport",
         "Writes the model's integers, for other tools and for hardware. A path's extension names "
         "the format. Without `to`, the report has the bytes.",
         export_layers);
  define(model,
         "quantize_model(self, data: Tensors, to: Destination | None = None, on_progress: Progress "
         "| None = None, "
         "**options: Unpack[QuantizeModelOptions]) -> QuantizeModelReport",
         "Quantizes a float model on a batch or a list of them, writes it as QDQ ONNX, and ranks "
         "its layers by error. "
         "Without `to`, the report has the bytes.",
         quantize_floats);
}

}  // namespace zeropoint::python
