#include "io/pytorch/rebuild_calls.hpp"

#include "base/message.hpp"
#include "io/pytorch/numpy_arrays.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch {

using Kind = Node::Kind;

bool is_storage(const Node& node) {
  return node.kind == Kind::persistent && node.argument(0).text == "storage";
}

Rebuild unwrap(const Node& outermost) {
  constexpr int most_wrappers = 4;
  Rebuild rebuild;
  const Node* node = &outermost;
  for (int depth = 0; depth <= most_wrappers && node->kind == Kind::object; ++depth) {
    const bool is_utility = node->module == "torch._utils";
    if (node->is_call_of("torch.nn.parameter", "Parameter") ||
        (is_utility && node->text.starts_with("_rebuild_parameter"))) {
      rebuild.is_parameter = true;
      node = &node->argument(0);
    } else if (is_utility && node->text == "_rebuild_device_tensor_from_cpu_tensor") {
      node = &node->argument(0);
    } else if (is_utility) {
      return {node->text, node->arguments, rebuild.is_parameter};
    } else if (is_one_of(node->module, {"torch._tensor", "torch.tensor"}) &&
               node->text.starts_with("_rebuild_from_type")) {
      return {node->argument(0).text, &node->argument(2), rebuild.is_parameter};
    } else {
      break;
    }
  }
  return rebuild;
}

std::vector<std::int64_t> integers(const Node& list, std::string_view what, std::string_view name) {
  // A torch.Size is a call that takes the tuple.
  const Node& tuple = list.kind == Kind::object ? list.argument(0) : list;
  if (tuple.items.size() > max_rank) {
    fail("tensor ", quote(name), " has ", tuple.items.size(), " axes, and the limit is ", max_rank);
  }
  std::vector<std::int64_t> numbers;
  for (const Node* item : tuple.items) {
    if (item->kind == Kind::integer) {
      numbers.push_back(item->integer);
    }
  }
  if (tuple.kind != Kind::sequence || numbers.size() != tuple.items.size()) {
    fail("tensor ", quote(name), " is damaged: its ", what, " is no list of integers");
  }
  return numbers;
}

std::uint64_t checked_offset(const Node& node, std::string_view name) {
  if (node.kind != Kind::integer || node.integer < 0) {
    fail("tensor ", quote(name), " is damaged: its offset is negative or no integer");
  }
  return static_cast<std::uint64_t>(node.integer);
}

std::vector<std::uint64_t> checked_strides(const Node& list, const Shape& shape,
                                           std::string_view name) {
  std::vector<std::uint64_t> strides;
  for (const std::int64_t stride : integers(list, "stride", name)) {
    if (stride < 0) {
      fail("tensor ", quote(name), " is damaged: it has the negative stride ", stride);
    }
    strides.push_back(static_cast<std::uint64_t>(stride));
  }
  if (strides.size() != shape.size()) {
    fail("tensor ", quote(name), " is damaged: it has ", count_of(strides.size(), "stride"),
         " for the shape ", shape);
  }
  return strides;
}

bool is_tensor(const Node& node) {
  return is_storage(node) || as_numpy_array(node) ||
         is_one_of(
             unwrap(node).function,
             {"_rebuild_tensor", "_rebuild_tensor_v2", "_rebuild_tensor_v3", "_rebuild_qtensor",
              "_rebuild_meta_tensor_no_storage", "_rebuild_sparse_tensor"});
}

}  // namespace zeropoint::io::pytorch
