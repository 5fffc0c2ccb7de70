#pragma once

// What a model file may ask for. docs/models.md states them.

#include <cstddef>
#include <cstdint>

#include "io/strings.hpp"  // max_rank

namespace zeropoint::io {

/// Tensors, layers or archive entries in one file.
inline constexpr std::size_t max_items = 1'000'000;

/// Those among the tensors that are packed, each of which carries its encoding.
inline constexpr std::size_t max_packed_tensors = 100'000;
/// Containers, modules, calls or subgraphs within one another. It bounds the depth of recursion.
inline constexpr std::size_t max_nesting = 128;

/// A pickle, a header or a file of code, once inflated.
inline constexpr std::uint64_t max_metadata_bytes = 100'000'000;

/// One tensor's data that is inflated or copied.
inline constexpr std::uint64_t max_tensor_bytes = (std::uint64_t{1} << 31U) - 1;

/// Elements of a tensor that repeats its stored ones, through a stride of 0 or an overlap.
inline constexpr std::uint64_t max_repeated_elements = std::uint64_t{1} << 24U;

inline constexpr std::size_t max_name_bytes = 4096;

}  // namespace zeropoint::io
