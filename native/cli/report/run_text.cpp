#include "report/run_text.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <zeropoint/numbers.hpp>

#include "report/layout.hpp"
#include "report/step_text.hpp"
#include "report/text_values.hpp"

namespace zeropoint::cli {
namespace {

std::string format_attribute(const std::string& name, const Attribute& attribute) {
  if (const auto* const is_on = std::get_if<bool>(&attribute)) {
    return *is_on ? name : "";
  }
  if (const auto* const number = std::get_if<double>(&attribute)) {
    return name + " " + format_parameter(*number);
  }
  if (const auto* const word = std::get_if<std::string>(&attribute)) {
    return *word == "none" ? "" : name + " " + *word;
  }
  std::string list;
  for (const std::int64_t number : std::get<std::vector<std::int64_t>>(attribute)) {
    list += (list.empty() ? "" : ",") + std::to_string(number);
  }
  return list.empty() ? "" : name + " " + list;
}

void append_item(std::string& list, const std::string& item) {
  list += list.empty() || item.empty() ? item : "; " + item;
}

std::string format_element(const AnyTensor& tensor, std::size_t flat) {
  return tensor.dtype() == "float32" ? format_number(static_cast<float>(tensor[flat]))
                                     : format_number(tensor[flat]);
}

}  // namespace

std::string format_graph(const Graph& graph) {
  // Tensors have long names, so an edge goes by the layer that gives it.
  std::map<std::string_view, std::string> sources;
  for (const GraphNode& node : graph.nodes) {
    for (std::size_t output = 0; output < node.outputs.size(); ++output) {
      sources[node.outputs[output]] = node.name + (output == 0 ? "" : ":" + std::to_string(output));
    }
  }
  std::vector<Cells> rows = {{"layer", "takes", "attributes"}};
  for (const GraphValue& value : graph.values) {
    if (const auto input = std::find(graph.inputs.begin(), graph.inputs.end(), value.name);
        input != graph.inputs.end()) {
      const std::string key = sources[value.name] =
          "input_" + std::to_string(input - graph.inputs.begin());
      rows.push_back(
          {key, "", printable(value.name + ", " + value.dtype) + " " + format_shape(value.shape)});
    }
  }
  const auto sources_of = [&](const std::vector<std::string>& names) {
    std::string list;
    for (const std::string& name : names) {
      append_item(list, sources.contains(name) ? sources[name] : "");
    }
    return printable(list);
  };
  for (const GraphNode& node : graph.nodes) {
    std::string attributes;
    for (const auto& [name, attribute] : node.attributes) {
      append_item(attributes, format_attribute(name, attribute));
    }
    append_item(attributes, node.obstacle.empty() ? "" : "cannot run: " + node.obstacle);
    rows.push_back({printable(node.name), sources_of(node.inputs), printable(attributes)});
  }
  rows.push_back({"outputs", sources_of(graph.outputs), ""});
  return "Graph, without its constants\n" + format_table(rows, "lll");
}

std::string format_output(const AnyTensor& output) {
  std::string text = printable(output.name) + ": " + std::string(output.dtype()) + " " +
                     format_shape(output.shape);
  if (const std::optional<Params>& params = output.params) {
    text += ", scale " + format_span(params->scales()) + ", zero point " +
            format_span(params->zero_points());
  }
  text += is_elided(output.shape) ? " (shortened; --json prints all)\n  " : "\n  ";
  text += format_tensor(output.shape, 2,
                        [&](std::size_t flat) { return format_element(output, flat); }) +
          '\n';
  // One row is most often a score for each class.
  if (output.shape.size() == 2 && output.shape[0] == 1 && output.shape[1] > 2) {
    std::size_t best = 0;
    for (std::size_t flat = 1; flat < output.shape[1]; ++flat) {
      best = output[flat] > output[best] ? flat : best;
    }
    text += "  The greatest is " + format_element(output, best) + ", first at index " +
            std::to_string(best) + ".\n";
  }
  return text;
}

std::string format_profile(const RunProfile& profile) {
  const auto tenths = [](double number) {
    const auto whole = std::llround(number * 10);
    return std::to_string(whole / 10) + "." + std::to_string(whole % 10);
  };
  std::vector<Cells> rows = {{"layer", "operator", "µs", "%"}};
  const auto add_row = [&](const std::string& layer, const std::string& op, double seconds) {
    rows.push_back({printable(layer), op, tenths(seconds * 1e6),
                    tenths(profile.seconds > 0 ? 100 * seconds / profile.seconds : 0)});
  };
  for (const LayerTime& each : profile.layers) {
    add_row(each.layer, each.op, each.seconds);
  }
  add_row("all", "", profile.seconds);
  return "Time of each layer, on the kernel " + profile.kernel + "\n" + format_table(rows, "llrr");
}

std::string format_comparison(const DumpComparison& comparison) {
  std::string text = wrap(printable(comparison.summary), 0) + '\n';
  if (comparison.differences.size() > 1) {
    std::vector<Cells> rows = {{"layer", "elements that differ", "on the dump's own input"}};
    for (const Difference& difference : comparison.differences) {
      const std::optional<std::size_t>& own = difference.own_count;
      rows.push_back({printable(difference.layer), std::to_string(difference.count),
                      !own        ? "unknown"
                      : *own == 0 ? "0, so inherited"
                                  : std::to_string(*own)});
    }
    text += '\n' + format_table(rows, "lrr");
  }
  return comparison.diagnosis ? text + '\n' + format_diagnosis(*comparison.diagnosis) : text;
}

}  // namespace zeropoint::cli
