#pragma once

#include <string>
#include <vector>

#include "io/reader.hpp"
#include "io/tflite/flat_table.hpp"
#include "io/tflite/tensors.hpp"

namespace zeropoint::io::tflite {

struct OperatorKind {
  /// "conv_2d", or "custom".
  std::string name;
  /// "CONV_2D", or a custom operator's own name.
  std::string source_name;
};

OperatorKind read_operator_kind(const FlatTable& code);

/// `values` are those of the operator's subgraph. One that only expands a constant has its output
/// marked as that constant.
ModelLayer read_operator(const FlatTable& table, const OperatorKind& kind, std::string name,
                         std::vector<Value>& values, const Contents& contents);

}  // namespace zeropoint::io::tflite
