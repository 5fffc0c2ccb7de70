#include <filesystem>
#include <system_error>
#include <zeropoint/error.hpp>
#include <zeropoint/model_export.hpp>

#include "command.hpp"
#include "invocation.hpp"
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
  return read_flags(arguments,
                    ExportOptions{.format = format, .run = read_run_options(arguments, model)});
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
  report.name("file", target);
  std::vector<std::string_view> names;
  names.reserve(written.arrays.size());
  for (const ModelTensor& array : written.arrays) {
    names.emplace_back(array.name);
  }
  if (arguments.has("--json") || names.size() <= most_names_shown) {
    report.names("arrays", names);
  } else {
    report.name("arrays", std::to_string(names.size()));
  }
}

}  // namespace

Command export_command() {
  const OptionGroup contents = {"What to export", flags_of<ExportOptions>()};
  const OptionGroup output = {
      "Output",
      {{"--output", "FILE", "A .npz, .safetensors, .json, .csv, .h, .hex or .mem file", "-o"},
       json_option}};
  return {
      .name = "export",
      .summary = "Write a model's integers, scales and biases for other tools",
      .positionals = {model_argument},
      .groups = {contents, run_options(), model_rule_options(), output},
      .details =
          "A layer whose input scale is known gets the rule's rescaling constants and "
          "golden vectors.",
      .examples =
          {"export mlp.pt -o weights.npz",
           "export mlp.pt --layer linear1 --input-scale 0.02 --input-zero-point 64 -o linear1.h",
           "export mlp.pt --array linear1.weight -o weight.hex"},
      .run = run_export,
      .saves = Saves::own_file};
}

}  // namespace zeropoint::cli
