#pragma once

// NumPy's arrays and scalars within a pickle, as torch_xla saves every tensor.

#include <optional>
#include <string>

#include "io/elements.hpp"
#include "io/pytorch/pickle.hpp"

namespace zeropoint::io::pytorch {

struct NumpyArray {
  /// Null for a scalar.
  const Node* shape;
  const Node* data;
  ElementType type;
  bool big_endian;
  bool is_column_major;

  std::string bytes() const;
};

/// Whether a node makes an array or a scalar, of any kind.
bool is_numpy_call(const Node& node);

/// Unset for any other node, and for an array of what is no number.
std::optional<NumpyArray> as_numpy_array(const Node& node);

}  // namespace zeropoint::io::pytorch
