#pragma once

// zeropoint::formats: tensors from and to text and files.

#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

struct ParsedTensor {
  Tensor<double> tensor;
  /// What the reader skipped or assumed, one sentence each, for the user to see.
  std::vector<std::string> notes;
};

/// Reads a tensor from text or from the bytes of a .npy file, which it recognises by content.
ParsedTensor read_tensor(std::string_view content);

}  // namespace zeropoint
