#include "io/pytorch/script/layer_log.hpp"

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/pytorch/script/values.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

/// A loop of calls could otherwise fill the memory with long names.
constexpr std::size_t max_operators = 50'000;

/// What an operator's name has after "linear" or "conv2d", other than "_dynamic" and "_fp16".
std::string_view fused_part(std::string_view op) {
  for (const std::string_view suffix : {"_fp16", "_dynamic"}) {
    op.remove_suffix(op.ends_with(suffix) ? suffix.size() : 0);
  }
  const std::size_t start = op.find('_', op.starts_with("conv_transpose") ? 5 : 0);
  return start == std::string_view::npos ? "" : op.substr(start + 1);
}

void describe_call(ModelLayer& layer, const PackedCall& call) {
  layer.source_op = concat("quantized::", call.op);
  layer.input = call.input;
  layer.output = call.output.scale ? call.output : layer.output;
  // PyTorch packs a 1-D convolution as a 2-D one.
  if (has_part(call.op, "1d") && layer.op.ends_with("2d")) {
    layer.op.replace(layer.op.size() - 2, 1, "1");
    layer.window = {};
    only_list(layer, "it is a 1-D convolution");
  }
  if (layer.form == LayerForm::listed) {
    return;
  }
  const std::string_view fused = fused_part(call.op);
  layer.clamp = fused == "relu" ? OutputClamp{.min = 0} : OutputClamp{};
  if (!fused.empty() && fused != "relu") {
    only_list(layer, concat("it has ", quote(fused), " fused into it"));
  } else if (layer.form == LayerForm::floating) {
    return;
  } else if (!has_part(call.op, "_dynamic")) {
    layer.form = LayerForm::requantized;
  } else if (layer.op == "linear") {
    layer.form = LayerForm::dynamic;
    layer.reduce_range = call.reduce_range;
  } else {
    only_list(layer, "it is a dynamically quantized convolution");
  }
}

void keep_common_part(ModelLayer& layer, const ModelLayer& again) {
  layer.input = common_part(layer.input, again.input);
  layer.output = common_part(layer.output, again.output);
  if (layer.source_op != again.source_op) {
    layer.clamp.reset();
  }
  if (layer.reduce_range != again.reduce_range) {
    layer.reduce_range.reset();
  }
}

}  // namespace

std::size_t LayerLog::append(ModelLayer layer) {
  if (description_.layers.size() == max_operators) {
    fail("it calls more than ", max_operators, " operators");
  }
  unnamed_.reset();
  latest_ = description_.layers.size();
  description_.layers.push_back(std::move(layer));
  return description_.layers.size() - 1;
}

std::optional<ModelLayer> LayerLog::take_unreached(std::size_t module) {
  auto entry = unreached_.extract(module);
  return entry.empty() ? std::nullopt : std::optional(std::move(entry.mapped()));
}

std::string LayerLog::free_name(const std::string& wanted) {
  std::size_t& uses = uses_of_name_[wanted];
  std::string name;
  do {
    name = uses == 0 ? wanted : concat(wanted, "_", uses);
    ++uses;
  } while (modules_.by_path.contains(name));
  return name;
}

void LayerLog::add_packed_call(std::size_t module, const PackedCall& call) {
  if (const auto known = by_module_.find(module); known != by_module_.end()) {
    latest_ = known->second;
    ModelLayer again = description_.layers[known->second];
    describe_call(again, call);
    keep_common_part(description_.layers[known->second], again);
  } else if (const auto layer = unreached_.find(module); layer != unreached_.end()) {
    describe_call(layer->second, call);
    by_module_.emplace(module, append(layer->second));
    unreached_.erase(layer);
  }
}

void LayerLog::add_float_call(std::string_view op, std::size_t weight,
                              std::optional<std::size_t> bias,
                              const std::optional<ConvSettings>& settings) {
  const ModelTensor& tensor = description_.tensors[weight];
  if (by_float_weight_.contains(weight) || tensor.params ||
      (!settings && tensor.shape.size() != 2)) {
    return;
  }
  constexpr std::string_view suffix = ".weight";
  std::string_view path = tensor.name == "weight" ? "" : std::string_view(tensor.name);
  path.remove_suffix(path.ends_with(suffix) ? suffix.size() : 0);
  ModelLayer layer{.op = std::string(op),
                   .source_op = concat("aten::", op),
                   .form = LayerForm::floating,
                   .weight = weight,
                   .bias = bias};
  if (settings) {
    describe_convolution(layer, tensor.shape, *settings);
  } else if (op == "embedding") {
    only_list(layer, embedding_obstacle);
  }
  layer.name = path.empty() ? "model" : path;
  if (const auto module = modules_.by_path.find(path); module != modules_.by_path.end()) {
    unreached_.erase(module->second);
  }
  by_float_weight_.emplace(weight, append(std::move(layer)));
}

void LayerLog::add_operator(ModelLayer layer, const CallSite& site) {
  if (site.repeated_call != nullptr) {
    const auto [known, is_new] =
        by_site_.emplace(std::pair(site.repeated_call, site.module), description_.layers.size());
    if (!is_new) {
      keep_common_part(description_.layers[known->second], layer);
      return;
    }
  }
  const Module* module = site.module ? &modules_.list[*site.module] : nullptr;
  const std::string path = module != nullptr ? module->path : "";
  // One of PyTorch's own modules is one operator, unless that only prepares for its weight.
  const bool is_own = site.module && !path.empty() && !torch_class_of(*module).empty() &&
                      !(module->weight && description_.tensors[*module->weight].params) &&
                      by_module_.emplace(*site.module, description_.layers.size()).second;
  layer.name = is_own ? path : free_name(join_path(path, layer.op));
  if (is_own) {
    if (const std::optional<ModelLayer> saved = take_unreached(*site.module)) {
      layer.weight = saved->weight;
      layer.bias = saved->bias;
    }
  }
  append(std::move(layer));
  unnamed_ = is_own ? std::nullopt : std::optional(site);
}

void LayerLog::note_method_call(std::size_t callee, std::optional<std::size_t> caller) {
  constexpr std::string_view suffix = ".activation_post_process";
  std::string_view path = modules_.list[callee].path;
  if (!unnamed_ || unnamed_->module != caller || !path.ends_with(suffix)) {
    return;
  }
  path.remove_suffix(suffix.size());
  const auto owner = modules_.by_path.find(path);
  if (owner != modules_.by_path.end() &&
      modules_.list[owner->second].object->text == "QFunctional" &&
      by_module_.emplace(owner->second, description_.layers.size() - 1).second) {
    description_.layers.back().name = path;
    unreached_.erase(owner->second);
  }
  unnamed_.reset();
}

}  // namespace zeropoint::io::pytorch::script
