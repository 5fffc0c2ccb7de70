#pragma once

#include <vector>
#include <zeropoint/graph.hpp>

#include "io/tflite/flat_table.hpp"
#include "io/tflite/tensors.hpp"

namespace zeropoint::io::tflite {

/// The graph of the main subgraph, whose tensors are `values`. Its nodes are still to be added.
Graph read_edges(const FlatTable& subgraph, const std::vector<Value>& values);

/// `layer` is what read_operator made of the same operator, and `kind` is such as "conv_2d".
GraphNode read_node(const FlatTable& table, const std::string& kind, const ModelLayer& layer,
                    const std::vector<Value>& values, const Graph& graph);

}  // namespace zeropoint::io::tflite
