#include "options/model_options.hpp"

#include <filesystem>
#include <zeropoint/numbers.hpp>

#include "io/files.hpp"
#include "options/common_options.hpp"
#include "options/flags.hpp"

namespace zeropoint::cli {
namespace {

/// A layer's input is some other layer's output, and most often that of the one before it.
std::string input_hint(const Model& model, const ModelLayer& layer) {
  const ModelLayer* before = nullptr;
  for (const ModelLayer& other : model.description().layers) {
    if (&other == &layer) {
      break;
    }
    before = other.output.scale && other.output.zero_point ? &other : before;
  }
  const std::string hint = "\nThe input's parameters are the output's of whatever feeds it";
  if (before == nullptr) {
    return hint + "; \"zeropoint inspect\" lists those.";
  }
  return hint + ". If that is " + before->name + ": --input-scale " +
         format_number(before->output.scale.value_or(1)) + " --input-zero-point " +
         format_number(before->output.zero_point.value_or(0));
}

}  // namespace

Model open_model_argument(Invocation& invocation) {
  const std::string& path = invocation.arguments().text("MODEL");
  const auto packing = read_flags<PackingOptions>(invocation.arguments());
  Model model = path == "-" ? open_model(read_standard_input(), {.packing = packing})
                            : open_model_file(path, packing);
  for (const std::string& note : model.description().notes) {
    invocation.note(note);
  }
  for (const std::string& name : model.description().external_files) {
    std::error_code ignored;
    if (!std::filesystem::exists(std::filesystem::path(path).parent_path() / name, ignored)) {
      invocation.note("The model's data file, \"" + name +
                      "\", is not beside it, so the tensors in that file cannot be read.");
    }
  }
  return model;
}

OptionGroup packing_options() {
  return {"What a low-bit checkpoint does not record", flags_of<PackingOptions>()};
}

OptionGroup model_rule_options() {
  static const std::string help = like_help("that of the file's framework");
  OptionGroup group = rule_options();
  group.options.front().help = help;
  return group;
}

OptionGroup run_options() {
  OptionGroup group = {"In place of what the file records, or lacks", flags_of<RunOptions>()};
  group.options.push_back(saturate_pairs_option);
  return group;
}

void check_writable(const Arguments& arguments, const Arguments::Given& target,
                    std::initializer_list<std::string_view> read) {
  std::error_code is_absent;
  for (const Arguments::Given& given : arguments.in_order(read)) {
    if (std::filesystem::equivalent(given.word, target.word, is_absent)) {
      throw Error(target.name + " " + target.word + " would overwrite what " + given.name +
                  " reads: name another file");
    }
  }
  const std::filesystem::path folder = std::filesystem::path(target.word).parent_path();
  if (!folder.empty() && !std::filesystem::is_directory(folder, is_absent)) {
    throw Error("cannot write \"" + target.word + "\": there is no such folder");
  }
}

RunOptions read_run_options(Arguments& arguments, const Model& model) {
  return read_flags(arguments, RunOptions{.rule = read_rule(arguments, rule_of(model))});
}

void ask_for_missing(const Model& model, const ModelLayer& layer, const RunOptions& options) {
  const std::vector<std::string> missing = missing_parameters(layer, options);
  if (missing.empty()) {
    return;
  }
  std::string names;
  for (const std::string& name : missing) {
    names.append(names.empty() ? "" : ", ").append(flag_for(name));
  }
  throw Error("the file does not record all that the layer \"" + layer.name + "\" needs: give " +
              names + (missing.front().starts_with("input") ? input_hint(model, layer) : ""));
}

}  // namespace zeropoint::cli
