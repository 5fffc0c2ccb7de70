#pragma once

#include <cstdint>
#include <functional>

#include "io/graph_builder.hpp"
#include "io/onnx/operands.hpp"

namespace zeropoint::io::onnx {

/// The outermost graph, node for node, in the runtime's terms. `on_node` is called for each.
GraphBuilder import_graph(const Graph& graph, std::int64_t opset, Operands& operands,
                          const std::function<void()>& on_node);

}  // namespace zeropoint::io::onnx
