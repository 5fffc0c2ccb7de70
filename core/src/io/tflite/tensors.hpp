#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/reader.hpp"
#include "io/tflite/flat_table.hpp"

namespace zeropoint::io::tflite {

/// A tensor of a subgraph, constant or computed.
struct Value {
  std::string name;
  std::string type;
  ActivationRecord record = {};
  /// The position among the model's tensors of the constant that it is, or is expanded from.
  std::optional<std::size_t> constant = {};
  std::vector<std::size_t> free_axes = {};
  bool has_channel_scales = false;
};

/// Adds the constants of subgraphs to a model's tensors.
class TensorReader {
 public:
  TensorReader(std::string_view file, const FlatTable& model, Contents& contents);

  /// `is_computed` says that it is an input of its subgraph, or the output of an operator.
  Value read(const FlatTable& tensor, std::size_t index, bool is_computed);

  /// Blockwise scales are tensors themselves, so they wait until the subgraph's are all read.
  void set_blockwise_params(const FlatTable& tensor, const Value& value,
                            const std::vector<Value>& values);

 private:
  std::string_view data_of(const FlatTable& tensor, std::string_view name) const;

  std::string_view file_;
  std::vector<FlatTable> buffers_;
  Contents& contents_;
  PlainContainer* container_;
  std::uint64_t blockwise_scales_ = 0;
};

}  // namespace zeropoint::io::tflite
