#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "io/elements.hpp"
#include "io/pytorch/pickle.hpp"

namespace zeropoint::io::pytorch {

/// One of PyTorch's dtypes.
struct ScalarType {
  std::string_view name;
  std::string_view storage_class;
  /// Of one element of its storage.
  std::size_t bytes;
  /// Unset for a type that this library cannot read.
  std::optional<ElementType> element;
};

/// The type of this name, such as "qint8", if it is known.
const ScalarType* scalar_type_named(std::string_view name);

/// The type of the elements that a storage's persistent id counts, if its class is known.
const ScalarType* type_of_storage(const Node& persistent);

}  // namespace zeropoint::io::pytorch
