#pragma once

#include <optional>
#include <string>

#include "io/packings/packer.hpp"
#include "io/pytorch/pickle.hpp"

namespace zeropoint::io::pytorch {

/// What a pickle says of one of torchao's subclasses of Tensor, if the node is one. Its members are
/// the tensors under `path`.
std::optional<packings::TorchaoTensor> as_torchao_tensor(const Node& node, const std::string& path);

}  // namespace zeropoint::io::pytorch
