// Runs, traces and exports a model's layers.

#include <array>
#include <utility>

#include "description.hpp"
#include "from_js.hpp"
#include "guarded.hpp"
#include "host.hpp"
#include "model_handle.hpp"

namespace zeropoint::js {
namespace {

struct RunHandle {
  ModelHandle owner;
  LayerRun run;
};

std::string layer_name(const val& name) { return text_from(name, "the layer's name"); }

RunOptions run_options_from(const Model& model, const val& options) {
  const auto has = [&](const char* name) { return is_set(options[key(name)]); };
  const auto number = [&](const char* name) {
    return has(name) ? std::optional(number_from(options[key(name)], name)) : std::nullopt;
  };
  const auto flag = [&](const char* name) {
    return has(name) ? std::optional(flag_of(options, name)) : std::nullopt;
  };
  const ConvGeometry geometry = geometry_from(options);
  RunOptions run{
      .saturate_pairs = flag_of(options, "saturatePairs"),
      .input_scale = number("inputScale"),
      .input_zero_point = number("inputZeroPoint"),
      .output_scale = number("outputScale"),
      .output_zero_point = number("outputZeroPoint"),
      .stride = has("stride") ? std::optional(geometry.stride) : std::nullopt,
      .padding = has("padding") ? std::optional(geometry.padding) : std::nullopt,
      .dilation = has("dilation") ? std::optional(geometry.dilation) : std::nullopt,
      .relu = flag("relu"),
      .reduce_range = flag("reduceRange"),
  };
  if (has("inputDtype")) {
    run.input_dtype = parse_dtype(text_from(options[key("inputDtype")], "inputDtype"));
  }
  if (has("like")) {
    run.rule = rule_from(options);
  } else if (flag_of(options, "unfused")) {
    run.rule = rule_of(model);
    run.rule->fused = false;
  }
  return run;
}

std::uint32_t seed_from(const val& options) {
  const val seed = options[key("seed")];
  return is_set(seed) ? static_cast<std::uint32_t>(count_from(seed, "seed")) : 0;
}

ExportFormat export_format_from(const val& options) {
  constexpr std::array<std::pair<std::string_view, ExportFormat>, 6> kFormats = {{
      {"npz", ExportFormat::npz},
      {"safetensors", ExportFormat::safetensors},
      {"json", ExportFormat::json},
      {"csv", ExportFormat::csv},
      {"h", ExportFormat::c_header},
      {"hex", ExportFormat::hex},
  }};
  const val given = options[key("format")];
  const std::string wanted = is_set(given) ? text_from(given, "format") : "npz";
  for (const auto& [name, format] : kFormats) {
    if (name == wanted) {
      return format;
    }
  }
  throw Error("unknown format \"" + wanted +
              "\": the valid names are npz, safetensors, json, csv, h, hex");
}

val missing(const ModelHandle& handle, const val& layer, const val& options) {
  const Model& model = *handle.model;
  return list_of(
      missing_parameters(model.layer(layer_name(layer)), run_options_from(model, options)));
}

val example(const ModelHandle& handle, const val& layer, const val& options) {
  const Model& model = *handle.model;
  const std::string name = layer_name(layer);
  const RunOptions run = run_options_from(model, options);
  const val given = options[key("shape")];
  const Shape shape = is_set(given) ? shape_from(given) : example_input_shape(model, name, run);
  return to_js(example_input(model, name, shape, seed_from(options), run));
}

val run_layer(const ModelHandle& handle, const val& layer, const val& input, const val& options) {
  const Model& model = *handle.model;
  return val(
      RunHandle{handle, LayerRun(*handle.context, model, layer_name(layer),
                                 tensor_from<double>(input), run_options_from(model, options))});
}

val results(const RunHandle& handle) {
  const LayerRun& run = handle.run;
  const auto or_null = [](const auto& tensor) { return tensor ? to_js(*tensor) : val::null(); };
  const std::optional<ConvGeometry>& geometry = run.geometry();
  val object = val::object();
  object.set(key("like"), to_js(run.rule().name));
  object.set(key("notes"), list_of(run.notes()));
  object.set(key("shape"), plain_array(run.shape()));
  object.set(key("input"), or_null(run.input()));
  object.set(key("accumulators"), or_null(run.accumulators()));
  object.set(key("codes"), or_null(run.codes()));
  object.set(key("values"), or_null(run.values()));
  object.set(key("geometry"), geometry ? describe(*geometry) : val::null());
  return object;
}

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

val export_layers(const ModelHandle& handle, const val& options, const val& input,
                  const val& write) {
  const auto text = [&](const char* name) {
    return is_set(options[key(name)]) ? text_from(options[key(name)], name) : "";
  };
  const ExportOptions given{
      .format = export_format_from(options),
      .layer = text("layer"),
      .rename = text("rename"),
      .array = text("array"),
      .dequantize = flag_of(options, "dequantize"),
      .plain = flag_of(options, "plain"),
      .run = run_options_from(*handle.model, options),
      .input = is_set(input) ? std::optional(tensor_from<double>(input)) : std::nullopt,
      .seed = seed_from(options),
  };
  Writer writer(write);
  const ExportReport report = export_model(*handle.context, *handle.model, given, writer.sink());
  writer.flush();
  return describe(report);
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
}

}  // namespace zeropoint::js
