#include "report/model_text.hpp"

#include <zeropoint/error.hpp>
#include <zeropoint/numbers.hpp>

#include "report/group_shape.hpp"
#include "report/layout.hpp"
#include "report/text_values.hpp"

namespace zeropoint::cli {
namespace {

constexpr std::size_t part_label_width = 15;
constexpr std::string_view unknown = "unknown";

std::string line(std::string_view label, std::string_view value) {
  return pad_right("  " + std::string(label), part_label_width) + std::string(value) + '\n';
}

std::string describe(const ModelTensor& tensor) {
  std::string text = tensor.dtype + ' ' + format_shape(tensor.shape);
  if (const auto& params = tensor.params) {
    if (const auto axis = params->axis()) {
      const std::size_t block = params->block_size();
      text += (block == 0 ? ", per channel" : ", blocks of " + std::to_string(block)) +
              " on axis " + std::to_string(*axis);
    }
    text += ", scale " + format_span(params->scales()) + ", zero point " +
            format_span(params->zero_points());
  }
  if (const auto& packing = tensor.packing; packing && packing->name != "plain") {
    const bool is_in_rows =
        !packing->block.empty() && element_count(packing->block) == packing->block.back();
    text += ", packed as in " + packing->name + ", " +
            (packing->scales == 1
                 ? "one scale"
                 : "a scale for each " + (is_in_rows ? std::to_string(packing->block.back())
                                                     : format_shape(packing->block)));
  }
  return text + (tensor.obstacle.empty() ? "" : ", cannot be read");
}

std::string describe(const ActivationRecord& record) {
  if (!record.scale && !record.zero_point) {
    return std::string(unknown);
  }
  const auto number = [](std::optional<double> value) {
    return value ? format_parameter(*value) : std::string(unknown);
  };
  return (record.dtype ? std::string(name_of(*record.dtype)) + ", " : "") + "scale " +
         number(record.scale) + ", zero point " + number(record.zero_point);
}

std::string describe(const WindowRecord& window) {
  const auto list = [](const auto& values) {
    return values ? format_shape(Shape(values->begin(), values->end())) : std::string(unknown);
  };
  if (!window.stride && !window.padding) {
    return std::string(unknown);
  }
  return "stride " + list(window.stride) + ", padding " +
         (window.same_padding != SamePadding::none ? "same" : list(window.padding)) +
         ", dilation " + list(window.dilation) + ", groups " +
         (window.groups ? std::to_string(*window.groups) : std::string(unknown));
}

std::string describe(const std::optional<OutputClamp>& clamp) {
  if (!clamp) {
    return std::string(unknown);
  }
  if (clamp->max == OutputClamp{}.max && (clamp->min == 0 || clamp->min == OutputClamp{}.min)) {
    return clamp->min == 0 ? "ReLU" : "none";
  }
  return "clamp from " + format_number(clamp->min) + " to " + format_number(clamp->max);
}

/// What the codes are scaled by, and what they then stand for.
std::string packing_lines(const Model& model, const ModelTensor& tensor) {
  const auto list = [](std::string_view label, const std::optional<Tensor<float>>& numbers) {
    return numbers ? line(label, format_tensor(numbers->shape, part_label_width,
                                               [&](std::size_t flat) {
                                                 return format_number(numbers->values[flat]);
                                               }))
                   : "";
  };
  const UnpackedTensor unpacked = model.unpack(tensor.name, false);
  return list("  scale", unpacked.scale) + list("  zero point", unpacked.zero_point) +
         list("  offset", unpacked.offset) +
         line("  values", format_tensor(tensor.shape, part_label_width, [&](std::size_t flat) {
                return format_number(
                    model.explain_decode(tensor.name, unflatten_index(tensor.shape, flat)).value);
              }));
}

/// Reads only the elements that are shown.
std::string data_lines(const Model& model, const ModelTensor& tensor) {
  const auto element = [&](std::size_t flat) {
    return format_parameter(model.elements(tensor.name, flat, 1).front());
  };
  std::string text;
  try {
    text = line(tensor.params || tensor.packing ? "  codes" : "  values",
                format_tensor(tensor.shape, part_label_width, element));
    text += tensor.packing ? packing_lines(model, tensor) : "";
  } catch (const Error& error) {
    return line("", printable(error.what()));
  }
  if (const auto& params = tensor.params; params && !params->is_per_tensor()) {
    const auto list = [&](std::span<const double> values) {
      return format_tensor(group_shape(*params, tensor.shape), part_label_width,
                           [&](std::size_t group) { return format_parameter(values[group]); });
    };
    text +=
        line("  scale", list(params->scales())) + line("  zero point", list(params->zero_points()));
  }
  return text;
}

/// "= 0.5" for a tensor of one element that can be read.
std::string single_value(const Model& model, const ModelTensor& tensor) {
  try {
    return element_count(tensor.shape) == 1 && !tensor.packing
               ? "= " + format_parameter(model.elements(tensor.name, 0, 1).front())
               : "";
  } catch (const Error&) {
    return "";
  }
}

std::string heading_of(const ModelLayer& layer) {
  std::string kind = layer.op + (layer.source_op.empty() ? "" : ", from " + layer.source_op);
  if (layer.form == LayerForm::floating) {
    kind += ", not quantized";
  } else if (layer.form == LayerForm::dynamic) {
    kind += ", dynamic";
  } else if (!layer.obstacle.empty()) {
    kind += "; cannot be run: " + layer.obstacle;
  }
  return printable(layer.name + " (" + kind + ")") + '\n';
}

std::string format_layer(const Model& model, const ModelLayer& layer, bool with_data) {
  const auto part = [&](std::string_view label, std::optional<std::size_t> position) {
    if (!position) {
      return std::string();
    }
    const ModelTensor& tensor = model.description().tensors[*position];
    return line(label, printable(describe(tensor))) + (with_data ? data_lines(model, tensor) : "");
  };
  const bool takes_codes =
      layer.form == LayerForm::requantized || layer.form == LayerForm::accumulated;
  std::string text = heading_of(layer);
  if (layer.form == LayerForm::dynamic) {
    text +=
        line("input", layer.reduce_range == true ? "real, quantized as it comes, with reduce_range"
                                                 : "real, quantized as it comes");
  } else if (takes_codes || layer.input.scale) {
    text += line("input", describe(layer.input));
  }
  text += part("weight", layer.weight) + part("bias", layer.bias);
  if ((takes_codes || layer.form == LayerForm::dynamic) && layer.op == "conv2d") {
    text += line("window", describe(layer.window));
  }
  if (layer.form == LayerForm::requantized) {
    text += line("activation", describe(layer.clamp));
  }
  if (layer.form == LayerForm::accumulated) {
    text += line("output", "int32 sums");
  } else if (takes_codes || layer.output.scale) {
    text += line("output", describe(layer.output));
  }
  return text;
}

}  // namespace

std::string format_model(const Model& model, const ModelSelection& selection) {
  std::string text;
  bool was_short = false;
  for (const ModelLayer* layer : selection.layers) {
    const std::string lines = format_layer(model, *layer, selection.with_data);
    const bool is_short = lines.find('\n') + 1 == lines.size();
    text += (is_short && was_short ? "" : "\n") + lines;
    was_short = is_short;
  }
  std::vector<Cells> rows;
  const std::vector<bool> is_in_a_layer = selection.tensors_in_layers(model);
  for (const std::size_t position : selection.tensors) {
    if (is_in_a_layer[position]) {
      continue;
    }
    const ModelTensor* tensor = &model.description().tensors[position];
    if (selection.with_data) {
      text += '\n' + printable(tensor->name + " (" + describe(*tensor) + ")") + '\n' +
              data_lines(model, *tensor);
    } else {
      rows.push_back(
          {printable(tensor->name), printable(describe(*tensor)), single_value(model, *tensor)});
    }
  }
  if (!rows.empty()) {
    text += (selection.layers.empty() ? "\nTensors\n" : "\nOther tensors\n") +
            format_table(rows, "lll");
  }
  return text.empty() ? "\nThe file holds no tensors.\n" : text;
}

std::string format_changes(std::span<const Change> changes) {
  std::vector<Cells> rows = {{"element", "code", "", "", "value", "", ""}};
  for (const Change& change : changes) {
    rows.push_back({printable(change.tensor) + format_shape(change.index),
                    change.has_codes ? std::to_string(change.old_code) : change.old_bits, "→",
                    change.has_codes ? std::to_string(change.new_code) : change.new_bits,
                    format_number(change.old_value), "→", format_number(change.new_value)});
  }
  return "\nChanges\n" + format_table(rows, "lrllrll");
}

}  // namespace zeropoint::cli
