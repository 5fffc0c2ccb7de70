#include "options/model_options.hpp"

#include <algorithm>
#include <filesystem>
#include <zeropoint/numbers.hpp>

#include "io/files.hpp"
#include "io/values.hpp"
#include "options/common_options.hpp"

namespace zeropoint::cli {
namespace {

template <class Convert>
auto read_sizes(Arguments& arguments, std::string_view name, Convert convert) {
  std::optional<decltype(convert({}))> field;
  if (arguments.has(name)) {
    const std::vector<std::size_t> sizes = arguments.sizes(name);
    field = naming(name, [&] { return convert(sizes); });
  }
  return field;
}

std::optional<bool> read_switch(const Arguments& arguments, std::string_view on,
                                std::string_view off) {
  if (arguments.has(on)) {
    arguments.refuse({off}, "contradicts " + std::string(on));
    return true;
  }
  return arguments.has(off) ? std::optional(false) : std::nullopt;
}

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
  Model model = path == "-" ? open_model(read_standard_input()) : open_model_file(path);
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

OptionGroup model_rule_options() {
  static const std::string help = like_help("that of the file's framework");
  OptionGroup group = rule_options();
  group.options.front().help = help;
  return group;
}

OptionGroup run_options() {
  return {"In place of what the file records, or lacks",
          {{"--input-scale", "S", "The input's scale"},
           {"--input-zero-point", "Z", "The input's zero point"},
           {"--input-dtype", "TYPE", "uint8 or int8"},
           {"--output-scale", "S", "The output's scale"},
           {"--output-zero-point", "Z", "The output's zero point"},
           {"--stride", "T", "One number, or height,width"},
           {"--padding", "T", "The same, or top,left,bottom,right"},
           {"--dilation", "T", "One number, or height,width"},
           {"--relu", "", "Clamp below at the output's zero point"},
           {"--no-relu", "", "Leave a fused activation out"},
           {"--reduce-range", "", "Quantize a dynamic layer's input to 0..127"},
           {"--no-reduce-range", "", "Quantize it to 0..255"},
           saturate_pairs_option}};
}

RunOptions read_run_options(Arguments& arguments, const Model& model) {
  RunOptions options{.rule = read_rule(arguments, rule_of(model)),
                     .saturate_pairs = arguments.has("--saturate-pairs"),
                     .input_scale = arguments.number("--input-scale"),
                     .input_zero_point = arguments.number("--input-zero-point"),
                     .output_scale = arguments.number("--output-scale"),
                     .output_zero_point = arguments.number("--output-zero-point"),
                     .stride = read_sizes(arguments, "--stride", as_pair),
                     .padding = read_sizes(arguments, "--padding", as_padding),
                     .dilation = read_sizes(arguments, "--dilation", as_pair),
                     .relu = read_switch(arguments, "--relu", "--no-relu"),
                     .reduce_range = read_switch(arguments, "--reduce-range", "--no-reduce-range")};
  if (arguments.has("--input-dtype")) {
    options.input_dtype = arguments.dtype("--input-dtype", DType::uint8);
  }
  return options;
}

void ask_for_missing(const Model& model, const ModelLayer& layer, const RunOptions& options) {
  const std::vector<std::string> missing = missing_parameters(layer, options);
  if (missing.empty()) {
    return;
  }
  std::string names;
  for (std::string name : missing) {
    std::replace(name.begin(), name.end(), '_', '-');
    names += (names.empty() ? "--" : ", --") + name;
  }
  throw Error("the file does not record all that the layer \"" + layer.name + "\" needs: give " +
              names + (missing.front().starts_with("input") ? input_hint(model, layer) : ""));
}

}  // namespace zeropoint::cli
