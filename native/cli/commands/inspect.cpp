#include <algorithm>
#include <numeric>

#include "command.hpp"
#include "invocation.hpp"
#include "options/common_options.hpp"
#include "options/model_options.hpp"

namespace zeropoint::cli {
namespace {

template <class Items>
bool has_named(const Items& items, std::string_view name) {
  return std::any_of(items.begin(), items.end(),
                     [&](const auto& item) { return item.name == name; });
}

void run_inspect(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments();
  const Model model = open_model_argument(invocation);
  const ModelDescription& description = model.description();
  ModelSelection selection{.with_data = arguments.has("--codes") || arguments.has("--layer")};
  if (!arguments.has("--layer")) {
    for (const ModelLayer& layer : description.layers) {
      selection.layers.push_back(&layer);
    }
    selection.tensors.resize(description.tensors.size());
    std::iota(selection.tensors.begin(), selection.tensors.end(), std::size_t{0});
  } else if (const std::string& name = arguments.text("--layer");
             !has_named(description.layers, name) &&
             (has_named(description.tensors, name) || description.layers.empty())) {
    selection.tensors = {
        static_cast<std::size_t>(&model.tensor(name) - description.tensors.data())};
  } else {
    selection.layers = {&model.layer(name)};
  }
  invocation.report().name("format", description.format);
  invocation.report().model(model, selection);
  if (description.graph && !arguments.has("--layer")) {
    invocation.report().graph(*description.graph);
  }
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .summary = "List the layers and tensors of a model file",
          .positionals = {model_argument},
          .groups = {{"Selection",
                      {{"--layer", "NAME", "Show one layer or tensor, with its codes and bias"},
                       {"--codes", "", "Show those of every layer and tensor"}}},
                     {"Output", {json_option, save_json_option}}},
          .details =
              "A layer's weights, its input and its output each have a scale and zero point of "
              "their own.\nWhat the file does not record is shown as unknown.",
          .examples = {"inspect mlp.pt", "inspect mlp.pt --layer linear1"},
          .run = run_inspect,
          .saves = Saves::json_report};
}

}  // namespace zeropoint::cli
