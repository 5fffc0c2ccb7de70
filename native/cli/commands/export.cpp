#include <filesystem>
#include <system_error>
#include <zeropoint/error.hpp>
#include <zeropoint/model_export.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/any_tensors.hpp"
#include "options/common_options.hpp"
#include "options/flags.hpp"
#include "options/model_options.hpp"

namespace zeropoint::cli {
namespace {

/// People are told the names of no more arrays than one layer has.
constexpr std::size_t most_names_shown = 32;

/// An export holds less than the model, so it never takes the place of one of the model's files.
void refuse_to_overwrite(const std::filesystem::path& source, const Model& model,
                         const std::filesystem::path& target) {
  std::vector<std::filesystem::path> files = {source};
  for (const std::string& name : model.description().external_files) {
    files.push_back(source.parent_path() / name);
  }
  for (const std::filesystem::path& file : files) {
    std::error_code is_absent;
    if (std::filesystem::equivalent(file, target, is_absent)) {
      throw Error("-o " + target.string() + " would overwrite the model itself: name another file");
    }
  }
}

ExportOptions read_options(Arguments& arguments, const Model& model, ExportFormat format) {
  if (arguments.has("--input")) {
    arguments.refuse({"--seed"}, "draws an input, so it does not go with --input");
  }
  ExportOptions options{.format = format};
  if (arguments.has("--like")) {
    set_like(options, arguments.text("--like"));
    arguments.supply("--like", std::string(options.run.rule.value_or(default_rule()).name));
  }
  options.run = read_run_options(arguments, model);
  if (arguments.has("--inputs")) {
    arguments.refuse({"--input", "--seed"}, "does not go with --inputs");
    options.inputs =
        read_model_inputs(arguments, "--inputs", model.description().graph.value_or(Graph()));
  }
  return read_flags(arguments, options);
}

void run_export(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  if (!arguments.has("--output")) {
    throw Error("-o FILE is required: its extension chooses the format");
  }
  const std::string& target = arguments.text("--output");
  const ExportFormat format = export_format_of_file(target);
  const Model model = open_model_argument(invocation);
  refuse_to_overwrite(arguments.text("MODEL"), model, target);
  const ExportOptions options = read_options(arguments, model, format);

  const ExportReport written = export_model_file(invocation.context(), model, target, options);

  for (const std::string& note : written.notes) {
    invocation.note(note);
  }
  Report& report = invocation.report();
  report.rule(options.run.rule.value_or(rule_of(model)));
  if (!written.engine.empty()) {
    report.name("engine", written.engine);
  }
  report.name("file", target);
  report.costs(written);
  std::vector<std::string_view> names;
  names.reserve(written.arrays.size());
  for (const ModelTensor& array : written.arrays) {
    names.emplace_back(array.name);
  }
  if (names.empty() && !arguments.has("--json")) {
    return;
  }
  if (arguments.has("--json") || names.size() <= most_names_shown) {
    report.names("arrays", names);
  } else {
    report.name("arrays", std::to_string(names.size()));
  }
}

}  // namespace

Command export_command() {
  OptionGroup contents = {"What to export", flags_of<ExportOptions>()};
  contents.options.push_back({.name = "--inputs",
                              .value = "T",
                              .help = "The model's inputs, as for run",
                              .repeats = true});
  const OptionGroup output = {
      "Output",
      {{"--output", "FILE", "A .npz, .safetensors, .json, .csv, .h, .hex, .mem, .c or .onnx file",
        "-o"},
       json_option}};
  return {
      .name = "export",
      .summary = "Write a model's integers, scales and biases for other tools",
      .positionals = {model_argument},
      .groups = {contents, run_options(), packing_options(), model_rule_options(), output},
      .details =
          "A layer whose input scale is known gets the rule's rescaling constants and "
          "golden vectors.\nA .c file is the whole model in C99, and an .onnx file the same in the "
          "QDQ form.",
      .examples =
          {"export mlp.pt -o weights.npz",
           "export mlp.pt --layer linear1 --input-scale 0.02 --input-zero-point 64 -o linear1.h",
           "export mlp.pt --array linear1.weight -o weight.hex", "export digits.tflite -o digits.c",
           "export convnet.pt -o convnet.onnx"},
      .run = run_export,
      .saves = Saves::own_file};
}

}  // namespace zeropoint::cli
