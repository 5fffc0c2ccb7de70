#include <algorithm>
#include <filesystem>
#include <zeropoint/model_quantize.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/progress.hpp"
#include "options/any_tensors.hpp"
#include "options/common_options.hpp"
#include "options/flags.hpp"
#include "options/model_options.hpp"

namespace zeropoint::cli {
namespace {

/// A folder stands for its .npy and .npz files, in the order of their names.
std::vector<std::string> files_of(Invocation& invocation, const std::string& word) {
  std::error_code is_absent;
  if (!std::filesystem::is_directory(word, is_absent)) {
    return {word};
  }
  std::vector<std::string> files;
  std::size_t others = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(word)) {
    const bool is_hidden = path.filename().string().starts_with('.');
    if (!is_hidden && (path.extension() == ".npy" || path.extension() == ".npz")) {
      files.push_back(path.string());
    } else {
      others += is_hidden ? 0 : 1;
    }
  }
  if (files.empty()) {
    throw Error(
        "the folder " + word +
        " has no .npy or .npz file: save images as arrays, after the model's own preprocessing");
  }
  if (others > 0) {
    invocation.note("Left out " + std::to_string(others) + " of the entries of " + word +
                    ", which are no .npy or .npz files.");
  }
  std::sort(files.begin(), files.end());
  return files;
}

void run_quantize_model(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  if (!arguments.has("--output") || !arguments.text("--output").ends_with(".onnx")) {
    throw Error("-o FILE.onnx is required");
  }
  if (!arguments.has("--calibrate-on")) {
    throw Error(
        "--calibrate-on is required: the scales come from data like the model's real inputs");
  }
  const std::string& target = arguments.text("--output");
  check_writable(arguments, {"--output", target}, {"MODEL"});
  const Model model = open_model_argument(invocation);
  auto options = read_flags<QuantizeModelOptions>(arguments);
  if (arguments.has("--skip")) {
    options.skip = arguments.words("--skip");
  }
  std::vector<AnyTensor> data;
  for (const std::string& word : arguments.words("--calibrate-on")) {
    for (const std::string& file : files_of(invocation, word)) {
      for (AnyTensor& tensor : read_any_tensors(arguments, "--calibrate-on", file, "")) {
        data.push_back(std::move(tensor));
      }
    }
  }
  QuantizeModelReport report;
  write_file(target, [&](const Sink& write) {
    ProgressLine progress("calibrating and ranking");
    report = quantize_model(model, data, options, write, std::ref(progress));
  });
  for (const std::string& note : report.notes) {
    invocation.note(note);
  }
  invocation.report().name("file", target);
  invocation.report().layer_errors(report);
}

}  // namespace

Command quantize_model_command() {
  OptionGroup quantizing = {"Quantizing", flags_of<QuantizeModelOptions>()};
  quantizing.options.insert(quantizing.options.begin(),
                            {{.name = "--calibrate-on",
                              .value = "DATA",
                              .help = "A .npy or .npz file of samples, or a folder of them",
                              .repeats = true},
                             {.name = "--skip",
                              .value = "LAYER",
                              .help = "Leave this layer in floats",
                              .repeats = true}});
  const OptionGroup output = {
      "Output",
      {{"--output", "FILE.onnx", "Where to write it, in the QDQ form", "-o"}, json_option}};
  return {.name = "quantize-model",
          .summary = "Quantize a float model, and rank its layers by the error that they add",
          .positionals = {{"MODEL", "", "A float ONNX, TorchScript or TFLite file"}},
          .groups = {quantizing, output},
          .details = "Weights get symmetric int8, with a scale for each output channel.",
          .examples =
              {"quantize-model digits-float.onnx --calibrate-on digits.npy -o digits-int8.onnx"},
          .run = run_quantize_model,
          .saves = Saves::own_file};
}

}  // namespace zeropoint::cli
