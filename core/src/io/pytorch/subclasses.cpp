#include "io/pytorch/subclasses.hpp"

#include "io/pytorch/modules.hpp"

namespace zeropoint::io::pytorch {
namespace {

/// _rebuild_from_type_v2(_rebuild_wrapper_subclass, class, (class, dtype, …), state)
bool is_torchao_call(const Node& node) {
  return node.kind == Node::Kind::object && node.text.starts_with("_rebuild_from_type") &&
         node.argument(0).text == "_rebuild_wrapper_subclass" &&
         node.argument(1).module.starts_with("torchao");
}

const Node& state_member(const Node& subclass, std::string_view name) {
  constexpr std::size_t kMostItems = 128;
  const Node& state = subclass.argument(3);
  return state.items.size() <= kMostItems ? state.find(name) : none_node();
}

}  // namespace

std::optional<packings::TorchaoTensor> as_torchao_tensor(const Node& node,
                                                         const std::string& path) {
  if (!is_torchao_call(node)) {
    return std::nullopt;
  }
  packings::TorchaoTensor found{.name = path.empty() ? "tensor" : path,
                                .prefix = path.empty() ? "" : path + ".",
                                .dtype = std::string(node.argument(2)[1].text.substr(0, 32))};
  const Node* subclass = &node;
  // The older classes wrap one another, the codes innermost.
  for (const std::string_view wrapped : {"original_weight_tensor", "tensor_impl", ""}) {
    const Node& block = state_member(*subclass, "block_size");
    const Node& lengths = block.kind == Node::Kind::object ? block.argument(0) : block;
    if (!block.is_none()) {
      found.block.clear();
      for (const double length : block.kind == Node::Kind::integer
                                     ? std::vector{static_cast<double>(block.integer)}
                                     : numbers_in(lengths)) {
        found.block.push_back(length >= 1 && length <= INT32_MAX ? static_cast<std::size_t>(length)
                                                                 : 0);
      }
    }
    constexpr int kFloatDomain = 2;  // ZeroPointDomain
    found.has_real_zero_points |=
        state_member(*subclass, "zero_point_domain").argument(0).integer == kFloatDomain;
    if (const Node& inner = state_member(*subclass, wrapped); is_torchao_call(inner)) {
      subclass = &inner;
      found.prefix += concat(wrapped, ".");
    }
  }
  found.type = subclass->argument(1).text.substr(0, 100);
  found.element = state_member(*subclass, "elem_dtype").text.substr(0, 32);
  found.has_swizzled_scales = state_member(*subclass, "is_swizzled_scales").integer != 0;
  return found;
}

}  // namespace zeropoint::io::pytorch
