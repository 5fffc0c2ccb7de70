#pragma once

// The calls that would rebuild a tensor in Python, and their arguments.

#include <cstdint>
#include <string_view>
#include <vector>
#include <zeropoint/tensor.hpp>

#include "io/pytorch/pickle.hpp"

namespace zeropoint::io::pytorch {

/// The innermost call, once Parameters and subclasses of Tensor are taken off.
struct Rebuild {
  std::string_view function = {};
  const Node* arguments = &none_node();
  bool is_parameter = false;
};

Rebuild unwrap(const Node& outermost);

bool is_storage(const Node& node);

/// A storage that stands alone counts as one.
bool is_tensor(const Node& node);

// These throw for a damaged argument. `name` is the tensor's.

std::vector<std::int64_t> integers(const Node& list, std::string_view what, std::string_view name);
std::uint64_t checked_offset(const Node& node, std::string_view name);
std::vector<std::uint64_t> checked_strides(const Node& list, const Shape& shape,
                                           std::string_view name);

}  // namespace zeropoint::io::pytorch
