#pragma once

// Places a pickle's tensors in their storages, and gives them their parameters.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/pytorch/pickle.hpp"
#include "io/pytorch/rebuild_calls.hpp"
#include "io/pytorch/scalar_types.hpp"
#include "io/reader.hpp"

namespace zeropoint::io::pytorch {

struct StorageLocation {
  std::size_t storage = 0;
  bool is_deflated = false;
  bool big_endian = false;
};

/// Finds the storage that a pickle calls by this key.
using FindStorage = std::function<std::optional<StorageLocation>(std::string_view key)>;

/// How a tensor was saved, beyond what the description holds.
struct TensorFacts {
  bool is_quantized = false;
  bool is_parameter = false;
  bool requires_gradient = false;
};

class TensorReader {
 public:
  TensorReader(Contents& contents, std::size_t file_size);

  /// For the nodes of this pickle.
  void use_storages(const Pickle& pickle, const FindStorage& find);

  /// Adds a node for which is_tensor() holds, and returns its position.
  std::size_t add(const Node& node, const std::string& name);

  const TensorFacts& facts(std::size_t tensor) const { return facts_[tensor]; }
  /// The first tensor that was added from this node.
  std::optional<std::size_t> position_of(const Node& node) const;

  /// The elements of a tensor. Anything else has none.
  std::vector<double> numbers(const Node& node, std::string_view name);
  /// A number, or the element of a tensor that has one alone.
  std::optional<double> scalar(const Node& node, std::string_view name);

 private:
  struct Description;
  Description describe(const Node& node, std::string_view name) const;
  void place(Description& tensor, const Node& persistent, const ScalarType* type,
             std::string_view name) const;
  void add_params(std::size_t tensor, const Node& qparams, const std::string& name);
  void spend(std::uint64_t bytes);

  Contents& contents_;
  std::map<const Node*, StorageLocation> locations_;
  std::map<const Node*, std::size_t> positions_;
  /// By the node of their data, so that each is decoded once.
  mutable std::map<const Node*, std::size_t> numpy_storages_;
  std::vector<TensorFacts> facts_;
  /// A small file could otherwise have one list of scales read a million times.
  std::uint64_t readable_bytes_;
};

}  // namespace zeropoint::io::pytorch
