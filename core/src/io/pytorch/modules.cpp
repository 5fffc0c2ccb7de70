#include "io/pytorch/modules.hpp"

#include <cmath>

#include "io/strings.hpp"

namespace zeropoint::io::pytorch {
namespace {

using Kind = Node::Kind;

/// The count of spatial axes; stride, padding, dilation and output padding for each; the groups;
/// and flags, of which the lowest says that it is transposed.
ConvSettings settings_from_config(const std::vector<double>& config) {
  const std::size_t axes = config.size() < 3 ? 0 : (config.size() - 3) / 4;
  if (axes == 0 || axes > 3 || config.front() != static_cast<double>(axes)) {
    return {};
  }
  const auto part = [&](std::size_t index) {
    const double* first = &config[1 + index * axes];
    return std::vector(first, first + axes);
  };
  return ConvSettings{.stride = part(0),
                      .padding = part(1),
                      .dilation = part(2),
                      .groups = config[1 + 4 * axes],
                      .is_transposed = std::fmod(config[2 + 4 * axes], 2) != 0,
                      .output_padding = part(3)};
}

PackedParams read_conv_params(const Node& state, TensorReader& tensors, std::string_view path) {
  const Node& second = without_type_tag(state[1]);
  const Node& third = without_type_tag(state[2]);
  if (state[0].text == "2") {
    return {Packing::conv, &second[1], &third[0],
            settings_from_config(tensors.numbers(second[0], path))};
  }
  if (state[0].integer == 3) {
    return {Packing::conv, &third[1], &third[2], settings_from_config(numbers_in(second))};
  }
  // Version 1 has no number, and keeps each setting in a tensor of its own.
  const auto setting = [&](const Node& list) {
    std::vector<double> numbers;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (const auto number = tensors.scalar(without_type_tag(list)[axis], path)) {
        numbers.push_back(*number);
      }
    }
    return numbers;
  };
  return {Packing::conv, &state[0], &state[1],
          ConvSettings{.stride = setting(state[2]),
                       .padding = setting(state[3]),
                       .dilation = setting(state[4]),
                       .groups = tensors.scalar(state[5], path)}};
}

}  // namespace

std::string_view torch_class_of(const Module& module) {
  const std::string_view package = module.object->module;
  const bool is_own = package.starts_with("torch.") || package.starts_with("__torch__.torch.");
  return is_own && !has_part(package, ".fx.") ? module.object->text.substr(0, 100) : "";
}

ConvSettings settings_of(const Module& module) {
  const Node& mode = module.attribute("padding_mode");
  return module.settings.value_or(
      ConvSettings{.stride = numbers_in(module.attribute("stride")),
                   .padding = numbers_in(module.attribute("padding")),
                   .dilation = numbers_in(module.attribute("dilation")),
                   .groups = module.attribute("groups").number(),
                   .named_padding = module.attribute("padding").text,
                   .padding_mode = mode.is_none() ? "zeros" : mode.text,
                   .is_transposed = module.attribute("transposed").integer != 0,
                   .output_padding = numbers_in(module.attribute("output_padding"))});
}

std::string_view owner_of(std::string_view path) {
  while (true) {
    const std::size_t dot = path.rfind('.');
    const bool is_last = dot == std::string_view::npos;
    if (!is_one_of(path.substr(is_last ? 0 : dot + 1), {"_packed_params", "_packed_weight"})) {
      return path;
    }
    path = path.substr(0, is_last ? 0 : dot);
  }
}

const Node& without_type_tag(const Node& node) {
  const bool is_tag = node.kind == Kind::object && node.module == "torch.jit._pickle";
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the pickle owns every node
  return is_tag ? node.argument(0) : node;
}

std::vector<std::string_view> names_in_state(const Node& object) {
  if (object.state == nullptr || object.state->kind != Kind::sequence) {
    return {};
  }
  // Subclasses of the quantized convolutions have other names, so the layout is what tells.
  const Node& state = *object.state;
  if (state.items.size() >= 14 && state[9].kind == Kind::text && is_tensor(state[10])) {
    return {"in_channels", "out_channels", "kernel_size",    "stride",    "padding",
            "dilation",    "transposed",   "output_padding", "groups",    "padding_mode",
            "weight",      "bias",         "scale",          "zero_point"};
  }
  if (object.text == "LinearPackedParams") {
    return {"weight", "bias", "training", "dtype"};
  }
  return {};
}

NativeObject as_native_object(const Node& node) {
  if (node.kind != Kind::object || node.state == nullptr) {
    return {};
  }
  if (node.is_call_of("torch", "ScriptObject")) {
    const std::string_view name = (*node.state)[1].text.substr(0, 100);
    return {&(*node.state)[0], name.substr(name.rfind('.') + 1)};
  }
  return node.module.starts_with("__torch__.torch.classes.") ? NativeObject{node.state, node.text}
                                                             : NativeObject{};
}

std::optional<PackedParams> read_packed_params(const NativeObject& object, TensorReader& tensors,
                                               std::string_view path) {
  const Node& state = *object.state;
  const auto read = [&]() -> PackedParams {
    if (object.name == "LinearPackedParamsBase") {
      return {Packing::linear, &state[0], &state[1]};
    }
    if (object.name == "EmbeddingPackedParamsBase") {
      return {Packing::embedding, &without_type_tag(state[1])[0]};
    }
    const bool is_conv =
        is_one_of(object.name, {"Conv2dPackedParamsBase", "Conv3dPackedParamsBase"});
    return is_conv ? read_conv_params(state, tensors, path) : PackedParams{};
  };
  PackedParams params = read();
  if (!is_tensor(*params.weight)) {
    return std::nullopt;
  }
  return params;
}

std::vector<double> numbers_in(const Node& list) {
  const std::vector<const Node*>& items = without_type_tag(list).items;
  std::vector<double> numbers;
  for (std::size_t index = 0; index < items.size() && items.size() <= max_rank; ++index) {
    const std::optional<double> number = items[index]->number();
    if (!number) {
      return {};
    }
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace zeropoint::io::pytorch
