#pragma once

#include <functional>
#include <string_view>

#include "io/onnx/graph.hpp"
#include "io/onnx/onnx_container.hpp"
#include "io/protobuf/wire.hpp"
#include "io/reader.hpp"

namespace zeropoint::io::onnx {

/// Reads a model's GraphProto, and adds its constants to `contents`. `progress` is told from 0
/// to 1.
void read_graph(const protobuf::Field& field, OnnxContainer& container, Contents& contents,
                Graph& graph, const std::function<void(double)>& progress);

}  // namespace zeropoint::io::onnx
