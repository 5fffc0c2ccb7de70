#include <algorithm>
#include <numeric>
#include <zeropoint/error.hpp>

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

void trace_value(Invocation& invocation, const Model& model, const ModelSelection& selection) {
  const std::optional<std::size_t> position =
      selection.layers.empty() ? selection.tensors.front() : selection.layers.front()->weight;
  if (!position) {
    throw Error("--trace decodes a weight, and that layer has none");
  }
  const ModelTensor& tensor = model.description().tensors[*position];
  StepSelection(invocation, tensor.shape).report_steps(invocation.report(), [&](std::size_t flat) {
    if (!tensor.params) {
      return model.explain_decode(tensor.name, unflatten_index(tensor.shape, flat)).steps;
    }
    return explain_dequantize(
        static_cast<std::int32_t>(model.elements(tensor.name, flat, 1).front()), *tensor.params,
        rule_of(model), tensor.params->group_of(tensor.shape, flat));
  });
}

void run_inspect(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments();
  if (!arguments.has("--layer")) {
    arguments.refuse({"--trace"}, "needs --layer, to say which tensor");
  }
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
  if (arguments.has("--trace")) {
    trace_value(invocation, model, selection);
    selection.with_data = false;
  }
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
                       {"--codes", "", "Show those of every layer and tensor"},
                       {"--trace", "INDEX",
                        "Show how one packed value of it is decoded, such as 0,2"}}},
                     packing_options(),
                     {"Output", {json_option, save_json_option}}},
          .details =
              "A layer's weights, its input and its output each have a scale and zero point of "
              "their own.\nWhat the file does not record is shown as unknown.",
          .examples = {"inspect mlp.pt", "inspect mlp.pt --layer linear1",
                       "inspect tiny.gguf --layer blk.0.ffn_down --trace 0,200"},
          .run = run_inspect,
          .saves = Saves::json_report};
}

}  // namespace zeropoint::cli
