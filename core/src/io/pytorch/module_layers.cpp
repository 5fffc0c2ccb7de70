#include "io/pytorch/module_layers.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/message.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch {
namespace {

using Pair = std::array<std::size_t, 2>;

/// The state of a dynamic Linear has had this version since it began to reduce its input's range.
constexpr std::int64_t dynamic_linear_version = 4;

bool is_count(double number) { return number >= 0 && number < 1e9 && number == std::floor(number); }

std::optional<Pair> pair_of(const std::vector<double>& numbers) {
  if (numbers.empty() || numbers.size() > 2 ||
      !std::all_of(numbers.begin(), numbers.end(), is_count)) {
    return std::nullopt;
  }
  return Pair{static_cast<std::size_t>(numbers.front()), static_cast<std::size_t>(numbers.back())};
}

class LayerMaker {
 public:
  LayerMaker(const Modules& modules, TensorReader& tensors, Contents& contents)
      : modules_(modules), tensors_(tensors), contents_(contents) {}

  std::optional<ModelLayer> make(const Module& module) {
    ModelLayer layer{.name = module.path,
                     .source_op = std::string(torch_class_of(module)),
                     .weight = module.weight,
                     .bias = module.bias};
    const std::optional<double> scale = tensors_.scalar(module.attribute("scale"), module.path);
    const auto zero_point = tensors_.scalar(module.attribute("zero_point"), module.path);
    if (scale && zero_point) {
      layer.output = {.scale = scale, .zero_point = zero_point};
    }
    if (!describe_weighted(layer, module)) {
      if (!layer.output.scale) {
        return std::nullopt;
      }
      describe_other(layer, module);
    }
    if (layer.name.empty()) {
      layer.name = "model";
    }
    return layer;
  }

  /// The first Linear that was taken to be dynamic with nothing but its scale to go by.
  const std::string& assumed_dynamic() const { return assumed_dynamic_; }

 private:
  const ModelTensor& tensor(std::size_t position) const {
    return contents_.description.tensors[position];
  }

  std::optional<std::int64_t> version_of(std::string_view path) const {
    const auto found = modules_.versions.find(path);
    return found == modules_.versions.end() ? std::nullopt : std::optional(found->second);
  }

  bool describe_weighted(ModelLayer& layer, const Module& module) {
    if (!module.weight) {
      return false;
    }
    const ModelTensor& weight = tensor(*module.weight);
    const std::string_view type = layer.source_op;
    const bool is_quantized = tensors_.facts(*module.weight).is_quantized;
    const bool is_layer = module.packing != Packing::none || (is_quantized && layer.output.scale);
    layer.form = is_quantized ? LayerForm::requantized : LayerForm::floating;
    if (module.packing == Packing::embedding || type.starts_with("Embedding")) {
      layer.op = type == "EmbeddingBag" ? "embedding_bag" : "embedding";
      only_list(layer, embedding_obstacle);
    } else if (module.packing == Packing::recurrent) {
      layer.op = "recurrent";
      only_list(layer, "it is part of a recurrent cell");
    } else if (weight.shape.size() == 2 && (is_layer || type == "Linear")) {
      layer.op = "linear";
      if (is_quantized) {
        check_for_dynamic(layer, module);
      } else {
        layer.output = {};
      }
    } else if (weight.shape.size() > 2 && (is_layer || type.starts_with("Conv"))) {
      ConvSettings settings = settings_of(module);
      settings.is_transposed = settings.is_transposed || looks_transposed(module);
      describe_convolution(layer, weight.shape, settings);
      if (has_part(module.object->module, ".dynamic")) {
        layer.output = {};
        only_list(layer, "it is a dynamically quantized convolution");
      }
    } else {
      layer.form = LayerForm::listed;
      return false;
    }
    describe_fusion(layer);
    return true;
  }

  /// A transposed convolution has its output channels on the weight's second axis.
  bool looks_transposed(const Module& module) const {
    if (!module.weight) {
      return false;
    }
    const ModelTensor& weight = tensor(*module.weight);
    return (weight.params && weight.params->axis() == 1) ||
           (module.bias && tensor(*module.bias).shape != Shape{weight.shape[0]});
  }

  void check_for_dynamic(ModelLayer& layer, const Module& module) {
    const std::optional<std::int64_t> version = version_of(module.path);
    bool is_dynamic =
        has_part(module.object->module, ".dynamic") || version == dynamic_linear_version;
    if (!version && layer.source_op.empty() && layer.output.scale == 1.0 &&
        layer.output.zero_point == 0.0) {
      is_dynamic = true;
      assumed_dynamic_ = assumed_dynamic_.empty() ? module.path : assumed_dynamic_;
    }
    if (is_dynamic) {
      layer.form = LayerForm::dynamic;
      layer.output = {};
      const std::optional<double> own_version = module.attribute("version").number();
      if (version || own_version) {
        layer.reduce_range =
            version ? *version >= dynamic_linear_version : *own_version >= dynamic_linear_version;
      }
    }
  }

  /// The name of the class says what is fused into it.
  static void describe_fusion(ModelLayer& layer) {
    const std::string_view type = layer.source_op;
    if (has_part(type, "Leaky") || has_part(type, "Tanh") || has_part(type, "Add")) {
      only_list(layer, concat("it is a ", type, ", which has another operator fused into it"));
    } else if (!type.empty() && layer.form != LayerForm::listed) {
      layer.clamp = has_part(type, "ReLU") ? OutputClamp{.min = 0} : OutputClamp{};
    }
  }

  /// A module with output parameters that is no Linear and no convolution.
  void describe_other(ModelLayer& layer, const Module& module) const {
    const std::optional<std::size_t> scale = tensors_.position_of(module.attribute("scale"));
    if (!module.attribute("fake_quant_enabled").is_none()) {
      layer.op = "fake_quantize";
    } else if (!layer.source_op.empty()) {
      layer.op = to_lower(layer.source_op);
    } else if (version_of(join_path(module.path, "activation_post_process"))) {
      layer.op = "qfunctional";
    } else {
      // Of the quantized modules, Quantize alone keeps its scale in a tensor that has an axis.
      const bool has_axis = scale && !tensor(*scale).shape.empty();
      layer.op = has_axis && !module.weight ? "quantize" : "unknown";
    }
    if (const std::string_view dtype = module.attribute("dtype").text;
        is_one_of(dtype, {"quint8", "qint8", "qint32"})) {
      layer.output.dtype = parse_dtype(dtype);
    }
  }

  const Modules& modules_;
  TensorReader& tensors_;
  Contents& contents_;
  std::string assumed_dynamic_;
};

}  // namespace

void describe_convolution(ModelLayer& layer, const Shape& weight, const ConvSettings& settings) {
  const std::size_t axes = std::max<std::size_t>(weight.size(), 2) - 2;
  layer.op = concat(settings.is_transposed ? "conv_transpose" : "conv", axes, "d");
  if (settings.is_transposed) {
    only_list(layer, "it is a transposed convolution");
  } else if (axes != 2) {
    only_list(layer, concat("it is a ", axes, "-D convolution"));
  } else if (settings.padding_mode != "zeros") {
    only_list(layer, concat("its padding mode is ", quote(settings.padding_mode)));
  }
  if (axes != 2 || settings.is_transposed) {
    return;
  }
  layer.window.stride = pair_of(settings.stride);
  layer.window.dilation = pair_of(settings.dilation);
  if (settings.groups && is_count(*settings.groups)) {
    layer.window.groups = static_cast<std::size_t>(*settings.groups);
  }
  if (settings.named_padding == "same") {
    layer.window.same_padding = SamePadding::extra_last;
  } else if (const auto padding =
                 settings.named_padding == "valid" ? Pair{0, 0} : pair_of(settings.padding)) {
    layer.window.padding = {(*padding)[0], (*padding)[1], (*padding)[0], (*padding)[1]};
  }
}

ModuleLayers layers_of_modules(const Modules& modules, TensorReader& tensors, Contents& contents) {
  LayerMaker maker(modules, tensors, contents);
  ModuleLayers layers;
  for (std::size_t position = 0; position < modules.list.size(); ++position) {
    if (std::optional<ModelLayer> layer = maker.make(modules.list[position])) {
      layers.emplace(position, std::move(*layer));
    }
  }
  if (!maker.assumed_dynamic().empty()) {
    contents.description.notes.push_back(
        concat("The state dict has lost its metadata, so a Linear whose output scale is 1 and zero "
               "point 0, such as ",
               quote(maker.assumed_dynamic()), ", is taken to be dynamic."));
  }
  return layers;
}

void mark_unconverted_layers(Contents& contents) {
  ModelDescription& description = contents.description;
  bool is_pt2e = false;
  std::set<std::string_view> names;
  for (const ModelTensor& tensor : description.tensors) {
    is_pt2e = is_pt2e || (tensor.name.starts_with("_frozen_param") && tensor.dtype == "int8");
    names.insert(tensor.name);
  }
  for (ModelLayer& layer : description.layers) {
    if (layer.form == LayerForm::floating && is_pt2e) {
      only_list(layer, "it is quantized with PT2E, and only torch.export.save keeps its graph");
      layer.is_unconverted = true;
    } else if (layer.weight && names.contains(layer.name + ".weight_fake_quant.scale")) {
      only_list(layer, training_obstacle);
      layer.is_unconverted = true;
    }
  }
}

void settle_activation_dtypes(std::vector<ModelLayer>& layers) {
  // PyTorch's operators keep the dtype of their input, which is quint8 unless something says not.
  const bool is_signed = std::any_of(layers.begin(), layers.end(), [](const ModelLayer& layer) {
    return layer.op != "fake_quantize" &&
           (layer.output.dtype == DType::int8 || layer.output.zero_point.value_or(0) < 0);
  });
  for (ModelLayer& layer : layers) {
    for (ActivationRecord* record : {&layer.input, &layer.output}) {
      if (record->scale && !record->dtype && layer.op != "fake_quantize") {
        record->dtype =
            is_signed && record->zero_point.value_or(0) < 128 ? DType::int8 : DType::uint8;
      }
    }
  }
}

}  // namespace zeropoint::io::pytorch
